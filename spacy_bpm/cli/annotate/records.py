"""One document of `annotate`'s input, or the reason why it is none."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...documents.long_text import Passage, check_passage
from ...errors import BpmError
from ...formats import Document
from ...formats.jsonl_records import id_and_part
from ...formats.tables import Table, TextCell
from .json_turns import whole


class Record(NamedTuple):
    place: str
    size: int = 0  # Bytes of input.
    passage: Passage = Passage("")
    fields: dict[str, Any] | None = None
    problem: str | None = None
    stem: str = ""  # The file's name without its suffix.
    line: int | None = None  # None where the whole file is the document.
    cell: TextCell | None = None  # For a row of a table.
    encoding: str = "utf-8"  # Of resolved text.
    document: Document | None = None  # For a document of a corpus, which has its own tokens.

    @property
    def given_id(self) -> str:
        fields = self.fields or {}
        given = whole(next((fields[key] for key in ("id", "ID", "Id") if key in fields), None))
        return str(given).strip() if isinstance(given, str | int) else ""

    @property
    def id(self) -> str:
        return self.given_id or (self.stem if self.line is None else f"{self.stem}_{self.line}")

    @property
    def identity(self) -> Document:
        """A Document with the id, part and title that corpus formats give this record."""
        if self.document:
            return self.document
        fields = self.fields or {}
        names = {key: fields[key] for key in ("part", "doc_key", "bpm_version") if key in fields}
        id, part = id_and_part(names | {"id": self.given_id}, self.id)
        title = fields.get("conll_title")
        return Document(id, "", part=part, title=title if isinstance(title, str) else None)


def checked_record(passage: Passage, place: str, size: int, fields: dict[str, Any]) -> Record:
    """Return the passage's record, which is a bad one if the passage cannot be processed."""
    try:
        check_passage(passage)
    except BpmError as error:
        return Record(place, size, problem=f"{place}: {error}")
    return Record(place, size, passage, fields)


def table_records(text: str, text_column: str | None, name: str) -> Iterator[Record]:
    """Yield a record for each row of a CSV or TSV file."""
    if not text.strip():
        return
    table = Table(text, text_column, name)
    for row, cell in table.documents():
        place, size = f"{name}, line {row.line}", len(row.written)
        if row.problem:
            yield Record(place, size, problem=f"{place}: {row.problem}")
        else:
            fields = table.fields(row)
            record = checked_record(Passage(fields["text"]), place, size, fields)
            yield record._replace(line=row.line, cell=cell)
