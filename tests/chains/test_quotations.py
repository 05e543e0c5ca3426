import csv
import json
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_bpm
from spacy_bpm import BpmError, quotations, resolve
from spacy_bpm.lang.quote_edges import find_quoted


def speakers(doc):
    return [row["speaker"] for row in quotations(doc)]


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "«»", "»«", "„“", "””", ("« ", " »")])
def test_a_row_has_the_speech_and_its_speaker_with_any_marks(nlp, marks):
    speech = f"{marks[0]}The girls' bus isn't here,{marks[1]}"
    text = f"Rain fell. {speech} said Helen Marsh. Nobody moved."
    (row,) = quotations(nlp(text))
    assert 0.9 < row.pop("confidence") <= 1
    start = text.index("Helen")
    mention = {"text": "Helen Marsh", "start": start, "end": start + 11}
    bounds = {"start": 11, "end": 11 + len(speech)}
    assert row == {"text": speech, **bounds, "speaker": "Helen Marsh", "mention": mention}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Tom said, "It is late."', ["Tom"]),
        ('"It is late," Tom told Anna, "and I am tired."', ["Tom", "Tom"]),
        ('"It is late," persevered Tom.', ["Tom"]),
        ('Anna came in. "It is late," she said.', ["Anna"]),
        ('Anna folded the map. "We are lost."', ["Anna"]),
        (
            '"Ready?" asked Tom.\n\n"Not yet," said Anna.\n\n"Why not?"\n\n"I lost a shoe."',
            ["Tom", "Anna", "Tom", "Anna"],
        ),
        ('Paul Reed, the mayor of Derby, said: "We will rebuild."', ["Paul Reed"]),
        ('"The roads are safe," the minister said.', ["the minister"]),
        ('Anna said, "The war is over.\n\n"We can go home.\n\n"Pack your bags."', ["Anna"]),
        ('"Nobody knows."', [None]),
        ('She read "War and Peace" in a "smart" hotel.', []),
        ('The film "Where Eagles Dare" was shown. A 5" nail and a 3" screw fell.', []),
        ("", []),
    ],
)
def test_speakers(nlp, text, expected):
    assert speakers(nlp(text)) == expected


def test_a_subject_that_cannot_speak_is_no_speaker(nlp):
    text = '"The port is quiet," said Helen Marsh.\n\nHabits have changed. "Few people sail now."'
    assert speakers(nlp(text)) in (["Helen Marsh", "Helen Marsh"], ["Helen Marsh", None])


def test_a_pronoun_without_a_name_is_the_mention_but_no_speaker(nlp):
    (row,) = quotations(nlp('"It is late," he said.'))
    assert (row["speaker"], row["mention"]["text"]) == (None, "he")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"I lost my map," grumbled Anna.', '"Anna lost Anna\'s map," grumbled Anna.'),
        ('Anna said to Tom, "You are late."', 'Anna said to Tom, "Tom is late."'),
        ("Anna said, \"He wrote, 'I am ill.'\"", None),
        ('"We are sorry," the airline said.', '"The airline is sorry," the airline said.'),
        ('Norvik said in a statement: "We agree."', 'Norvik said in a statement: "Norvik agrees."'),
        ('"We are sorry," Anna Reed said in a statement.', None),
        ('"It is cheap," said Anna Reed.\n\n"You get what you pay for," said Tom Hall.', None),
    ],
)
def test_quoted_pronouns_follow_the_speaker(nlp, text, expected):
    assert resolve(nlp(text), speakers=True).text == (expected or text)


@pytest.mark.parametrize("pronoun", ["He", "They"])
def test_a_quoted_third_person_is_never_the_speaker(base, pronoun):
    doc = base(f'Colin Webb, a nurse, said: "{pronoun} worked all night."')
    doc.spans["coref_clusters_1"] = [doc[0:2], doc[9:10]]
    assert doc[9].text == pronoun
    assert resolve(doc, min_confidence=0).text == doc.text


def test_offsets_count_the_markup(nlp):
    page = "<p>&ldquo;It is <b>late</b>,&rdquo; said <i>Helen Marsh</i>.</p>"
    (row,) = quotations(spacy_bpm.process(nlp, page, format="html"))
    assert row["text"] == page[row["start"] : row["end"]] == "&ldquo;It is <b>late</b>,&rdquo;"
    mention = row["mention"]
    assert row["speaker"] == page[mention["start"] : mention["end"]] == "Helen Marsh"


def test_a_stored_doc_gives_the_same_rows(nlp):
    doc = nlp('Anna came in. "It is late," she said.')
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert quotations(stored) == quotations(doc) != []


def test_a_doc_of_the_first_release_has_speakers(base):
    stored = DocBin().from_disk(Path(__file__).parents[1] / "released/0.1.0/annotated.spacy")
    *_, doc = stored.get_docs(base.vocab)
    assert speakers(doc) == ["Thandiwe"]


def test_an_unparsed_doc_in_another_language_has_speech_without_speakers():
    rows = quotations(spacy.blank("fr")("« Je viens demain », dit Anne."))
    assert [(row["text"], row["speaker"]) for row in rows] == [("« Je viens demain »", None)]


@pytest.mark.slow
def test_another_language_needs_no_english_words():
    doc = spacy.load("de_core_news_sm")(
        "»Ich komme morgen«, sagte Anna. Peter rief: »Das ist gut!«"
    )
    assert speakers(doc) == ["Anna", "Peter"]


def test_a_string_is_refused():
    with pytest.raises(BpmError, match=r"quotations\(nlp\(text\)\)"):
        quotations('"Hello," she said.')


PIECES = [*'""\'“”‘’«»„,.?: ', " ", "\n", "\n\n", " said ", "Anna", " I ", " you ", "he "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_any_text_gives_rows_in_order(nlp, text, is_parsed):
    doc = nlp(text) if is_parsed else nlp.make_doc(text)
    assert all(0 <= quoted.start < quoted.end <= len(doc) for quoted in find_quoted(doc))
    end = 0
    for row in quotations(doc):
        assert end <= row["start"] < row["end"]
        assert row["text"] == text[row["start"] : row["end"]]
        end = row["end"]
    resolve(doc, speakers=True, min_confidence=0)


def test_annotate_writes_csv_whose_cells_stay_text(command, tmp_path):
    (tmp_path / "=news.txt").write_text('"It is late," said Helen Marsh.')
    status, out, _ = command("annotate")(
        f"{tmp_path}/=news.txt -f quotations --weights en_max_margin"
    )
    (row,) = csv.DictReader(out.splitlines())
    assert status == 0 and float(row.pop("confidence")) > 0.9 and not row.pop("id").startswith("=")
    mention = json.dumps({"text": "Helen Marsh", "start": 19, "end": 30})
    speech = {"text": '"It is late,"', "start": "0", "end": "13"}
    assert row == speech | {"speaker": "Helen Marsh", "mention": mention}
