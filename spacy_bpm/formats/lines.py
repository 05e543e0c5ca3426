"""What every text format's reader takes and gives."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import BpmError
from ..util.text import decode_text, printable
from .document import Document
from .report import Report

# A reader cuts a file into documents and defers building each, so that a bad one can be skipped.
Pending = Callable[[Report], Document]


class Line(NamedTuple):
    number: int
    text: str  # Without the spaces around it.
    raw: str


class Source(NamedTuple):
    """A text file. Unless it is `labelled`, readers pass over its chains, sound or not."""

    name: str
    stem: str
    lines: list[Line]
    labelled: bool = True

    def default_id(self, index: int) -> str:
        """Return the id of the file's document `index`, for one that has none of its own."""
        return f"{self.stem}-{index + 1}" if index else self.stem


def read_source(path: Path, data: bytes, *, labelled: bool = True) -> Source:
    # Not splitlines(), which also breaks at characters that a word or a JSON string may hold.
    lines = re.split(r"\r*\n|\r", decode_text(data, str(path)))
    # Files joined with `cat` have byte-order marks in the middle.
    bare = (line.lstrip("\ufeff").rstrip("\x1a") for line in lines)
    numbered = [Line(number, raw.strip(), raw) for number, raw in enumerate(bare, 1)]
    return Source(str(path), path.stem, numbered, labelled)


def is_begun_comment(source: Source, line: Line, *openings: str) -> bool:
    """Say whether the file stops, with no line break, in a comment with one of these openings."""
    text = line.text.replace(" ", "")
    starts = (opening.replace(" ", "") for opening in openings)
    is_last = bool(text) and line is source.lines[-1]
    return is_last and any(start.startswith(text) or text.startswith(start) for start in starts)


@contextmanager
def naming(id: str | None) -> Iterator[None]:
    """Add the document's id, if it has one, to any error that reading it raises."""
    try:
        yield
    except BpmError as error:
        if not id:
            raise
        raise BpmError(f"{error} The document is {printable(id[:200])}.") from None
