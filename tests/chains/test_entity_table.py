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


@pytest.mark.parametrize(
    ("markup", "name", "given", "label"),
    [
        (
            "{Tarlow|1} said {it|1} would drill. {The oil giant|1} is rich.",
            "Tarlow",
            "PERSON",
            "ORG",
        ),
        ("{Tarlow|1} is small. {The village|1} has one shop.", "Tarlow", "PERSON", "GPE"),
        ("{Tarlow|1} grew. {The company|1} hired us.", "Tarlow", "GPE", "ORG"),
        ("{Tarlow Ltd|1} grew, and {they|1} hired us.", "Tarlow Ltd", "PERSON", "ORG"),
        ("{Tarlow Lake|1} is deep, and {it|1} is cold.", "Tarlow Lake", "PERSON", "LOC"),
        ("{Sara Bridge|1} waved. We like {Sara Bridge|1}.", "Sara Bridge", "PERSON", "PERSON"),
        ("{Tarlow|1} said {he|1} lost {his|1} hat. {It|1} rained.", "Tarlow", "ORG", "PERSON"),
        ("{Chile|1} guards {her|1} coast. {The country|1} is long.", "Chile", "GPE", "GPE"),
        ("{Tarlow|1} said {it|1} would drill.", "Tarlow", "DRILLER", "DRILLER"),
    ],
)
def test_a_label_follows_all_the_evidence_of_its_chain(base, markup, name, given, label):
    doc = with_entities(marked_doc(base, markup), (name, given))
    assert doc._.bpm_chains[0].label == entities(doc)[0]["label"] == label


def test_a_name_that_the_recognizer_missed_is_labelled_by_its_pronouns(base):
    doc = marked_doc(base, "{Orlov|1} said that {he|1} knew Tom.")
    assert table(with_entities(doc, ("Tom", "PERSON")))[0] == ("Orlov", "PERSON", 2)


@pytest.mark.parametrize(
    ("markup", "names", "rows"),
    [
        (
            "{Korvath Ltd|1} cut {its|1} prices. {Korvath|2} says {it|2} must.",
            "Korvath Ltd/ORG; Korvath/ORG",
            [("Korvath Ltd", 4)],
        ),
        (
            "Korvath Mining grew. We sold Korvath.",
            "Korvath Mining/ORG; Korvath/ORG",
            [("Korvath Mining", 2)],
        ),
        ("The NTB met. We rang the NTB.", "The NTB/ORG; NTB/ORG", [("The NTB", 2)]),
        (
            "The Nordic Timber Board (NTB) met. We rang NTB.",
            "The Nordic Timber Board/ORG; NTB/ORG; NTB/ORG",
            [("The Nordic Timber Board", 3)],
        ),
        (
            "We rang NTB (Nordic Timber Board).",
            "NTB/ORG; Nordic Timber Board/ORG",
            [("Nordic Timber Board", 2)],
        ),
        ("Ida Berg (NTB) spoke.", "Ida Berg/PERSON; NTB/ORG", [("Ida Berg", 1), ("NTB", 1)]),
        (
            "We met Ida Berg OBE. We like Ida Berg.",
            "Ida Berg OBE/PERSON; Ida Berg/PERSON",
            [("Ida Berg OBE", 2)],
        ),
        ("We met Ida Berg, OBE, today.", "Ida Berg/PERSON; OBE/ORG", [("Ida Berg", 1)]),
        ("A Danish crew won. The cook is Polish.", "Danish/NORP; Polish/NORP", []),
        ("We met Ida. We like Ida Berg.", "Ida/GPE; Ida Berg/PERSON", [("Ida Berg", 2)]),
        (
            "We met Ida, Ida Berg and Ida Holm.",
            "Ida/PERSON; Ida Berg/PERSON; Ida Holm/PERSON",
            [("Ida", 1), ("Ida Berg", 1), ("Ida Holm", 1)],
        ),
        (
            "Florence Berg lives in Florence.",
            "Florence Berg/PERSON; Florence/GPE",
            [("Florence Berg", 1), ("Florence", 1)],
        ),
        (
            "Peter Berg waved to Mrs Berg.",
            "Peter Berg/PERSON; Berg/PERSON",
            [("Peter Berg", 1), ("Mrs Berg", 1)],
        ),
        (
            "We admitted BERG, PETER today. We like Peter Berg.",
            "BERG/ORG; PETER/PERSON; Peter Berg/PERSON",
            [("BERG, PETER", 2)],
        ),
        ("We wrote to Berg, Ida today.", "Berg, Ida/PERSON", [("Berg, Ida", 1)]),
        ("Patient: BERG, Ida", "BERG/ORG; Ida/PERSON", [("BERG, Ida", 1)]),
        ("At NASA, Ida won.", "NASA/ORG; Ida/PERSON", [("NASA", 1), ("Ida", 1)]),
        ("We saw NATO, PETER, ANNA.", "PETER/PERSON", [("PETER", 1)]),
        ("We gave Ida 9 pens.", "Ida/PERSON", [("Ida", 1)]),
    ],
)
def test_one_entity_is_one_row(base, markup, names, rows):
    doc = with_entities(marked_doc(base, markup), *(n.split("/") for n in names.split("; ")))
    assert [(name, count) for name, _, count in table(doc)] == rows


@pytest.mark.parametrize("marked", ["Ida Berg", "the Ida Berg Award"])
def test_an_award_is_not_the_person_it_is_named_after(base, marked):
    doc = base("We won the Ida Berg Award. We thank Ida Berg.")
    (award, label, _), person = table(
        with_entities(doc, (marked, "PERSON"), ("Ida Berg", "PERSON"))
    )
    assert award.endswith("Ida Berg Award") and label == "WORK_OF_ART"
    assert person == ("Ida Berg", "PERSON", 1)


def test_rows_stay_apart_where_a_hint_says_so(resolver):
    doc = resolver(apart=[["Ida", "Ida Berg"]])("We like Ida Berg. We met Ida.")
    assert [row["name"] for row in entities(doc)] == ["Ida Berg", "Ida"]


def test_letters_after_an_unknown_name_make_it_a_persons(base):
    doc = base("Tevfik Oruç OBE chaired the talks. Later we thanked Oruç.")
    with_entities(doc, ("Tevfik Oruç OBE", "ORG"), ("Oruç", "PERSON"))
    assert table(doc) == [("Tevfik Oruç OBE", "PERSON", 2)]


def test_a_name_with_words_before_it_is_no_further_alias(base):
    doc = marked_doc(
        base, "{Edward Hale|1} came. {Edward|1} sat. She kissed {her poor Edward|1} twice."
    )
    assert entities(doc)[0]["aliases"] == ["Edward Hale", "Edward"]
