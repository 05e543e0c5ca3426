"""A good corpus score can hide silly mistakes. These must not come back."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from markup import chains, parse_markup, read_cases
from spacy.tokens import Doc

OWN_FOLDER = Path(__file__).parent.parent / "cases"
OWN_CASES = read_cases(OWN_FOLDER / "linking.tsv")
# The model stays with the first topic where the new one is no subject, or is misparsed.
KNOWN_MISSES = ("A farmer owned a mule.", "The butcher opened early.")
KNOWN_MISS = pytest.mark.xfail(reason="known miss", strict=True)


def wrong_pairs(nlp, markup):
    text, gold = parse_markup(markup)
    doc = nlp(text)
    marked = [(doc.char_span(*bounds), n) for n, chain in enumerate(gold) for bounds in chain]
    return [
        (a.text, b.text)
        for (a, m), (b, n) in combinations(marked, 2)
        if (a._.bpm_chain is not None and a._.bpm_chain == b._.bpm_chain) != (m == n)
    ]


def is_known_miss(markup):
    return parse_markup(markup)[0].startswith(KNOWN_MISSES)


@pytest.mark.parametrize(
    "markup",
    [
        pytest.param(m, id=kind, marks=[KNOWN_MISS] if is_known_miss(m) else [])
        for kind, m in OWN_CASES
    ],
)
def test_own_cases(nlp, markup):
    assert wrong_pairs(nlp, markup) == []


def test_reported_kinds_of_fault(nlp, cases_dir):
    cases = [markup for _, markup in read_cases(cases_dir / "links.tsv")]
    assert len(cases) >= 16
    assert [m for m in cases if wrong_pairs(nlp, m) and not is_known_miss(m)] == []


def missed_links(nlp, path):
    return [markup for _, markup in read_cases(path) if wrong_pairs(nlp, markup)]


def test_rare_cues(nlp):
    assert len(read_cases(OWN_FOLDER / "cues.tsv")) >= 68
    assert len(missed_links(nlp, OWN_FOLDER / "cues.tsv")) <= 6


def test_links_that_need_meaning(nlp, cases_dir):
    assert len(read_cases(cases_dir / "meaning.tsv")) >= 20
    assert len(missed_links(nlp, cases_dir / "meaning.tsv")) <= 4


def test_who_is_who_and_what_is_put_in(nlp, cases_dir):
    rewrites = read_cases(cases_dir / "rewrites.tsv")
    assert len(rewrites) + len(read_cases(cases_dir / "people.tsv")) >= 23
    missed = missed_links(nlp, cases_dir / "people.tsv")
    for _, text, resolved in rewrites:
        if nlp(text)._.bpm_resolved != (text if resolved == "=" else resolved):
            missed.append(text)
    assert len(missed) <= 2, missed


@pytest.mark.parametrize("job", ["nurse", "mechanic", "secretary", "chairman"])
def test_a_job_title_says_nothing_of_gender(nlp, job):
    pipe = nlp.get_pipe("bpm_coref")
    scores = []
    for pronoun in ("he", "she"):
        doc = nlp(f"The {job} said {pronoun} was busy.")
        scores.append([candidate.score for candidate in pipe.explain(doc[3:4]).candidates])
        assert chains(doc) == [[f"The {job}", pronoun]]
    assert scores[0] == scores[1]


def test_no_chain_holds_he_and_she(nlp):
    doc = nlp(
        "The doctor arrived. He sat. She stood. Kim waved. She smiled, and he frowned at her."
    )
    genders = [{m.lower() for m in chain} & {"he", "she"} for chain in chains(doc)]
    assert {"he"} in genders and {"she"} in genders and {"he", "she"} not in genders


def test_they_is_not_a_woman_with_a_name(nlp):
    assert chains(nlp("Elizabeth listened in silence. They were very fine.")) == []


def test_a_character_returns_after_fifty_pages(base, nlp):
    filler = base("Rain fell on the hills. A farmer counted sheep, and he slept. " * 10)
    opening = base("Dorothea Brooke opened the door. She left. ")
    ending = base("Dorothea came back to the door. She was tired.")
    doc = nlp.get_pipe("bpm_coref")(Doc.from_docs([opening, *[filler] * 120, ending]))
    assert chains(doc)[0] == ["Dorothea Brooke", "She", "Dorothea", "She"]
    assert doc[4]._.bpm_chain is None  # "the door" does not reach that far


def test_a_surname_returns_after_fifty_pages(base, nlp):
    filler = base("Rain fell on the hills. A farmer counted sheep, and he slept. " * 10)
    opening, ending = base("Mr. Lydgate left. "), base("Then Lydgate said that he was tired.")
    doc = nlp.get_pipe("bpm_coref")(Doc.from_docs([opening, *[filler] * 120, ending]))
    assert chains(doc)[0] == ["Mr. Lydgate", "Lydgate", "he"]


def test_sisters_stay_apart(nlp):
    doc = nlp("Miss Brooke rose. Dorothea smiled. Miss Brooke sat. Celia laughed at Dorothea.")
    assert doc[-2]._.bpm_chain == doc[4]._.bpm_chain != doc[-5]._.bpm_chain


@pytest.mark.parametrize("text", ["I flew home. She was waiting.", "You rang. He answered."])
def test_a_third_person_is_neither_i_nor_you(nlp, text):
    assert chains(nlp(text)) == []


def test_i_is_not_you(nlp):
    assert chains(nlp("I tried twice. Can you help me?")) == [["I", "me"]]


def test_one_doubtful_mention_does_not_split_a_name(nlp):
    doc = nlp("Rosamond sang. She thanked Rosamond. Later Rosamond slept.")
    assert {doc.char_span(*m.span())._.bpm_chain.id for m in re.finditer("Rosamond", doc.text)} == {
        1
    }


@pytest.mark.parametrize(("word", "tag"), [("it", "PRP"), ("Anna", "NNP"), ("dog", "NN")])
def test_candidates_are_bounded_when_a_word_repeats(nlp, word, tag):
    size = 3000
    doc = Doc(
        nlp.vocab, [word] * size, tags=[tag] * size, deps=["ROOT"] * size, heads=list(range(size))
    )
    assert 1 < len(nlp.get_pipe("bpm_coref").explain(doc[-1:]).candidates) < 30


@pytest.mark.parametrize(
    "text",
    [
        "We drove to Chicago. He slept all the way.",
        "The plane landed in Paris. She was tired.",
        "Microsoft made an offer. She refused.",
        "Berlin was cold. He stayed in.",
    ],
)
def test_he_and_she_are_no_place_or_company(nlp, text):
    assert chains(nlp(text)) == []


def test_a_firm_named_after_its_founder(nlp):
    doc = nlp("Michael Bloomberg is rich. He owns Bloomberg. He lives in New York.")
    assert chains(doc) == [["Michael Bloomberg", "He", "He"]]


@pytest.mark.parametrize("firm", ["Ernst & Young", "Johnson & Johnson"])
def test_a_name_with_an_ampersand_is_one_name(nlp, firm):
    assert chains(nlp(f"{firm} raised its prices.")) == [[firm, "its"]]


def test_a_rare_second_full_name_does_not_split_a_character(base, nlp):
    pages = [base("Dorothea walked home. "), base("Rain fell. A girl sang, and she slept. " * 10)]
    opening = base("Dorothea Brooke walked home. She signed as Dorothea Casaubon. ")
    doc = nlp.get_pipe("bpm_coref")(Doc.from_docs([opening, *pages * 25]))
    chain = doc[:2]._.bpm_chain
    returns = [mention for mention in chain if mention.text == "Dorothea"]
    assert len(returns) == 25
    assert nlp.get_pipe("bpm_coref").explain(returns[-1]).rule == "the same name"
