"""One document of `annotate`'s input, or the reason why it is none."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...errors import BpmError
from ...text.long_text import Passage, check_passage
from .json_turns import passage_of, whole
from .table_rows import Table, TextCell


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

    @property
    def given_id(self) -> str:
        fields = self.fields or {}
        given = whole(next((fields[key] for key in ("id", "ID", "Id") if key in fields), None))
        return str(given).strip() if isinstance(given, str | int) else ""

    @property
    def id(self) -> str:
        return self.given_id or (self.stem if self.line is None else f"{self.stem}_{self.line}")


def checked_record(passage: Passage, place: str, size: int, fields: dict[str, Any]) -> Record:
    """Return the passage's record, which is a bad one if the passage cannot be processed."""
    try:
        check_passage(passage)
    except BpmError as error:
        return Record(place, size, problem=f"{place}: {error}")
    return Record(place, size, passage, fields)


def json_record(line: str, place: str, size: int) -> Record:
    try:
        fields = json.loads(line)
        return checked_record(passage_of(fields), place, size, fields)
    except json.JSONDecodeError as error:
        problem = f"Not JSON at column {error.colno} ({error.msg}). Give one object a line."
    except (ValueError, RecursionError) as error:
        problem = str(error)
    return Record(place, size, problem=f"{place}: {problem}")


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
