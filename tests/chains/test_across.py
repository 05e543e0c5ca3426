import gc
import json
import weakref
from itertools import permutations

import pytest
import spacy
from markup import parse_markup, read_cases
from spacy.tokens import DocBin

from spacy_bpm import BpmError, entities, entities_across, process


def check(nlp, texts, **options):
    """Marked names with one number must share a row, and no others, in either order."""
    marked = [parse_markup(text) for text in texts]
    numbers = [text.partition("|")[2].partition("}")[0] for text in texts]
    docs = list(nlp.pipe(text for text, _ in marked))
    for order in (list(range(len(docs))), list(reversed(range(len(docs))))):
        rows = entities_across((docs[i] for i in order), **options)
        keys = {}
        for place, i in enumerate(order):
            [[(start, end)]] = marked[i][1]
            holders = [
                (mention["end"] - mention["start"], row["key"])
                for row in rows
                for mention in row["mentions"]
                if mention["doc"] == place and mention["start"] < end <= mention["end"]
            ]
            keys[i] = min(holders, default=(0, f"no row {start} {i}"))[1]
        pairs = {(numbers[i], key) for i, key in keys.items()}
        assert len(pairs) == len(set(numbers)) == len(set(keys.values())), (texts, keys)


def test_the_shared_cases_pass(default_nlp, cases_dir):
    for _, *texts in read_cases(cases_dir / "across.tsv"):
        check(default_nlp, texts)


CASES = """\
{Tessaly Foods Inc.|1} cut prices. / Analysts like {Tessaly Foods|1}.
{Korvath GmbH|1} opened a plant. / The plant of {Korvath|1} is new.
{Brightwell Ltd|1} was sold. / {Brightwell Inc|2} was not.
{The Harbour Trust|1} met. / She wrote to the {Harbour Trust|1}.
The {Nordic Timber Board|1} (NTB) sets prices. / Sawmills blame the {NTB|1}.
The {Nordic Timber Board|1} (NTB) met. / The {New Town Bank|2} (NTB) shut. / We rang the {NTB|3}.
The {U.S.|1} voted no. / He flew to the {United States|1}.
{Hotel Astoria|1} is full. / We slept at the {Astoria Hotel|1}.
The {Ministry of Finance|1} agreed. / She left the {Finance Ministry|1}.
The {Bank of China|1} lends. / {China Bank|2} lends too.
{Thomas Martin|1} sang. / {Martin Thomas|2} danced.
{Omar Haddad|1} chairs the board. / Mr {Haddad|1} flew to Lima. / Dr {Omar Haddad|1} spoke.
{Omar Haddad|1} chairs the board. / Mrs {Haddad|2} flew to Lima.
{Omar Haddad|1} won. / {Samir Haddad|2} lost. / Mr {Haddad|3} left.
{Omar Haddad|1} won. / {Leila Haddad|2} lost. / Ms {Haddad|2} left.
{Laura Benn|1} teaches. / {Laura|2} swims.
{Alex Moran|1} said she was tired. / {Alex Moran|2} said he was tired.
{John Pike Jr.|1} spoke. / {John Pike|2} spoke.
{John A. Pike|1} spoke. / {John B. Pike|2} spoke.
{Inés Roca|1} won. / {Ines Roca|1} spoke.
{Victor Lund|1} died. / She won the {Victor Lund Prize|2}.
{Jordan|1} said he was late. / They drove to {Jordan|2} from Syria.
{Apollo 11|1} landed. / {Apollo 13|2} did not. / We watched {Apollo 11|1}.
{Python 2|1} is retired. / {Python 3|2} is current.
{Ariane 5|1} flew twice. / {Ariane 6|2} flew once.
{The mayor|1} said she agreed. / {The mayor|2} said she disagreed.
{The Supplier|1} shall pay its staff. / {The Supplier|2} shall keep its records.
{The Prime Minister|1} said he agreed. / {The Prime Minister|2} said he knew.
"""


@pytest.mark.parametrize("case", CASES.splitlines())
def test_one_entity_is_merged_and_namesakes_are_not(nlp, case):
    check(nlp, case.split(" / "))


def test_in_a_large_collection_a_surname_needs_another_shared_name(nlp):
    def row(name, label):
        mention = {"text": name, "start": 0, "end": len(name)}
        return {"name": name, "label": label, "aliases": [name], "count": 1, "mentions": [mention]}

    tables = [
        [row("Omar Haddad", "PERSON"), row("Tessaly Foods", "ORG")],
        [row("Mr Haddad", "PERSON"), row("Tessaly Foods", "ORG")],
        [row("Mr Haddad", "PERSON"), row("Korvath", "ORG")],
        [row(f"Firm{i}", "ORG") for i in range(50)],
    ]
    rows = entities_across(tables)
    found = [[m["doc"] for m in r["mentions"]] for r in rows if "Haddad" in r["name"]]
    assert found == [[0, 1], [2]]


TEXTS = [
    "Omar Haddad founded Tessaly Foods. He still runs it.",
    "Mr Haddad left Tessaly Foods Inc. in May.",
    "The firm said it would close.",
    "The firm said it would grow.",
]


def test_rows_are_plain_and_point_into_their_docs(nlp):
    rows = entities_across(nlp.pipe(TEXTS))
    assert json.loads(json.dumps(rows)) == rows
    assert {key: rows[0][key] for key in list(rows[0])[:-1]} == {
        "key": "omar-haddad",
        "name": "Omar Haddad",
        "label": "PERSON",
        "aliases": ["Omar Haddad", "Mr Haddad"],
        "count": 3,
    }
    mentions = [mention for row in rows for mention in row["mentions"]]
    assert all(TEXTS[m["doc"]][m["start"] : m["end"]] == m["text"] for m in mentions)
    assert entities_across([]) == entities_across([nlp("")]) == []


def test_keys_are_unique_and_do_not_depend_on_the_order(nlp):
    def table(docs):
        return {
            row.pop("key"): (sorted(docs[m["doc"]].text for m in row.pop("mentions")), row)
            for row in entities_across(docs)
        }

    docs = list(nlp.pipe([*TEXTS, TEXTS[2]]))
    expected = table(docs)
    assert len(expected) == 5
    assert all(table(order) == expected for order in list(permutations(docs))[::7])


def test_rows_from_workers_merge_as_their_docs_do(nlp):
    docs = list(nlp.pipe(TEXTS[:3]))
    stored = json.dumps([entities(doc) for doc in docs])
    tables = json.loads(stored)
    assert entities_across(tables) == entities_across(docs)
    assert json.dumps(tables) == stored


def test_docs_are_not_kept(nlp):
    seen = []

    def stream():
        for text in TEXTS:
            doc = nlp(text)
            seen.append(weakref.ref(doc))
            yield doc
        gc.collect()
        assert [ref() for ref in seen[:-1]] == [None] * 3

    assert entities_across(stream())


BLUE = ["{IBM|1} sells servers.", "Investors like {Big Blue|1}."]
PIKES = ["{John Pike|1} runs a mill.", "Mr {Pike|2} flew to Lima."]
HINTS = {"aliases": [["IBM", "Big Blue"]], "apart": [["John Pike", "Mr Pike"]]}


@pytest.mark.parametrize("texts", [BLUE, PIKES])
def test_hints_win_wherever_they_were_given(base, nlp, resolver, texts):
    class Stored:
        def __init__(self, make):
            self.make = make

        def pipe(self, texts):
            return DocBin(docs=map(self.make, texts), store_user_data=self.make is own).get_docs(
                base.vocab
            )

    def own(text):
        return process(nlp, text, hints=HINTS)

    with pytest.raises(AssertionError):
        check(nlp, texts)
    check(nlp, texts, hints=HINTS)
    check(Stored(resolver(**HINTS)), texts)
    check(Stored(own), texts)


def test_a_term_of_two_contracts_does_not_join_their_parties(nlp):
    docs = [
        process(nlp, f"{firm} signed. The Supplier pays.", hints={"aliases": [[firm, "Supplier"]]})
        for firm in ("Korvath Ltd", "Brightwell Ltd")
    ]
    assert [row["name"] for row in entities_across(docs)] == ["Korvath Ltd", "Brightwell Ltd"]


def test_a_hint_for_a_surname_does_not_join_its_other_bearers(nlp):
    texts = ["Omar Haddad won. Haddad smiled.", "Samir Haddad lost. Haddad wept."]
    rows = entities_across(nlp.pipe(texts), hints={"aliases": [["Omar Haddad", "Haddad"]]})
    assert [row["name"] for row in rows] == ["Omar Haddad", "Samir Haddad"]


def test_markup_is_no_part_of_a_name(nlp):
    docs = [process(nlp, "<p>Omar <b>Haddad</b> won.</p>", format="html"), nlp("Omar Haddad lost.")]
    assert [(row["name"], row["count"]) for row in entities_across(docs)] == [("Omar Haddad", 2)]


def test_another_language_is_merged_without_english_words():
    french = spacy.blank("fr")

    def doc(text, name, label):
        made = french(text)
        made.ents = [made.char_span(text.index(name), text.index(name) + len(name), label)]
        return made

    docs = [
        doc("Émile Roux chante.", "Émile Roux", "PER"),
        doc("Voici Roux.", "Roux", "PER"),
        doc("Voici Anne Petit.", "Anne Petit", "PER"),
    ]
    assert [row["aliases"] for row in entities_across(docs)] == [
        ["Émile Roux", "Roux"],
        ["Anne Petit"],
    ]


def test_other_input_is_refused(nlp):
    doc = nlp("Omar Haddad won.")
    for wrong in (doc, "Omar won.", ["Omar won."], None, entities(doc), [entities_across([doc])]):
        with pytest.raises(BpmError, match=r"entities_across\(nlp.pipe"):
            entities_across(wrong)
    with pytest.raises(BpmError, match="`hints`"):
        entities_across([doc], hints={"alias": []})
