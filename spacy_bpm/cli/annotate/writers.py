"""The output formats of `annotate`. Workers format documents; the parent assembles them."""

import csv
import io
import json
import pickle
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin

from ...chains.chain import Chain
from ...chains.edits import Edit
from ...chains.rendering import PAGE_END, page_start, section
from ...chains.resolved_text import resolve
from ...documents.prose_view import prose_view
from ...formats import Document, Report, from_doc
from ...formats.brat import write_brat
from ...formats.jsonl import plural_fields
from ...formats.jsonl_records import has_plurals
from ...formats.parsing import DEFAULT_BASE
from ...formats.reading import format_by_name
from ...formats.spacy_docs import doc_plurals, store_identity
from ...formats.tables import as_plain_cell
from ...formats.writing import to_texts
from ...util.text import one_line, without_controls
from ..corpus_options import print_report
from .input_formats import FORMAT_OF_SUFFIX
from .records import Record

FIELDS_KEY = "bpm_fields"
CONFIDENCE_DIGITS = 4
# JSON allows these in a string, but a terminal obeys them or str.splitlines breaks at them.
UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
ENTITY_COLUMNS = ["id", "name", "label", "aliases", "count", "mentions"]


class Writer:
    """A format. `format` makes one document's bytes, and `assemble` a file of them."""

    suffix = ".txt"
    is_binary = False

    def __init__(self, resolve_options: dict[str, Any] | None, several_files: bool) -> None:
        self.resolve_options = resolve_options
        self.several_files = several_files

    @classmethod
    def suffix_for(cls, input_suffix: str, input_format: str) -> str:
        """Return the suffix that an input's file gets in an output folder."""
        return cls.suffix

    def format(self, doc: Doc, record: Record) -> bytes:
        return encode(self.text(doc, record))

    def text(self, doc: Doc, record: Record) -> str:
        raise NotImplementedError

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield from outputs

    def title(self, record: Record) -> str | None:
        """Return what tells a document from its neighbours. A file on its own needs nothing."""
        if record.line is None:
            return record.place if self.several_files else None
        return f"{record.place}: {record.given_id}" if record.given_id else record.place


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
    @classmethod
    def suffix_for(cls, input_suffix: str, input_format: str) -> str:
        is_kept = FORMAT_OF_SUFFIX.get(input_suffix.lower(), "jsonl") != "jsonl"
        # Scripts written for 0.1.0, which read .md as plain text, look for a .txt.
        if input_suffix.lower() == ".md" and input_format != "markdown":
            is_kept = False
        return input_suffix if is_kept else cls.suffix

    def format(self, doc: Doc, record: Record) -> bytes:
        text = resolve(doc, **(self.resolve_options or {})).text
        if record.cell:
            text = record.cell.row_with(record.passage.text, text)
        elif record.passage.format == "email":
            from ...documents.readers.mail import with_short_lines

            text = with_short_lines(text)
        text = text if text.endswith(("\n", "\r")) else f"{text}\n"
        return text.encode(record.encoding, "xmlcharrefreplace")


class JsonLinesWriter(Writer):
    suffix = ".jsonl"

    def text(self, doc: Doc, record: Record) -> str:
        fields = dict(record.fields or {})
        fields["text"] = record.passage.text
        fields["chains"] = [chain_fields(chain) for chain in doc._.bpm_chains]
        if has_plurals(fields):  # Those of an earlier run, not a field of the user's own.
            del fields["plurals"]
        fields |= plural_fields(doc_plurals(doc, fields["text"]), fields["text"])
        if self.resolve_options is not None:
            resolved = resolve(doc, **self.resolve_options)
            fields["resolved"] = resolved.text
            fields["edits"] = [edit_fields(edit) for edit in resolved.edits]
        return json_text(fields) + "\n"


class EntitiesWriter(Writer):
    suffix = ".csv"

    def text(self, doc: Doc, record: Record) -> str:
        from ...chains.entity_table import entities

        return csv_text(
            [
                record.id,
                row["name"],
                row["label"] or "",
                " | ".join(row["aliases"]),
                str(row["count"]),
                json_text(row["mentions"]),
            ]
            for row in entities(doc)
        )

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(csv_text([ENTITY_COLUMNS]))
        yield from outputs


class HtmlWriter(Writer):
    suffix = ".html"

    def text(self, doc: Doc, record: Record) -> str:
        return without_controls(section(prose_of(doc), self.title(record)))

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(page_start())
        yield from outputs
        yield encode(PAGE_END)


class CorpusWriter(Writer):
    """A corpus format. Workers hand over Documents, since ids must be unique in a whole file."""

    name: str

    def format(self, doc: Doc, record: Record) -> bytes:
        return pickle.dumps(self.document(doc, record))

    def document(self, doc: Doc, record: Record) -> Document:
        from ...formats.prediction import predicted_document

        if record.document:
            return predicted_document(doc, record.document)
        prose = prose_of(doc)
        store_identity(prose, record.identity)
        return from_doc(prose)

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        report = Report()
        documents = map(pickle.loads, outputs)
        yield from map(encode, to_texts(documents, self.name, DEFAULT_BASE, report, as_read=True))
        print_report(report)


class ConllWriter(CorpusWriter):
    name, suffix = "conll", ".conll"


class ConlluWriter(CorpusWriter):
    name, suffix = "conllu", ".conllu"


class TokenJsonLinesWriter(CorpusWriter):
    name, suffix = "jsonl-tokens", ".jsonlines"


class BratWriter(CorpusWriter):
    name, suffix = "brat", ".ann"

    def document(self, doc: Doc, record: Record) -> Document:
        document = super().document(doc, record)
        if not (record.document and record.document.tokens):
            # Whichever pipeline is trained on the corrected files will find its own tokens.
            document.tokens, document.sentence_starts = None, []
        return document

    def write_folder(self, outputs: Iterable[bytes], folder: Path) -> None:
        write_brat(map(pickle.loads, outputs), folder)


class DocBinWriter(Writer):
    suffix = ".spacy"
    is_binary = True

    def format(self, doc: Doc, record: Record) -> bytes:
        fields = record.fields or {}
        doc.user_data[FIELDS_KEY] = {key: fields[key] for key in fields if key != "text"}
        store_identity(doc, record.identity)
        return DocBin(store_user_data=True, docs=[doc]).to_bytes()

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        merged = DocBin(store_user_data=True)
        for output in outputs:
            merged.merge(DocBin(store_user_data=True).from_bytes(output))
        yield merged.to_bytes()


WRITERS: dict[str, type[Writer]] = {
    "chains": ChainsWriter,
    "resolved": ResolvedWriter,
    "jsonl": JsonLinesWriter,
    "entities": EntitiesWriter,
    "html": HtmlWriter,
    "conll": ConllWriter,
    "conllu": ConlluWriter,
    "jsonl-tokens": TokenJsonLinesWriter,
    "brat": BratWriter,
    "spacy": DocBinWriter,
}


def format_of(path: Path, input_suffixes: set[str]) -> str:
    """Return the format that an output file's suffix asks for."""
    suffix = path.suffix.lower()
    is_document = FORMAT_OF_SUFFIX.get(suffix, "html") not in ("html", "jsonl")
    if is_document and input_suffixes == {suffix}:
        return "resolved"
    if format_by_name(path) == "conll":
        return "conll"
    suffix = {".json": ".jsonl", ".ndjson": ".jsonl", ".htm": ".html"}.get(suffix, suffix)
    return next((name for name, writer in WRITERS.items() if writer.suffix == suffix), "chains")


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


def edit_fields(edit: Edit) -> dict[str, Any]:
    return edit._asdict() | {"confidence": rounded(edit.confidence)}


def rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, CONFIDENCE_DIGITS)


def json_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def csv_text(rows: Iterable[list[str]]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerows([as_plain_cell(one_line(cell)) for cell in row] for row in rows)
    return table.getvalue()


def encode(text: str) -> bytes:
    # A file name or a kept field may hold half a surrogate pair; JSON reads this escape back.
    return text.encode("utf-8", "backslashreplace")
