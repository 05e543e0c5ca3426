"""Plurals with two antecedents, found by the shipped weights."""

import numpy as np
import pytest
from markup import chains
from spacy.tokens import DocBin

from scripts.markup import read_cases
from spacy_bpm import BpmError, process, resolve
from spacy_bpm.spans.members import read_plurals
from spacy_bpm.weights import DEFAULT_WEIGHTS, load_weights

TEXT = "Anna met Tom. They talked."


def members(doc, plural):
    start = doc.text.rindex(plural)
    return [member.text for member in doc.char_span(start, start + len(plural))._.bpm_members]


def test_the_shared_cases(nlp, cases_dir):
    cases = read_cases(cases_dir / "split.tsv")
    found = [" + ".join(members(nlp(text), plural)) or "-" for text, plural, _ in cases]
    assert sum(own == case[2] for own, case in zip(found, cases, strict=True)) >= len(cases) - 1


@pytest.mark.parametrize(
    ("text", "plural", "wanted"),
    [
        ("Otto hugged his daughter. They had missed each other.", "They", ["Otto", "his daughter"]),
        ("Lena married Paul in 2010. Their son was born later.", "Their", ["Lena", "Paul"]),
        ("Anna met Tom in Paris. The couple married.", "The couple", ["Anna", "Tom"]),
        ("Google sued Apple. Both firms lost money.", "Both firms", ["Google", "Apple"]),
        ("Anna met Tom. Eva saw them.", "them", ["Anna", "Tom"]),
        ("Ben handed Maya the letters. They were unopened.", "They", []),
        ("Eva told Max about the twins. They are both ill.", "They", []),
        ("Anna met Tom. The two books were on the table.", "The two books", []),
        ("Anna met Tom. The two women left.", "The two women", []),
        ("Anna met Tom. They thanked him.", "They", []),
        ("Lisa sued Walmart. They paid in full.", "They", []),
        ("The patient should tell the doctor if they feel dizzy.", "they", []),
        ("Anna and Tom came. They talked.", "They", []),
    ],
)
def test_who_the_members_are(nlp, text, plural, wanted):
    assert members(nlp(text), plural) == wanted


def test_later_pronouns_share_the_members_and_no_members_chain(nlp):
    doc = nlp("Anna met Tom. They talked about their work. She thanked him.")
    assert chains(doc) == [["Anna", "She"], ["Tom", "him"], ["They", "their"]]
    assert members(doc, "They") == members(doc, "their") == ["Anna", "Tom"]
    first, later = read_plurals(doc)
    assert 1 > first.confidence >= later.confidence > 0


def test_resolved_text_names_both_when_it_is_sure_enough(nlp):
    doc = nlp(TEXT)
    assert doc._.bpm_resolved == "Anna met Tom. Anna and Tom talked."
    assert resolve(doc, min_confidence=1).text == TEXT


def test_members_survive_layout_a_second_run_and_a_docbin(nlp):
    doc = nlp.get_pipe("bpm_coref")(process(nlp, "  Anna met\nTom.  They talked."))
    [doc] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert members(doc, "They") == ["Anna", "Tom"] and len(read_plurals(doc)) == 1


def test_a_batch_gives_each_doc_its_own_plurals(nlp):
    texts = [TEXT, "", "Anna met Tom.", "They talked.", TEXT]
    found = [read_plurals(doc) for doc in nlp.pipe(texts)]
    assert found == [read_plurals(nlp(text)) for text in texts]
    assert [len(plurals) for plurals in found] == [1, 0, 0, 0, 1]


@pytest.mark.parametrize("config", [{"margin": 10}, {"pronouns": {"they": ["Anna"]}}])
def test_a_margin_or_a_hint_keeps_a_plural_whole(base, nlp, resolver, config):
    assert read_plurals(resolver(**config)(nlp(TEXT))) == []


def test_weights_without_the_table_find_none_and_a_damaged_one_is_refused(resolver, tmp_path):
    weights, path = load_weights(DEFAULT_WEIGHTS), tmp_path / "weights.npz"
    weights.tables = {name: table for name, table in weights.tables.items() if name != "splits"}
    weights.save(path)
    assert read_plurals(resolver(weights=str(path))(TEXT)) == []
    weights.tables["splits"] = np.zeros(3, dtype=np.float32)
    weights.save(path)
    with pytest.raises(BpmError, match="damaged"):
        resolver(weights=str(path))(TEXT)
