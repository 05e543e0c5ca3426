"""Turn the bytes of a file into text, and text into words that are safe to show."""

import re

from ..errors import BpmError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Any even number of bytes reads as these, so they are offered only for data with zero bytes.
UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
# Letters, signs and words in UTF-8, which Windows-1252 would read as "Ã©" or "â€™".
_UTF_8 = re.compile(
    rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}|\xef\xbb\xbf|\xf0\x9f|(?:[\xc6-\xef][\x80-\xbf]{1,2}){2}"
)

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

    is_wide = b"\0" in data
    match = from_bytes(
        data,
        cp_isolation=ENCODINGS + UNMARKED_UTF_16 if is_wide else ENCODINGS,
        threshold=0.2 if is_wide else 1.0,  # A short text with a few signs looks like noise.
        preemptive_behaviour=False,
    ).best()
    if not is_wide and (match is None or (match.encoding == "cp1252" and is_meant_as_utf_8(data))):
        return decode_as(data, "utf-8", name).removeprefix("\ufeff"), "utf_8"
    if match is None or "\0" in str(match):
        raise binary_error(name)
    return str(match), match.encoding


def is_meant_as_utf_8(data: bytes) -> bool:
    """Return whether bytes are UTF-8, or would be but for some stray ones."""
    return data.decode(errors="ignore").encode() == data or bool(_UTF_8.search(data))


def decode_as(data: bytes, codec: str, name: str, offset: int = 0) -> str:
    """Decode bytes that lie at `offset` in a file, or say which of them does not fit."""
    try:
        return data.decode(codec)
    except UnicodeDecodeError as error:
        raise BpmError(
            f"{name} is binary or damaged: byte {offset + error.start + 1:,} "
            f"(0x{data[error.start]:02X}) is not {codec.upper()}. Correct it, or save it again."
        ) from None


def codec_named(charset: str | None) -> str | None:
    """Return the codec with which browsers and mail programs read a declared charset."""
    from webencodings import lookup

    found = lookup(charset or "")
    is_real = found and found.name not in ("replacement", "x-user-defined")
    return found.codec_info.name if found and is_real else None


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
