import json

import pytest
from markup import marked_doc
from spacy.tokens import Span

from spacy_bpm import BpmError
from spacy_bpm.chains.entity_table import entities


def with_entities(doc, *names):
    """Set the entities by hand, from pairs of a text and a label for each use in turn."""
    found, position = [], 0
    for text, label in names:
        start = doc.text.index(text, position)
        position = start + len(text)
        found.append(doc.char_span(start, position, label))
    doc.ents = found
    return doc


def table(doc):
    return [(row["name"], row["label"], row["count"]) for row in entities(doc)]


def test_chains_and_names_that_are_mentioned_once_are_rows(base):
    doc = marked_doc(
        base,
        "{Helen Marsh|1} founded {Norvik Marine|2} in Bergen in 1990. {Marsh|1} still runs "
        "{the company|2}, and {she|1} is proud of {it|2}.",
    )
    assert table(doc) == [
        ("Helen Marsh", "PERSON", 3),
        ("Norvik Marine", "ORG", 3),
        ("Bergen", "GPE", 1),
    ]
    rows = json.loads(json.dumps(entities(doc)))
    assert [row["aliases"] for row in rows] == [
        ["Helen Marsh", "Marsh"],
        ["Norvik Marine"],
        ["Bergen"],
    ]
    assert list(rows[2]) == ["name", "label", "aliases", "count", "mentions"]
    assert rows[2]["mentions"] == [{"text": "Bergen", "start": 37, "end": 43}]


def test_the_label_of_the_full_name_outvotes_that_of_a_short_one(base):
    doc = marked_doc(base, "{Ada Ford|1} sang. {Ford|1} bowed. {Ford's|1} fans left.")
    with_entities(doc, ("Ada Ford", "PERSON"), ("Ford", "ORG"), ("Ford", "ORG"))
    chain = doc._.bpm_chains[0]
    assert (chain.label, chain.aliases) == ("PERSON", ["Ada Ford", "Ford"])
    with_entities(doc, ("Ada Ford", "SINGER"))
    assert doc._.bpm_chains[0].label == "SINGER"


def test_a_name_that_takes_she_is_a_person(base):
    doc = with_entities(marked_doc(base, "{Sahara|1} lost {her|1} hat."), ("Sahara", "GPE"))
    assert doc._.bpm_chains[0].label == "PERSON"


def test_a_name_beside_the_chain_is_one_row_with_it(base):
    doc = marked_doc(base, "Martin is {a good pilot|1}. {He|1} flies daily.")
    assert table(doc) == [("Martin", "PERSON", 2)]


def test_a_description_has_no_label_or_alias_and_pronouns_alone_are_no_row(base):
    doc = marked_doc(base, "{A friend of Tom|1} came, and {he|1} sang. {She|2} did {her|2} best.")
    assert table(doc) == [("A friend of Tom", None, 2), ("Tom", "PERSON", 1)]
    assert entities(doc)[0]["aliases"] == []


def test_a_name_outside_the_chains_joins_the_one_row_that_has_it(base):
    doc = marked_doc(base, "{Oslo|1} says {it|1} is big. The Oslo tram runs to Rome, not to ROME.")
    with_entities(doc, ("Oslo", "GPE"), ("Oslo", "GPE"), ("Rome", "GPE"), ("ROME", "GPE"))
    assert table(doc) == [("Oslo", "GPE", 3), ("Rome", "GPE", 2)]


def test_a_name_that_two_chains_share_is_given_to_neither(base):
    doc = marked_doc(base, "{Roy|1} met {Roy|2}. {He|1} liked {her|2}. I saw Roy.")
    with_entities(doc, *[("Roy", "PERSON")] * 3)
    assert [row["count"] for row in entities(doc)] == [2, 2, 1]


def test_the_names_in_a_coordination_keep_their_rows(base):
    doc = marked_doc(base, "{Anna and Peter|1} sold {their|1} shop.")
    assert table(doc) == [
        ("Anna and Peter", None, 2),
        ("Anna", "PERSON", 1),
        ("Peter", "PERSON", 1),
    ]


def test_a_speaker_names_a_chain_of_pronouns(base):
    doc = marked_doc(base, "{I|1} lost {my|1} hat.")
    doc.spans["speakers"] = [Span(doc, 0, len(doc), "Ana")]
    assert table(doc) == [("Ana", None, 2)]


def test_without_a_recognizer_proper_nouns_are_names(base):
    assert table(base("We met Helen Marsh.", disable=["ner"])) == [("Helen Marsh", None, 1)]
    assert entities(base("")) == []


def test_a_string_is_refused():
    with pytest.raises(BpmError, match=r"entities\(nlp\(text\)\)"):
        entities("Anna left.")


def test_a_subject_is_a_row_though_the_recognizer_missed_its_name(base):
    doc = with_entities(base("Anna met Tom."), ("Tom", "PERSON"))
    assert table(doc) == [("Anna", None, 1), ("Tom", "PERSON", 1)]


def test_an_address_is_no_name(base):
    link, mail = "https://example.org/it", "tom@example.org"
    doc = with_entities(base(f"See {link} or {mail} now."), (link, "PERSON"), (mail, "ORG"))
    assert entities(doc) == []
