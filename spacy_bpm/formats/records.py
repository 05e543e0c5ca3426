"""What the reader of every format takes and gives: an open source, and a record a document."""

import io
import json
import re
import select
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..documents.long_text import MAX_LENGTH, Passage, Processed
from ..documents.sources import Source
from ..errors import BpmError
from ..util.text import decode_text, printable
from .document import Document
from .jsonl_records import ID_FIELDS, Fields, id_and_part, whole
from .report import Report

if TYPE_CHECKING:
    from .tables import TextCell

HEAD_BYTES = 65536
# No text within the limit is larger: JSON spends at most six bytes on an ordinary character.
MAX_DOCUMENT_BYTES = 6 * MAX_LENGTH + HEAD_BYTES
MAX_FILE_BYTES = 500_000_000
TOO_LONG = (
    f"The text is over the limit of {MAX_LENGTH:,} characters. Split it into several documents."
)
TOO_LARGE = f"The file is over the limit of {MAX_FILE_BYTES:,} bytes. Split it."
PAUSE_SECONDS = 0.1
OBJECT_START = re.compile(r'\s*\{\s*["}]')

# A corpus's reader defers building each document, so that a bad one spoils no other.
Pending = Callable[[Report], Document]


class ReadingOptions(NamedTuple):
    """Unless the input is read as `labelled`, its chains are passed over, sound or not."""

    labelled: bool = False
    format: str | None = None  # Otherwise it is detected.
    text_column: str | None = None
    keeps_tables: bool = False  # A table without rows gives an empty record, to be written again.
    token_ends: str | None = None
    predicted: bool = False
    vocab: Vocab | None = None  # With it, the records of a .spacy file keep their Docs.


class Record(NamedTuple):
    """One document of the input, or the `problem` that makes it none."""

    place: str  # For messages.
    size: int = 0  # Bytes of input.
    problem: str | None = None
    passage: Passage = Passage("")  # What a pipeline reads.
    document: Document | None = None  # For a document of a corpus, which has its own tokens.
    left_out: Report | None = None  # What `document` could not hold.
    parsed: Doc | None = None
    fields: Fields | None = None  # What the user brought, which outputs pass on.
    stem: str = ""  # The file's name without its suffix.
    title: str = ""  # For outputs: the place, without an absolute path.
    line: int | None = None  # None where the whole file is the document.
    cell: "TextCell | None" = None  # For a row of a table.
    encoding: str = "utf-8"  # Of resolved text.
    processed: Processed | None = None  # For a writer: how the pipeline read it.

    def refused(self, problem: object) -> "Record":
        return Record(self.place, self.size, f"{self.place}: {problem}")

    def found_in(self, source: Source) -> "Record":
        title = self.place.replace(source.name, public_name(source), 1)
        return self._replace(stem=source.stem, title=title)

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
        names = {key: fields[key] for key in ("part", "bpm_version", *ID_FIELDS) if key in fields}
        id, part = id_and_part(names | {"id": self.given_id}, self.id)
        title = fields.get("conll_title")
        return Document(id, "", part=part, title=title if isinstance(title, str) else None)


def public_name(source: Source) -> str:
    """Return a name for outputs, which are passed on, that shows no folder above the work."""
    path, here = source.path, Path.cwd()
    if path is None or not path.is_absolute():
        return source.name
    is_below = path.is_relative_to(here) and here != here.parent
    return str(path.relative_to(here) if is_below else source.relative)


class Line(NamedTuple):
    number: int
    text: str  # Without the spaces around it.
    raw: str

    @classmethod
    def of(cls, number: int, written: str) -> "Line":
        # Files joined with `cat` have byte-order marks in the middle, and DOS marks their end.
        raw = written.lstrip("\ufeff").rstrip("\x1a")
        return cls(number, raw.strip(), raw)


class OpenSource:
    """A source's content, as bytes, text or lines. `report` takes notes on the file as a whole."""

    def __init__(
        self, source: Source, file: io.BufferedReader, options: ReadingOptions, report: Report
    ) -> None:
        self.name, self.path, self.stem = source.name, source.path or source.relative, source.stem
        self.public_name = public_name(source)
        self.size, self.is_named = source.size, source.path is not None
        self.options, self.labelled, self.report = options, options.labelled, report
        self._file = file
        self._taken = b""
        if file.seekable():
            self.head = file.read(HEAD_BYTES)
            file.seek(-len(self.head), io.SEEK_CUR)
        else:
            # A pipe's first record is answered without waiting for a second.
            self.head = file.peek()
            if options.format != "jsonl" and not OBJECT_START.match(self.start):
                self.head = self._taken = file.read(HEAD_BYTES)

    @property
    def start(self) -> str:
        """Enough of the text to tell its format, even if it is damaged."""
        return self.head.decode(json.detect_encoding(self.head), "replace")

    def read(self, limit: int, too_large: str) -> bytes:
        """Return all the bytes, unless there are more than `limit`. Call it only once."""
        data = bytearray(self._taken)
        while max(len(data), self.size or 0) <= limit:
            if not (chunk := self._file.read(HEAD_BYTES)):
                return bytes(data)
            data += chunk
        raise BpmError(f"{self.name}: {too_large}")

    @cached_property
    def data(self) -> bytes:
        if self.labelled:
            return self._taken + self._file.read()
        return self.read(MAX_FILE_BYTES, TOO_LARGE)

    @cached_property
    def lines(self) -> list[Line]:
        # Not splitlines(), which also breaks at characters that a word or a JSON string may hold.
        lines = re.split(r"\r*\n|\r", decode_text(self.data, self.name))
        return [Line.of(number, line) for number, line in enumerate(lines, 1)]

    def arriving_lines(self) -> Iterator[Line | Record | None]:
        """Yield each line as it arrives, a Record for a bad one, and None before each wait."""
        if self._taken or "data" in vars(self):  # Detection had to read on.
            yield from self.lines
            return
        encoding = json.detect_encoding(self.head)
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        text = io.TextIOWrapper(self._file, encoding, errors)
        is_paused = False
        try:
            for number in count(1):
                if is_paused := not self._has_more(0 if is_paused else PAUSE_SECONDS):
                    yield None
                if not (written := text.readline(MAX_DOCUMENT_BYTES)):
                    return
                record = Record(f"{self.name}, line {number}", len(written))
                if len(written) == MAX_DOCUMENT_BYTES:
                    while written and not written.endswith("\n"):
                        written = text.readline(HEAD_BYTES)
                    yield record.refused(TOO_LONG)
                    continue
                try:
                    # Each line is decoded on its own, so that a damaged one spoils no other.
                    written = decode_text(written.encode(errors="surrogateescape"), self.name)
                except BpmError:
                    yield record.refused("The line is binary or damaged. Save it as UTF-8.")
                else:
                    yield Line.of(number, written.removesuffix("\n"))
        finally:
            if not text.closed:
                text.detach()  # It would close standard input.

    def _has_more(self, patience: float) -> bool:
        try:
            return self._file.seekable() or bool(select.select([self._file], [], [], patience)[0])
        except OSError:  # Windows cannot tell for a pipe.
            return False

    def default_id(self, index: int) -> str:
        """Return the id of a corpus's document `index`, for one that has none of its own."""
        return f"{self.path.stem}-{index + 1}" if index else self.path.stem

    def records(self, documents: Sequence[Pending]) -> Iterator[Record]:
        """Yield the record of each document of a corpus."""
        for index, pending in enumerate(documents):
            yield self.record(pending, index, len(documents))

    def record(self, pending: Pending, index: int, total: int) -> Record:
        """Build the document `index` of a corpus that has `total`."""
        record = Record(f"{self.name}, document {index + 1}", len(self.data) // total)
        left_out = Report()
        try:
            return record._replace(document=pending(left_out), left_out=left_out, line=index + 1)
        except BpmError as error:
            return record._replace(problem=str(error))


def is_begun_comment(source: OpenSource, line: Line, *openings: str) -> bool:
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
