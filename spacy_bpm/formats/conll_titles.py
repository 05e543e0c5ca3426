"""The titles of CoNLL-2012 documents, by which the official scorer pairs them."""

import re

from .document import Document
from .report import one_line, printable

# The official scorer takes any line inside a document for a token, so this goes before the title.
PARTIAL_COMMENT = "# partial = true"
_PART = re.compile(r"\s*(?:part\s+([0-9]{1,9}))?", re.IGNORECASE)


def parse_title(title: str) -> tuple[str, str | None]:
    """Return the id and the part of a title such as "(talk/radio_07); part 000"."""
    id, semicolon, rest = title.rpartition(";")
    match = _PART.fullmatch(rest) if semicolon else None
    id, part = (id.rstrip(), match[1]) if match else (title, None)
    return id[1:-1] if id.startswith("(") and id.endswith(")") else id, part


def usual_title(document: Document) -> str:
    return f"({one_line(document.id)}); part {document.part or '000'}"


def title_of(document: Document) -> str:
    """Return the title that the document was read with, unless its id or part has changed."""
    title = document.title
    if title and parse_title(title) == (document.id, document.part):
        return printable(title)
    return usual_title(document)
