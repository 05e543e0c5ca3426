"""What every text format's reader takes and gives."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..util.encoding import decode_text
from .document import Document
from .report import Report

# A reader cuts a file into documents and defers building each, so that a bad one can be skipped.
Pending = Callable[[Report], Document]


class Line(NamedTuple):
    number: int
    text: str


class Source(NamedTuple):
    """A text file. Its lines are stripped of the spaces around them."""

    name: str
    stem: str
    lines: list[Line]

    def default_id(self, index: int) -> str:
        """The id of the file's document `index`, for one that has none of its own."""
        return f"{self.stem}-{index + 1}" if index else self.stem


def read_source(path: Path, data: bytes) -> Source:
    # Not splitlines(), which also breaks at characters that a word or a JSON string may hold.
    lines = re.split(r"\r*\n|\r", decode_text(data, str(path)))
    # Files joined with `cat` have byte-order marks in the middle.
    stripped = (line.lstrip("\ufeff").strip().rstrip("\x1a") for line in lines)
    return Source(str(path), path.stem, [Line(*pair) for pair in enumerate(stripped, 1)])
