"""Labels, footnotes and sounds as real programs write them. No model is needed to read these."""

import pytest

from spacy_bpm import process, resolve
from spacy_bpm.documents.layout import Layout
from spacy_bpm.documents.prose import read
from spacy_bpm.formats.reading import guess_format

CUE = "00:00:01.000 --> 00:00:03.000\n{}\n"
MAIL = "From: Ana <a@example.org>\nTo: Raj <r@example.org>\n\nI agree.\n\n{}"


def prose(text, format):
    return Layout(text, read(text, format), []).text


def said(text, format):
    layout = Layout(text, read(text, format), [])
    return [(name, layout.text[start:end]) for start, end, name in layout.turns if start < end]


@pytest.mark.parametrize(
    "label",
    [
        "Raj Patel | Acme: ",
        "Raj Patel 🎉: ",
        "Patel, Raj: ",
        "Raj Patel, CEO: ",
        "Raj Patel to Everyone: ",
        "10:02:11 From Raj Patel to Ana(Direct Message): ",
        "10:02:11\t From  Raj Patel : ",
        "\nRaj Patel\n00:09\n",
        "\n00:09\nRaj Patel\n",
    ],
)
def test_a_label_gives_the_bare_name(label):
    text = f"Ana: I came.\n{label}I left.\nAna: Oh.\n"
    assert said(text, "transcript") == [
        ("Ana", "I came."),
        ("Raj Patel", "I left."),
        ("Ana", "Oh."),
    ]


@pytest.mark.parametrize(
    "label",
    [
        "Male voice",
        "+44 7700 900123",
        "[10:02] mum mobile",
        "María José de la Cruz Pérez",
        "Status",
    ],
)
def test_words_under_a_label_that_is_no_name_are_not_the_previous_speakers(label):
    turns = said(f"Ana: I came.\n{label}: I left.\nAna: Oh.\n", "transcript")
    assert [name for name, _ in turns] == ["Ana", "", "Ana"]


def test_a_lone_turn_in_small_letters_is_not_the_previous_speakers():
    turns = said("Ana: Hi.\nRaj: Hi.\nTom: ok, I left\nAna: Oh.\n", "transcript")
    assert [name for name, _ in turns] == ["Ana", "Raj", "", "Ana"]


def test_a_short_caption_between_times_is_no_speaker():
    text = "0:01\nOkay\n0:03\nI left\n0:05\nOkay\n0:07\nI came\n"
    assert (said(text, "transcript"), prose(text, "transcript")) == ([], "Okay I left Okay I came")


def test_names_above_times_make_a_transcript_and_the_fields_of_a_note_do_not():
    turns = "Ana Silva\n0:03\nI came.\n\nRaj Patel\n0:09\nI left.\n\n"
    assert guess_format(turns * 2) == "transcript"
    assert guess_format("9:00\nAna Silva\nShe opens.\n\n9:30\nRaj Patel\nHe talks.\n") == "text"
    assert guess_format("Summary: Ana rang.\nAction: Ring back.\nStatus: I wait.\n") == "text"
    assert guess_format("From: Ana\n\nSent: Monday\n\nTo: Raj\n\nI left.\n") == "text"


def test_a_label_in_capitals_takes_the_spelling_of_the_text():
    text = "IAN MCKAY: Hello.\nCEO: Thanks, Mr McKay.\n"
    assert [name for name, _ in said(text, "transcript")] == ["Ian McKay", "CEO"]


def test_a_voice_tag_and_a_sender_give_the_bare_name():
    assert said(CUE.format("<v Patel, Raj (Guest)>I left."), "vtt") == [("Raj Patel", "I left.")]
    text = 'From: "Raj Patel via Helpdesk" <help@example.org>\n\nI left.'
    assert said(text, "email") == [("Raj Patel", "I left.")]


@pytest.mark.parametrize("time", ["10:02 am,", "10:02:11 AM EDT,", "10:02 (CEST),", "10:02 p.m."])
def test_no_part_of_a_time_joins_the_quoted_authors_name(time):
    text = MAIL.format(f"On 3 May 2024, at {time} Mei Wong wrote:\n> I left.")
    assert said(text, "email")[1] == ("Mei Wong", "I left.")


@pytest.mark.parametrize(
    "line", ["Tom wrote:", "----- Forwarded message -----", "Begin forwarded message:"]
)
def test_an_unmarked_quotation_is_not_the_senders(line):
    assert said(MAIL.format(f"{line}\nI left."), "email")[1] == ("", "I left.")


@pytest.mark.parametrize("line", ["RAJ (V.O.): (laughs) {}", "RAJ [on phone]: {} (Applause)"])
@pytest.mark.parametrize("format", ["transcript", "srt"])
def test_sounds_are_no_prose(line, format):
    line = line.format("I (SIGHS) left (with Ana).")
    text = line if format == "transcript" else CUE.format(line)
    assert said(text, format) == [("RAJ", "I left (with Ana).")]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("By Helen Marsh[^1] on the 1st\n\n[^1]: https://example.org", "markdown"),
        ("By Helen Marsh<sup>1</sup> on the 1<sup>st</sup>", "markdown"),
        ("By [[people/marsh|Helen Marsh]] on the 1st", "markdown"),
        ("By Helen Marsh<sup><a>[note a]</a></sup> on the 1<sup>st</sup>", "html"),
        ("<span>By</span><a>Helen Marsh</a> on the 1st", "html"),
    ],
)
def test_nothing_sticks_to_a_name(text, format):
    assert prose(text, format) == "By Helen Marsh on the 1st"


def test_a_wikis_link_keeps_its_target(nlp):
    doc = process(nlp, "[[Tom Baker]] said that he wrote [[His Page]].", format="markdown")
    expected = "[[Tom Baker]] said that Tom Baker wrote [[His Page]]."
    assert resolve(doc, min_confidence=0).text == expected
