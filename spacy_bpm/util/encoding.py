"""Turn the bytes of a text file into text, whichever way it was saved."""

from ..errors import BpmError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Any even number of bytes reads as these, so they are offered only for data with zero bytes.
UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]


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
