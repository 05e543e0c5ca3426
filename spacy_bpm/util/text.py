"""Turn the bytes of a file into text, and text into words that are safe to show."""

import re

from ..errors import BpmError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Any even number of bytes reads as these, so they are offered only for data with zero bytes.
UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]

_OBEYED_BY_TERMINALS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")

_MAX_NAMED = 3
# What a terminal obeys, and what some programs take for the end of a line.
CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, and leave line ends as they are.

    `name` says where the bytes came from, for the error that binary or damaged data raises.
    """
    return decode_with_encoding(data, name)[0]


def decode_with_encoding(data: bytes, name: str) -> tuple[str, str]:
    """Return what `decode_text` does, and the name of the encoding."""
    from charset_normalizer import from_bytes

    encodings = ENCODINGS + UNMARKED_UTF_16 if b"\0" in data else ENCODINGS
    match = from_bytes(data, cp_isolation=encodings).best()
    if match is None or "\0" in str(match):
        raise binary_error(name)
    return str(match), match.encoding


def binary_error(name: str) -> BpmError:
    return BpmError(f"{name} is binary or damaged. Unpack it, or save its text as UTF-8.")


def without_controls(text: str) -> str:
    """Return the text with U+FFFD for each control character but tabs and line breaks."""
    return _OBEYED_BY_TERMINALS.sub("\ufffd", text)


def printable(text: str) -> str:
    """Return `text` with the replacement character in place of each control character."""
    return CONTROL_CHARACTER.sub("\ufffd", text)


def one_line(text: str, space: str = " ") -> str:
    """Return `text` as it can stand in a line, with `space` for each run of whitespace."""
    return printable(space.join(text.split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
