import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bpm.errors import BpmError
from spacy_bpm.util.text import decode_text

TEXT = "Zoë said “it’s mine” – and left.\r\nShe paid €5.\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_encoding_gives_the_same_text(encoding):
    assert decode_text(TEXT.encode(encoding), "notes.txt") == TEXT


@pytest.mark.parametrize("text", ["£5–£10 (€6)", "é", "“CAFÉ”", "« café\xa0» ½ ±°"])
def test_a_short_text_in_windows_1252_is_read(text):
    assert decode_text(text.encode("cp1252"), "notes.txt") == text


def test_a_stray_byte_in_utf_8_is_refused_with_its_place():
    with pytest.raises(BpmError, match=r"byte 8 \(0x92\) is not UTF-8"):
        decode_text("Zoë it".encode() + b"\x92s late", "notes.txt")


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_any_utf_8_survives(text):
    for encoding in ("utf-8", "utf-8-sig"):
        assert decode_text(text.encode(encoding), "notes.txt") == text


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(b"text"),
        bytes(range(256)),
        bytes(100),
        b"word " * 20_000 + b"\0",
    ],
    ids=["gzip", "all bytes", "zeros", "late zero"],
)
def test_binary_is_refused(data):
    with pytest.raises(BpmError, match=r"notes\.txt is binary"):
        decode_text(data, "notes.txt")


@pytest.mark.parametrize("data", [TEXT.encode() + b"\xe2", TEXT.encode("utf-16") + b"a"])
def test_a_cut_off_character_is_an_error_and_not_gibberish(data):
    with pytest.raises(BpmError, match=r"notes\.txt is binary or damaged"):
        decode_text(data, "notes.txt")
