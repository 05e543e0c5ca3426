"""Turn the bytes of a text file into text, whichever way it was saved."""

import codecs
import re

from ..errors import BpmError

_SAMPLE_BYTES = 65536
# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")
# Without tabs, line and page breaks, escape and DOS's end-of-file mark, which real text holds.
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, leaving line ends as they are.

    `name` says where the bytes came from, for the error that binary or damaged data raises.
    """
    sample = data[:_SAMPLE_BYTES]
    encoding = _wide_or_marked_encoding(sample)
    if sample.startswith(_BINARY_SIGNATURES) or _is_binary(
        sample.decode(encoding or "latin-1", "replace")
    ):
        raise _binary_error(name)
    try:
        text = data.decode(encoding) if encoding else _decode_unmarked(data)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = before.count("\n") + 1
        raise BpmError(
            f"{name}, line {line}: the text is damaged or in an unknown encoding. Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise _binary_error(name)
    return text


def _wide_or_marked_encoding(sample: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if sample.startswith(mark):
            return encoding
    # Latin script in UTF-16 has a zero in every other byte.
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_unmarked(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # UTF-8 with a few bad bytes would read as Windows-1252 too, but as gibberish.
        readable = data.decode("utf-8", "ignore")
        bad_bytes = len(data) - len(readable.encode())
        wide_characters = len(readable) - len(readable.encode("ascii", "ignore"))
        if wide_characters >= bad_bytes:
            raise
    return data.decode("cp1252")


def _is_binary(sample: str) -> bool:
    controls = len(_CONTROL_CHARACTER.findall(sample))
    return "\0" in sample or controls > max(2, len(sample) / 50)


def _binary_error(name: str) -> BpmError:
    return BpmError(f"{name} is binary, not text. Unpack it, or export its text as UTF-8.")
