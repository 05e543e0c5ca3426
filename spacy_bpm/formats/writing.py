"""Write files: labelled documents in any format, and what `annotate` makes of its records.

For `annotate`, workers format each document, and the parent assembles them into a file.
"""

import csv
import io
import os
import pickle
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..chains.chain import Chain
from ..chains.edits import Edit
from ..chains.rendering import PAGE_END, page_start, section
from ..chains.resolved_text import resolve
from ..documents.format_table import (
    ANNOTATED_OUTPUTS,
    FORMATS,
    LABELLED_OUTPUTS,
    Format,
    code_at,
    format_by_name,
)
from ..documents.prose_view import prose_view
from ..documents.sources import Source
from ..errors import BpmError
from ..util.atomic import atomic_path, cannot_write, check_writable
from ..util.text import one_line, without_controls
from .brat import check_brat_folder, write_brat
from .document import READING_KEY, Document
from .jsonl import encode, json_text, plural_fields
from .other_fields import keep_other_fields, label_keys, with_results
from .parsing import DEFAULT_BASE, Writing
from .prediction import predicted_document
from .records import Record
from .report import Report, reporting
from .rereading import fields_with_note, note_on_prose, note_on_source
from .spacy_docs import (
    FIELDS_KEY,
    doc_plurals,
    from_doc,
    is_storable,
    merge_predictions,
    store_identity,
)
from .tables import as_plain_cell

CONFIDENCE_DIGITS = 4
ENTITY_COLUMNS = ["id", "name", "label", "aliases", "count", "mentions"]
_UNPRINTABLE = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f]")
QUOTATION_COLUMNS = ["id", "text", "start", "end", "speaker", "mention", "confidence"]


def write_documents(
    documents: Iterable[Document],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    base: str | Language = DEFAULT_BASE,
    report: Report | None = None,
) -> None:
    """Write the documents to one file, or for brat to a new folder, whole or not at all.

    `format` is by default told from the suffix. The pipeline `base` parses for .spacy, and
    tokenizes raw text for the formats that need tokens.
    """
    path = Path(path)
    format = labelled_format(path, format)
    with reporting(report) as log:
        write_labelled(documents, format, path, Writing(base, log))


def write_labelled(
    documents: Iterable[Document], format: str, path: Path | None, writing: Writing
) -> None:
    """Write the documents to `path`, or without one to standard output."""

    def noted() -> Iterator[Document]:
        for document in documents:
            note_extras(document, format, writing.report)
            if format in ("conll", "conllu", "brat") and (
                found := _UNPRINTABLE.search(document.text)
            ):
                writing.report.leave("control characters", document.name, found.start())
            yield document

    if path and format == "brat":
        write_brat(noted(), path, writing.report)
    else:
        write_bytes(code_at(FORMATS[format].writer)(noted(), writing), path)


def note_extras(document: Document, format: str, report: Report) -> None:
    """Report what the document's file held that this format does not keep."""
    for what, formats in document.extras.items():
        if format not in formats:
            report.leave(what, document.name)


def write_bytes(parts: Iterable[bytes], path: Path | None) -> None:
    """Write parts as they come, to a file that appears once it is whole or to standard output."""

    def write(file: IO[bytes]) -> None:
        for part in parts:
            is_shown = file.isatty()
            file.write(
                without_controls(part.decode(errors="replace")).encode() if is_shown else part
            )
            file.flush()

    if path is None:
        write(sys.stdout.buffer)
        return
    try:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            write(file)
    except OSError as error:
        raise cannot_write(path, error) from None


def check_output(path: Path, format: str | None) -> None:
    """Raise a BpmError unless the format can be written at `path`."""
    (check_brat_folder if format == "brat" else check_writable)(path)


def labelled_format(path: Path, format: str | None) -> str:
    """Return the format in which to write labels at `path`, once it is sure that they can be."""
    if not format and (named := format_by_name(path)) and named.holds_labels:
        format = named.name
    check_output(path, format)
    if format is None or format not in LABELLED_OUTPUTS:
        problem = f"Unknown format {format!r}" if format else f"Cannot tell a format from {path}"
        raise BpmError(f"{problem}. Set --format to one of {', '.join(LABELLED_OUTPUTS)}.")
    return format


def annotated_format(path: Path, sources: list[Source]) -> str:
    """Return the format that the suffix of `annotate`'s output file asks for."""
    suffix, named = path.suffix.lower(), format_by_name(path)
    is_like_input = {source.relative.suffix.lower() for source in sources} == {suffix}
    if is_like_input and named and named.name != "text" and not named.output:
        return "resolved"
    by_suffix = (name for name in ANNOTATED_OUTPUTS if FORMATS[name].suffixes[0] == suffix)
    return next(by_suffix, named.name if named and named.output else "chains")


def writer_for(name: str, resolve_options: dict[str, Any] | None, several_files: bool) -> "Writer":
    """Return the Writer of one of `annotate`'s formats."""
    format = FORMATS[name]
    return code_at(f"formats.writing:{format.output}")(format, resolve_options, several_files)


def output_suffix(name: str, input: Path) -> str:
    """Return the suffix of an input's file in an output folder. Resolved text keeps its own."""
    named = format_by_name(input)
    if name == "resolved" and named and not named.holds_labels and named.name != "text":
        return input.suffix
    return FORMATS[name].suffixes[0]


class Writer:
    """One of `annotate`'s formats. `format` makes one document's bytes, and `write` a file."""

    def __init__(
        self, format: Format, resolve_options: dict[str, Any] | None, several_files: bool
    ) -> None:
        self.name = format.name
        self.resolve_options = resolve_options
        self.several_files = several_files

    def format(self, doc: Doc, record: Record) -> bytes:
        return encode(self.text(doc, record))

    def text(self, doc: Doc, record: Record) -> str:
        raise NotImplementedError

    def write(self, outputs: Iterable[bytes], path: Path | None, report: Report) -> None:
        write_bytes(self.assemble(outputs), path)

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield from outputs

    def title(self, record: Record) -> str | None:
        """Return what tells a document from its neighbours. A file on its own needs nothing."""
        if record.line is None:
            return record.title if self.several_files else None
        return f"{record.title}: {record.given_id}" if record.given_id else record.title


class ChainsWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        lines = [
            f"{chain.id}. {chain.name}: {' | '.join(mention.text for mention in chain)}"
            for chain in prose_of(doc)._.bpm_chains
        ] or ["No chains."]
        if title := self.title(record):
            lines = [f"# {title}", *lines, ""]
        return "".join(f"{one_line(line)}\n" for line in lines)


class ResolvedWriter(Writer):
    def format(self, doc: Doc, record: Record) -> bytes:
        text = resolve(doc, **(self.resolve_options or {})).text
        if record.cell:
            text = record.cell.row_with(record.passage.text, text)
        text = text if text.endswith(("\n", "\r")) else f"{text}\n"
        if record.passage.format == "email":
            from ..documents.readers.mail import encode_mail

            return encode_mail(text, record.encoding)
        return text.encode(record.encoding, "xmlcharrefreplace")


class JsonLinesWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        text = record.passage.text
        fields: dict[str, Any] = {"text": text}
        fields["chains"] = [chain_fields(chain) for chain in doc._.bpm_chains]
        fields |= plural_fields(doc_plurals(doc, text), text, {})
        if record.passage.format != "text":
            fields[READING_KEY] = note_on_source(record.passage, None)
        if self.resolve_options is not None:
            resolved = resolve(doc, **self.resolve_options)
            fields["resolved"] = resolved.text
            fields["edits"] = [edit_fields(edit) for edit in resolved.edits]
        return json_text(with_results(record.fields or {}, fields)) + "\n"


class EntitiesWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        from ..chains.entity_table import entities

        return csv_text([record.id, *entity_cells(row)] for row in entities(doc))

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(csv_text([ENTITY_COLUMNS]))
        yield from outputs


class EntitiesAcrossWriter(Writer):
    """Workers hand over each document's rows, which can be merged only when all are in."""

    def format(self, doc: Doc, record: Record) -> bytes:
        from ..chains.across import table_of

        return pickle.dumps((record.id, table_of(doc)))

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        from ..chains.across import merge_tables

        documents = list(map(pickle.loads, outputs))
        yield encode(csv_text([["key", *ENTITY_COLUMNS[1:]]]))
        for row in merge_tables(table for _, table in documents):
            for mention in row["mentions"]:
                mention["id"] = documents[mention["doc"]][0]
            yield encode(csv_text([[row["key"], *entity_cells(row)]]))


class QuotationsWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        from ..chains.quotations import quotations

        return csv_text(
            [
                record.id,
                row["text"],
                str(row["start"]),
                str(row["end"]),
                row["speaker"] or "",
                json_text(row["mention"]) if row["mention"] else "",
                str(round(row["confidence"], CONFIDENCE_DIGITS)),
            ]
            for row in quotations(doc)
        )

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(csv_text([QUOTATION_COLUMNS]))
        yield from outputs


class HtmlWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        return without_controls(section(prose_of(doc), self.title(record)))

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(page_start())
        yield from outputs
        yield encode(PAGE_END)


class CorpusWriter(Writer):
    """A corpus format. Workers hand over Documents, since ids must be unique in a whole file."""

    def format(self, doc: Doc, record: Record) -> bytes:
        return pickle.dumps(self.document(doc, record))

    def document(self, doc: Doc, record: Record) -> Document:
        if record.document:
            return predicted_document(doc, record.document)
        prose = prose_of(doc)
        store_identity(prose, record.identity)
        document = from_doc(prose)
        if record.line is not None and (fields := record.fields):
            keep_other_fields(document, fields, {"bpm_version", *label_keys(fields)})
        assert record.processed
        document.fields[READING_KEY] = note_on_prose(prose, record.processed)
        return document

    def write(self, outputs: Iterable[bytes], path: Path | None, report: Report) -> None:
        writing = Writing(DEFAULT_BASE, report, as_read=True)
        write_labelled(map(pickle.loads, outputs), self.name, path, writing)


class BratWriter(CorpusWriter):
    def document(self, doc: Doc, record: Record) -> Document:
        document = super().document(doc, record)
        if not (record.document and record.document.tokens):
            # Whichever pipeline is trained on the corrected files will find its own tokens.
            document.tokens, document.sentence_starts = None, []
            if not document.fields.get(READING_KEY):
                document.fields.pop(READING_KEY, None)
        return document


class DocBinWriter(Writer):
    def format(self, doc: Doc, record: Record) -> bytes:
        assert record.processed
        fields = {key: value for key, value in (record.fields or {}).items() if key != "text"}
        for key, value in fields.items():
            if not is_storable(key, value):
                raise BpmError(
                    f'The field "{key}" has a number past 64 bits or a broken character, which '
                    ".spacy cannot hold. Write JSON Lines, or remove the field."
                )
        note: dict[str, Any] | None
        if (document := record.document) is None:
            note = note_on_source(record.passage, record.processed.layout)
        else:
            note = fields_with_note(document).get(READING_KEY)
            if document.source is not None:
                merge_predictions(doc, document.source)
        doc.user_data[FIELDS_KEY] = fields
        store_identity(doc, record.identity, note)
        return DocBin(store_user_data=True, docs=[doc]).to_bytes()

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        merged = DocBin(store_user_data=True)
        for output in outputs:
            merged.merge(DocBin(store_user_data=True).from_bytes(output))
        yield merged.to_bytes()


def prose_of(doc: Doc) -> Doc:
    """Return the Doc without its markup, for the formats that give no offsets."""
    view = prose_view(doc)
    return doc if view is None else view.doc


def chain_fields(chain: Chain) -> dict[str, Any]:
    mentions = [
        {
            "start": mention.start_char,
            "end": mention.end_char,
            "text": mention.text,
            "confidence": rounded(mention._.bpm_confidence),
        }
        for mention in chain
    ]
    speaker = {} if chain.speaker is None else {"speaker": chain.speaker}
    return {"id": chain.id, "name": chain.name, **speaker, "mentions": mentions}


def entity_cells(row: dict[str, Any]) -> list[str]:
    aliases = " | ".join(row["aliases"])
    return [row["name"], row["label"] or "", aliases, str(row["count"]), json_text(row["mentions"])]


def edit_fields(edit: Edit) -> dict[str, Any]:
    return edit._asdict() | {"confidence": rounded(edit.confidence)}


def rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, CONFIDENCE_DIGITS)


def csv_text(rows: Iterable[list[str]]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerows([as_plain_cell(one_line(cell)) for cell in row] for row in rows)
    return table.getvalue()
