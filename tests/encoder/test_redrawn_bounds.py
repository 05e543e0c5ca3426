"""en_context chooses the bounds of mentions again, in the pass that scores their pairs."""

import numpy as np
import pytest
import spacy
from markup import chains

from spacy_bpm import BpmError, resolve
from spacy_bpm.lang.en.finder.phrases import DENSE_TABLE, HASHED_TABLE
from spacy_bpm.weights import load_weights

pytestmark = pytest.mark.slow

TOUR = "The guide showed the visitors around the mill. They thanked her."
AS_PARSED = "the visitors around the mill"


def changed_weights(folder, **changes):
    weights = load_weights("en_context")
    tables = {**weights.tables, **changes}
    weights.tables = {name: table for name, table in tables.items() if table is not None}
    weights.save(folder / "weights.npz")
    return str(folder)


@pytest.fixture
def without_tables(resolver, tmp_path):
    return resolver(weights=changed_weights(tmp_path, **{DENSE_TABLE: None, HASHED_TABLE: None}))


def test_a_phrase_loses_what_the_parser_hung_on_it(context_nlp, without_tables):
    assert chains(without_tables(TOUR))[1] == [AS_PARSED, "They"]
    doc = context_nlp(TOUR)
    assert chains(doc)[1] == ["the visitors", "They"]
    assert "The visitors thanked" in resolve(doc, min_confidence=0).text


def test_explain_shows_the_new_bounds_and_the_scores_that_made_the_link(
    context_nlp, without_tables, tmp_path, base
):
    pipe, doc = context_nlp.get_pipe("bpm_coref"), context_nlp(TOUR)
    assert pipe.explain(doc[3:5]).mention.text == "the visitors"
    best = pipe.explain(doc[9:10]).candidates[0]
    assert best.antecedent.text == "the visitors"
    plain = spacy.blank("en").add_pipe("bpm_coref", config={"weights": str(tmp_path)})
    assert best.score == pytest.approx(plain.explain(base(TOUR)[9:10]).candidates[0].score)


def test_no_window_is_read_twice(context_nlp, monkeypatch):
    from spacy_bpm.encoder.network import Network  # It imports torch.

    windows, read = [], Network.read

    def counted(network, ids, *places):
        windows.append(ids.tobytes())
        return read(network, ids, *places)

    monkeypatch.setattr(Network, "read", counted)
    context_nlp(" ".join(f"On day {day} it rained. {TOUR}" for day in range(40)))
    assert len(windows) == len(set(windows)) > 2


def test_the_users_own_mentions_keep_their_bounds(base):
    finder = {"@misc": "spacy_bpm.SuppliedSpans.v1", "key": "mine"}
    config = {"weights": "en_context", "mentions": finder}
    doc = base(TOUR)
    doc.spans["mine"] = [doc[3:8], doc[9:10]]
    assert chains(spacy.blank("en").add_pipe("bpm_coref", config=config)(doc)) == [
        [AS_PARSED, "They"]
    ]


@pytest.mark.parametrize("text", ["It.", "She saw him.", "Rain", "The old mill"])
def test_text_with_no_edge_or_no_pair(resolver, text):
    found = chains(resolver(weights="en_context", singletons=True)(text))
    assert found and all(len(chain) == 1 and chain[0] in text for chain in found)


@pytest.mark.parametrize(
    "changes",
    [{DENSE_TABLE: np.zeros((2, 7), np.float32)}, {DENSE_TABLE: None}, {HASHED_TABLE: None}],
)
def test_damaged_tables_are_refused(resolver, tmp_path, changes):
    with pytest.raises(BpmError, match="damaged"):
        resolver(weights=changed_weights(tmp_path, **changes))(TOUR)


def test_an_alias_may_quote_a_mention_as_it_is_written_to_the_doc(resolver):
    text = "He was named by Mick Conneely in 2004. The stroke left."
    found = chains(resolver(weights="en_context", aliases=[["Mick Conneely", "the stroke"]])(text))
    assert any({"Mick Conneely", "The stroke"} <= set(chain) for chain in found)
