"""Keep what a terminal would obey out of what the commands show."""

import re

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def without_controls(text: str) -> str:
    """Return the text with U+FFFD for each control character but tabs and line breaks."""
    return CONTROL_CHARACTER.sub("\ufffd", text)
