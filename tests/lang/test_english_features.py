"""What en.2 does by rule, whatever its weights have learned."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import chains, marked_doc
from spacy.training import Example

from scripts.benchmark.characters import measure_cast
from scripts.priors import prior_weights
from spacy_bpm.errors import BpmError
from spacy_bpm.lang.en.analysis.knowledge import UNCLEAR
from spacy_bpm.weights import load_weights


@pytest.fixture
def profile(base, nlp):
    return lambda text: nlp.get_pipe("bpm_coref").resolver.score([base(text)]).profile


def texts(p):
    return [p.tokens.text(*bounds) for bounds in zip(p.mentions.start, p.mentions.end, strict=True)]


def pronouns(p):
    return [text for text, family in zip(texts(p), p.family, strict=True) if family]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The server crashed, so ask IT.", []),
        ("Sam (he/him) leads the project.", []),
        ("Sam (they / them) leads the project.", []),
        ("Tom ran ./tools/it/build today.", []),
        ("Tom likes do-it-yourself stores.", []),
        ('The word "she" has three letters.', []),
        ("THE PUMP FAILED AND IT LEAKS.", ["IT"]),
        ("LAURA CALLED AND SHE WANTS HER MONEY.", ["SHE", "HER"]),
        ("Tom fixed it - it was easy.", ["it", "it"]),
    ],
)
def test_only_pronouns_that_are_used_are_pronouns(profile, text, expected):
    assert pronouns(profile(text)) == expected


@pytest.mark.parametrize("address", ["https://example.org/a", "ana@example.org", "~/notes/a.txt"])
def test_an_address_is_no_mention(profile, address):
    assert texts(profile(f"Anna wrote to {address} and waited.")) == ["Anna"]


@pytest.mark.parametrize("emoji", ["🇳🇴", "👍🏽", "❤️", "🐕‍🦺"])
def test_an_emoji_is_no_part_of_a_mention(profile, emoji):
    assert texts(profile(f"Tom has a bike {emoji}. He rides daily.")) == ["Tom", "a bike", "He"]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Police suspect the two brothers of stealing a van.", "the two brothers"),
        ("Vendor shall defend and hold harmless Client and its officers.", "Client"),
        ("Thandiwe Okoro said that she saw Peter.", "Thandiwe Okoro"),
    ],
)
def test_bounds_that_the_parse_gets_wrong(profile, text, phrase):
    assert phrase in texts(profile(text))


@pytest.mark.parametrize(
    "sentence",
    [
        "It was almost noon.",
        "It was getting late.",
        "It was pouring outside.",
        "It was my brother.",
        "It was believed that rest would help.",
        "It was agreed to wait.",
        "We can't make it in time.",
        "Take it easy.",
    ],
)
def test_an_it_that_stands_for_nothing_joins_no_chain(nlp, sentence):
    doc = nlp(f"The shop closed. {sentence}")
    assert doc[:2]._.bpm_chain is None


@pytest.mark.parametrize(
    "sentence",
    ["It was dark.", "It was thought to be haunted.", "It was a good teacher.", "We make it pay."],
)
def test_an_it_that_may_refer_is_left_to_the_scores(profile, sentence):
    p = profile(f"The shop closed. {sentence}")
    (it,) = (i for i, text in enumerate(texts(p)) if text.lower() == "it")
    assert p.nature[it] & p.nature[0]


@pytest.mark.parametrize(
    "bearers",
    [
        [["Peter Dunn", "Mr. Dunn", "Dunn", "Peter"]],
        [["Lady Hale"], ["Miss Hale"], ["Mr. Hale", "Hale"]],
        [["Dr. Shaw"], ["Mrs. Shaw"]],
        [["Anna Berg", "Berg"], ["Anna Lopez", "Lopez"]],
        [["Lady Anne de Vere", "Lady Anne"], ["Sir Lewis de Vere", "Sir Lewis"]],
        [["Fred Vincy", "Fred", "Fred", "Fred"], ["Mr. Vincy"] * 3],
    ],
)
def test_names_are_grouped_by_bearer(profile, bearers):
    names = [name for own in bearers for name in own]
    p = profile(" ".join(f"Then {name} came in." for name in names))
    assert texts(p) == names and UNCLEAR not in p.bearer
    groups = [[n for n, b in zip(names, p.bearer, strict=True) if b == own] for own in p.bearer]
    assert {tuple(group) for group in groups} == set(map(tuple, bearers))


def test_a_surname_that_two_people_bear_is_left_to_the_scores(profile):
    assert profile("John Smith met Peter Smith. Then Smith left.").bearer[-1] == UNCLEAR


def test_a_name_that_is_one_of_spacys_symbols_has_its_gender(nlp):
    assert chains(nlp("Mark arrived late. She was angry.")) == []


def test_they_is_not_one_of_two_people(nlp):
    doc = nlp("The doctor greeted the nurse, and they went inside.")
    assert doc[7:8]._.bpm_chain is None


SENTENCES = [
    *("Anna met Mr. Dunn.", "She blamed him because he lied.", "Peter Dunn sold his car."),
    *("It was late.", "They thanked the bank.", "The lender raised its fees.", "His aunt waved."),
    *("Dunn saw him.", '"Anna is late," he said.', "MARY SAID SHE WAS SAD.", "Oh? A dog 🐕 ran."),
]
stories = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4).map(" ".join)


@given(st.lists(stories, min_size=2, max_size=3))
def test_chains_do_not_depend_on_the_batch(base, nlp, batch):
    pipe, docs = nlp.get_pipe("bpm_coref"), list(base.pipe(batch))
    alone = [chains(pipe(doc.copy())) for doc in docs]
    assert [chains(doc) for doc in pipe.pipe(docs)] == alone


def test_swapping_he_and_she_changes_no_score(base, nlp):
    doc = base("The nurse met the pilot. He said he was late, and she laughed. He left.")
    other = {"He": "She", "he": "she", "she": "he"}
    swapped = spacy.tokens.Doc(
        doc.vocab,
        [other.get(token.text, token.text) for token in doc],
        tags=[token.tag_ for token in doc],
        deps=[token.dep_ for token in doc],
        heads=[token.head.i for token in doc],
    )
    pipe = nlp.get_pipe("bpm_coref")
    assert (
        pipe.resolver.score([doc]).scores.tolist() == pipe.resolver.score([swapped]).scores.tolist()
    )


@pytest.mark.parametrize("table", ["word_classes", "expectations", "concepts", "concept_sizes"])
def test_a_cut_table_is_refused(resolver, tmp_path, table):
    weights = load_weights("en_max_margin")
    weights.tables[table] = weights.tables[table][..., :100]
    weights.save(tmp_path / "cut.npz")
    with pytest.raises(BpmError, match="damaged"):
        resolver(weights=str(tmp_path / "cut.npz"))("Anna left.")


def test_the_first_feature_set_trains_on_the_second_ones_tables(base):
    nlp = spacy.blank("en", vocab=base.vocab)
    pipe = nlp.add_pipe("bpm_coref", config={"features": {"@misc": "spacy_bpm.EnglishFeatures.v1"}})
    gold = marked_doc(base, "{The baker|1} said {she|1} was tired.")
    examples = [Example(base(gold.text), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(5):
        nlp.update(examples, sgd=optimizer)
    assert pipe.weights.feature_set == "en.1"
    assert chains(pipe(base(gold.text))) == [["The baker", "she"]]


def test_the_priors_lie_where_the_features_look(base, tmp_path):
    weights = load_weights("en_max_margin")
    weights.params = {"W": prior_weights()}
    weights.save(tmp_path / "priors.npz")
    config = {"weights": str(tmp_path / "priors.npz")}
    pipe = spacy.blank("en", vocab=base.vocab).add_pipe("bpm_coref", config=config)
    doc = base("Anna praised Maria because she had worked hard.")
    scores = {str(c.antecedent): c.score for c in pipe.explain(doc[4:5]).candidates}
    assert np.sign([scores["Anna"], scores["None"], scores["Maria"]]).tolist() == [-1, 0, 1]


def test_the_measure_of_characters(base):
    doc = marked_doc(
        base,
        "{Ann|1} met {Mr. Dunn|2}. {Ann|1} sat, {Dunn|1} stood, and Lady Jane Dunn saw Nan.",
    )
    cast = measure_cast(doc, [["Ann", "Nan"], ["Mr. Dunn", "Dunn"]])
    assert cast.whole == pytest.approx(100 * (2 * 2 / 3 + 1 / 3 + 1 / 2 + 1 / 2) / 5)
    assert cast.apart == pytest.approx(100 * (2 * 2 / 3 + 1 / 3 + 1 + 1) / 5)
    assert (cast.n_intact, cast.n_characters) == (0, 2)
