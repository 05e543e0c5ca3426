"""Cut a document into lines without losing their places."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LINE_END = re.compile(r"\r\n|\r|\n|\Z")


class TextLine(NamedTuple):
    """A line without its line break."""

    start: int
    end: int
    text: str


def lines_of(text: str) -> Iterator[TextLine]:
    """Yield the lines of a text, which may begin with a byte-order mark."""
    start = int(text.startswith("\ufeff"))
    for end in LINE_END.finditer(text):
        yield TextLine(start, end.start(), text[start : end.start()])
        start = end.end()
