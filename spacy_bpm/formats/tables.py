"""Read CSV and TSV, a document a row, and write a row again with another text."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..documents.long_text import Passage
from ..errors import BpmError
from ..util.text import decode_text
from .records import OpenSource, Record

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # For a table of one column, whose commas belong to the text.
ROWS_ABOVE_HEADER = 30
QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')
UNPAIRED = 'The quotes do not pair up. Within a cell, write " as "".'
FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")


class Dialect(NamedTuple):
    separator: str
    has_quotes: bool = True


class Row(NamedTuple):
    line: int
    written: str  # As it stands in the file, with its line break.
    cells: list[str]
    bounds: list[tuple[int, int]]  # Of each cell in `written`, with its quotes.
    problem: str | None = None


class TextCell(NamedTuple):
    """A row's text as the file writes it, between the rest of the row."""

    before: str
    written: str
    after: str
    dialect: Dialect

    def row_with(self, old: str, new: str) -> str:
        """Return the row with the text `new` in the place of `old`."""
        if new == old:
            return self.before + self.written + self.after
        new = new if FORMULA_START.match(old) else as_plain_cell(new)
        separator, has_quotes = self.dialect
        separator = "," if separator == NO_SEPARATOR else separator
        gains_marks = any(new.count(mark) > old.count(mark) for mark in (separator, '"'))
        if has_quotes and (self.written != old or gains_marks):
            new = quoted(new)
        return self.before + new + self.after


def as_plain_cell(text: str) -> str:
    """Return the text with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{text}" if FORMULA_START.match(text) else text


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def read_table(source: OpenSource) -> Iterator[Record]:
    text = decode_text(source.data, source.name)
    if not text.strip():
        return
    table = Table(text, source.options.text_column, source.name)
    if table.note:
        source.report.notes.append(table.note)
    # Without its byte-order mark, Excel would read the resolved table's "ë" as "Ã«".
    mark = "\ufeff" if source.data.startswith(codecs.BOM_UTF8) and not text.isascii() else ""
    row = None
    for row, cell in table.documents():
        if cell and mark:
            cell, mark = cell._replace(before=mark + cell.before), ""
        record = Record(f"{source.name}, line {row.line}", len(row.written), line=row.line)
        if row.problem:
            yield record.refused(row.problem)
        else:
            fields = table.fields(row)
            yield record._replace(passage=Passage(fields["text"]), fields=fields, cell=cell)
    if row is None and source.options.keeps_tables:
        yield Record(source.name, len(text), cell=TextCell(text, "", "", table.dialect))


class Table:
    """A file's header and dialect. `text_column` names the column of the documents."""

    def __init__(self, text: str, text_column: str | None, name: str) -> None:
        self.text = text
        wanted = text_column or "text"
        found = [
            (header, Dialect(separator))
            for separator in SEPARATORS
            if (header := find_header(text, Dialect(separator), wanted))
        ]
        if not found:
            raise BpmError(
                f'{name} has no column "{wanted}". Name the column of the documents with '
                f"--text-column. The columns are: {likely_columns(text)}."
            )
        self.header, self.dialect = max(found, key=lambda pair: len(pair[0].cells))
        if len(self.header.cells) == 1:
            self.dialect = Dialect(NO_SEPARATOR)
        # Programs write these two kinds without quoting, so a quote may begin a cell.
        is_bare = self.dialect.separator in ("\t", NO_SEPARATOR)
        self.note = None
        for row in rows_of(text, self.dialect) if is_bare else ():
            if row.problem or self.holds_rows(row):
                self.dialect = self.dialect._replace(has_quotes=False)
                if not row.problem:
                    self.note = f"{name}, line {row.line}: The quote is read as part of the text."
                break

        names = [cell.strip() for cell in self.header.cells]
        matches = [i for i, cell in enumerate(names) if is_named(cell, wanted)]
        if text_column in names:
            matches = [i for i in matches if names[i] == text_column]
        if len(matches) > 1:
            raise BpmError(
                f"{name}: columns {matches[0] + 1} and {matches[1] + 1} are both called "
                f'"{wanted}", so either could be the text. Rename one.'
            )
        self.column = matches[0]
        self.keys = field_names(names, self.column)

    def holds_rows(self, row: Row) -> bool:
        """Return whether two stray quotes have joined lines that are each a whole row."""
        lines = list(filter(str.strip, re.split(r"[\r\n]", row.written)))
        widths = {line.count(self.dialect.separator) + 1 for line in lines}
        return (
            len(lines) > 1
            and min(widths) > 1
            and max(widths) >= len(self.header.cells)
            and any(
                self.dialect.separator in cell and len(cell.splitlines()) > 1 for cell in row.cells
            )
        )

    def documents(self) -> Iterator[tuple[Row, TextCell | None]]:
        """Yield each row below the header. The title, header and empty rows join a good row's."""
        waiting = []
        held: tuple[Row, TextCell] | None = None
        for row in rows_of(self.text, self.dialect):
            is_empty = not row.problem and not any(cell.strip("\x1a \t") for cell in row.cells)
            if row.line <= self.header.line or is_empty or row.cells == self.header.cells:
                waiting.append(row.written)
                continue
            if any(map(str.strip, row.cells[len(self.header.cells) :])):
                row = row._replace(
                    problem=f"The row has {len(row.cells)} cells, and the header "
                    f"{len(self.header.cells)}. Put a cell that holds the separator in quotes."
                )
            if held:
                yield held
                held = None
            if row.problem:
                yield row, None
            else:
                cell = self.text_cell(row)
                held = row, cell._replace(before="".join(waiting) + cell.before)
                waiting = []
        if held:
            yield held[0], held[1]._replace(after=held[1].after + "".join(waiting))

    def text_cell(self, row: Row) -> TextCell:
        start, end = row.bounds[: self.column + 1][-1]
        return TextCell(
            row.written[:start], row.written[start:end], row.written[end:], self.dialect
        )

    def fields(self, row: Row) -> dict[str, str]:
        """Return the row's cells by the names of their columns. The document is "text"."""
        cells = row.cells + [""] * (len(self.header.cells) - len(row.cells))
        is_named_column = [bool(name.strip()) for name in self.header.cells]
        columns = zip(self.keys, cells, is_named_column, strict=False)
        return {key: cell for key, cell, has_name in columns if has_name or cell.strip()}


def rows_of(text: str, dialect: Dialect) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            taken.append(line)
            yield line

    reader = csv.reader(
        lines(),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.has_quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    while True:
        number = reader.line_num + 1
        limit = csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        try:
            cells = next(reader)
        except StopIteration:
            return
        finally:
            csv.field_size_limit(limit)  # It is the whole process's.
        row = located(Row(number, "".join(taken), cells, []), dialect)
        if row.problem and reader.line_num > number:
            row = row._replace(
                problem=f"{row.problem} The lines up to {reader.line_num} are left out with it."
            )
        yield row
        taken.clear()


def located(row: Row, dialect: Dialect) -> Row:
    """Find the row's cells in its text. Only spaces may follow a closing quote."""
    at = 0
    for i, cell in enumerate(row.cells):
        while row.written.startswith(" ", at):
            at += 1
        end = after = at + len(cell)
        if dialect.has_quotes and row.written.startswith('"', at):
            found = QUOTED.match(row.written, at)
            content = found[1].replace('""', '"') if found else ""
            if found is None or cell[len(content) :].strip():
                return row._replace(cells=[], problem=UNPAIRED)
            row.cells[i] = content
            end, after = found.end(), found.end() + len(cell) - len(content)
        row.bounds.append((at, end))
        at = after + 1
    return row


def first_rows(text: str, dialect: Dialect) -> Iterator[Row]:
    return islice(rows_of(text[:1_000_000], dialect), ROWS_ABOVE_HEADER)


def is_named(cell: str, name: str) -> bool:
    return cell.strip().casefold() == name.strip().casefold()


def width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def find_header(text: str, dialect: Dialect, column: str) -> Row | None:
    """Return the first row that names the column, if the row above is empty or a mere title."""
    above = 0
    for row in first_rows(text, dialect):
        if above < max(width(row), 2) and any(is_named(cell, column) for cell in row.cells):
            return row
        above = width(row)
    return None


def likely_columns(text: str) -> str:
    """Return the names in the row that looks most like a header, for a message."""
    headers = [
        row
        for separator in SEPARATORS
        for row in islice((r for r in first_rows(text, Dialect(separator)) if width(r) > 1), 1)
    ] or [row for row in first_rows(text, Dialect(NO_SEPARATOR)) if width(row)][:1]
    header = min(headers, key=lambda row: (row.line, -width(row)), default=Row(0, "", [], []))
    return ", ".join(f'"{cell.strip()[:40]}"' for cell in header.cells[:30]) or "none"


def field_names(names: list[str], text_column: int) -> list[str]:
    """Return a distinct key for each column. A repeated or missing name gets its number."""
    keys: dict[str, None] = {}
    for i, name in enumerate(names):
        key = "text" if i == text_column else name or f"column_{i + 1}"
        while i != text_column and (key in keys or key == "text"):
            key = f"{key}_{i + 1}"
        keys[key] = None
    return list(keys)
