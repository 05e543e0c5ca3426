"""Descriptions get the name of the entity that the text or the encoder says they mean."""

import pytest
from markup import marked_doc, read_cases

from spacy_bpm import resolve

SAID = "the text says that it is one"


def last_sentence(nlp, before, last, **options):
    doc = nlp(f"{before} {last}")
    return resolve(doc.char_span(len(before) + 1, len(doc.text)), descriptions=True, **options).text


def rule_for(nlp, text, noun):
    doc = nlp(text)
    head = [token for token in doc if token.text == noun][-1]
    return nlp.get_pipe("bpm_coref").explain(doc[head.i : head.i + 1]).rule


@pytest.mark.parametrize(
    ("before", "last", "resolved"),
    [
        ("Grace Harper is a 1998 novel by Mia Holt.", "The novel won.", "Grace Harper won."),
        ("Former striker Ian Doyle was fined.", "The 38-year-old will pay.", "Ian Doyle will pay."),
        ("Kestrel, a programming language, is new.", "The language grew.", "Kestrel grew."),
        ("Nina Park, a lawyer, won the case.", "The lawyer left.", "Nina Park left."),
    ],
)
def test_a_description_is_linked_to_its_name(default_nlp, before, last, resolved):
    assert last_sentence(default_nlp, before, last, min_confidence=0) == resolved


@pytest.mark.parametrize(
    ("text", "is_tied"),
    [
        ("Brightwater is a village in Kent. The village has a pub.", True),
        ("Brightwater is not a village. The village has a pub.", False),
        ("Brightwater is a village in Kent. The next village has a pub.", False),
        ("Brightwater is a village in Kent. We walked to a village. The village has a pub.", False),
    ],
)
def test_only_a_plain_statement_and_a_plain_description_are_tied(default_nlp, nlp, text, is_tied):
    assert (rule_for(default_nlp, text, "village") == SAID) == is_tied
    assert rule_for(nlp, text, "village") is None


@pytest.mark.parametrize(
    ("name", "resolved"), [("Halden Foods", "Halden Foods was sold."), ("The Beatles", None)]
)
def test_a_firm_with_a_plural_name_is_still_one(base, name, resolved):
    doc = marked_doc(base, f"{{{name}|1}} grew. {{The group|1}} was sold.")
    assert resolve(doc[4:], descriptions=True).text == (resolved or "The group was sold.")


def test_ten_of_the_twelve_cases_pass(default_nlp, cases_dir):
    passed = [
        last_sentence(default_nlp, before, last, speakers=True) == (last if want == "=" else want)
        for _, before, last, want in read_cases(cases_dir / "descriptions.tsv")
    ]
    assert sum(passed) >= 10
