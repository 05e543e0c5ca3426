"""Layout is hidden from the parser, and the parse comes back on the user's own text."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bpm.documents.pieces import cut_into_pieces, tokenize
from spacy_bpm.documents.tidy import TidyText

FRAGMENTS = ["Anna", "New", "York", "saw", "her", "e-", "mail", ".", "“", "’s", "--", "—", "😀"]
WHITESPACE = [" ", " ", "  ", "\n", "\r\n", "\n\n", "\t", "\xa0", "\u2029", "\f"]
messy_texts = st.lists(st.sampled_from(FRAGMENTS + WHITESPACE), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("original", "tidy"),
    [
        (" a  b\tc\xa0d \n", "a b c d"),
        ("a\nb\r\nc\rd", "a b c d"),
        ("a\r\n\r\nb \n \t\n\n  c\r\rd\u2029e", "a\n\nb\n\nc\n\nd\n\ne"),
        ("“It’s ‘so’”", "\"It's 'so'\""),
        ("well-\nknown and well -\nknown", "well-known and well - known"),
        ("a--\nb\n--c—\nd --\ne\n-- f", "a--b--c—d -- e -- f"),
        ("Steps:\n- one\n- two", "Steps: - one - two"),
        (" \n\n ", ""),
    ],
)
def test_layout_is_removed(original, tidy):
    assert TidyText(original).text == tidy


@pytest.mark.parametrize("width", range(12, 40))
def test_wrapping_at_any_width_is_undone(width):
    text = "Her well-known brother-in-law came--late as ever--with a twenty-year-old map."
    assert TidyText(textwrap.fill(text, width, break_long_words=False)).text == text


def words_of(doc):
    def plain(token):
        return TidyText("".join(token.text.split())).text

    return [
        (plain(t), t.tag_, t.pos_, t.dep_, t.lemma_, str(t.morph), plain(t.head), t.ent_iob_)
        for t in doc
        if not t.is_space
    ]


@given(messy_texts)
def test_restored_doc_has_the_original_text_and_the_tidy_parse(base, text):
    tidy = TidyText(text)
    parsed = base(tidy.text)
    doc = tidy.restore(parsed)
    assert doc.text == text
    assert words_of(doc) == words_of(parsed)
    assert [entity.label_ for entity in doc.ents] == [entity.label_ for entity in parsed.ents]
    if len(parsed):
        assert len(list(doc.sents)) == len(list(parsed.sents))


@given(messy_texts)
def test_positions_go_there_and_back(text):
    tidy = TidyText(text)
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    positions = tidy.to_tidy(visible)
    assert positions.tolist() == [i for i, c in enumerate(tidy.text) if not c.isspace()]
    assert tidy.to_original(positions).tolist() == visible


def test_entities_and_span_groups_survive_a_line_break(base):
    tidy = TidyText("\n  She flew to New\r\nYork.\r\n\r\nIt rained.\r\n")
    parsed = base(tidy.text)
    parsed.spans["places"] = [parsed.char_span(12, 20, label="CITY")]
    doc = tidy.restore(parsed)
    assert [entity.text for entity in doc.ents] == ["New\r\nYork"]
    assert [(span.text, span.label_) for span in doc.spans["places"]] == [("New\r\nYork", "CITY")]
    assert [token.text for token in doc if token.is_space] == ["\n  ", "\r\n", "\r\n\r\n", "\r\n"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (
            "They all went home early.\n\nShe left. He stayed there.",
            "They all went home early.\n\n",
        ),
        ("They all went home early. Then Mr. Brooke came in.", "They all went home early. "),
        (
            "one two three four five six seven eight nine",
            "one two three four five six seven eight ",
        ),
        ("x" * 50, "x" * 40),
    ],
)
def test_a_piece_ends_at_the_best_break(text, first):
    assert next(cut_into_pieces(text, 40)) == first


@given(messy_texts, st.integers(2, 30))
def test_pieces_add_up_to_the_text(text, length):
    pieces = list(cut_into_pieces(text, length))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= length


def test_only_overlong_words_are_cut(base):
    doc = tokenize(base, f"See {'a' * 400} and {'b' * 900}.")
    assert [len(token) for token in doc] == [3, 400, 3, 400, 400, 100, 1]
    assert doc.text == f"See {'a' * 400} and {'b' * 900}."
