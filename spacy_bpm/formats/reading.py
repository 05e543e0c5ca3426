"""The one way in for a file: open it, detect its format, and check the records of its reader.

`annotate` takes the records as they are. `convert`, `evaluate` and `read_documents` take the
labelled Documents in them.
"""

import codecs
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, cast

from ..documents.format_table import FORMATS, Format, code_at, format_by_name, refuse_unread_format
from ..documents.long_text import Passage, check_passage
from ..documents.prose import lines_of
from ..documents.readers.transcript import looks_like_transcript
from ..documents.sources import Paths, Source, find_sources
from ..errors import BpmError
from ..util.text import codec_named, decode_as, decode_text, decode_with_encoding
from . import conll, corefud
from .brackets import token_chains
from .document import (
    HINTS_KEY,
    Document,
    Mention,
    Offsets,
    Plural,
    TokenIndex,
    text_order,
    trimmed,
    without_labels,
)
from .jsonl import looks_like_json, unlabelled_fields
from .jsonl_records import TOKEN_ENDS
from .records import MAX_DOCUMENT_BYTES, TOO_LONG, OpenSource, ReadingOptions, Record
from .report import Report, error_at, reporting
from .rereading import format_of

_ZLIB_HEADER = b"\x78\x9c"
_CHARACTERS_TO_DETECT = 16_000
_LINES_TO_DETECT = 200


def read_records(
    source: Source, options: ReadingOptions, report: Report
) -> Iterator[Record | None]:
    """Yield the source's records, bad ones included, and None while a stream waits for more."""
    try:
        with source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file:
            opened = OpenSource(source, cast(io.BufferedReader, file), options, report)
            format = detect_format(opened)
            if format.kind == "document":
                records = [_whole_document(opened, format)]
            else:
                records = code_at(format.reader)(opened)
            for record in records:
                if record is None or record.problem:
                    yield record
                else:
                    finish = _with_tidy_labels if options.labelled else _ready_for_pipeline
                    yield finish(record.found_in(source))
    except OSError as error:
        yield Record(source.name).refused(f"{error.strerror}.")
    except BpmError as error:  # A bad file counts as one bad record.
        yield Record(source.name, source.size or 0, str(error))


def read_documents(
    paths: Paths,
    *,
    skip_bad: bool = False,
    partial: bool = False,
    token_ends: str | None = None,
    predicted: bool = False,
    report: Report | None = None,
) -> Iterator[Document]:
    """Yield the documents of files and folders, detecting the format of each file.

    A bad document raises BpmError, unless `skip_bad` is set. `partial` marks every document as
    partly labelled. `token_ends` says how JSON counts a mention's end. With `predicted`, a
    system's output is preferred to the gold chains that stand beside it in a JSON record.
    """
    if token_ends not in (None, *TOKEN_ENDS):
        raise BpmError(f"Token ends are 'inclusive' or 'exclusive', not {token_ends!r}.")
    with reporting(report) as log:
        sources = find_sources(paths, log.notes, labelled=True)
        yield from read_labelled(
            sources,
            log,
            skip_bad=skip_bad,
            partial=partial,
            token_ends=token_ends,
            predicted=predicted,
        )


def read_labelled(
    sources: list[Source],
    report: Report,
    *,
    skip_bad: bool = False,
    partial: bool = False,
    **options: Any,
) -> Iterator[Document]:
    """Do what `read_documents` does, for sources that are found already."""
    reading = ReadingOptions(labelled=True, **options)
    for document, _ in labelled_records(sources, reading, report, skip_bad):
        document.partial |= partial
        yield document


def labelled_records(
    sources: list[Source], options: ReadingOptions, report: Report, skip_bad: bool
) -> Iterator[tuple[Document, Record]]:
    """Yield each good document with its record, and report what is skipped or left out."""
    for source in sources:
        record = None
        for record in filter(None, read_records(source, options, report)):
            if record.problem:
                if not skip_bad:
                    raise BpmError(record.problem)
                report.errors.append(record.problem)
                continue
            document, left_out = record.document, record.left_out
            assert document and left_out
            if _is_masked(document.text):
                report.masked.append(document.name)
            else:
                report.include(left_out)
                yield document, record
        if record is None:
            report.notes.append(f"{source.name} is empty.")


def detect_format(source: OpenSource) -> Format:
    """Return the format that the user names, or else the suffix, or else the first lines."""
    options = source.options
    named = format_by_name(source.path)
    is_txt = named == FORMATS["text"]
    if options.format != "text":
        refuse_unread_format(source.name, "" if options.format else source.path.suffix, source.head)
    if options.format:
        named = FORMATS[options.format]
    elif named and (named.name == "text" or (options.labelled and not named.holds_labels)):
        named = None  # Anything may be saved as .txt, and a CoNLL file as .tsv.
    if source.head.startswith(_ZLIB_HEADER) and (named is None or named.holds_labels):
        return FORMATS["spacy"]
    if named and named.name not in ("conll", "conllu"):
        return named
    if named or options.labelled:
        return FORMATS[_corpus_format(source, named.name if named else None)]
    return FORMATS["csv" if options.text_column else guess_format(source.start, is_txt)]


def guess_format(start: str, is_txt: bool = False) -> str:
    """Return the format of a file that may be in any, and that begins so."""
    if looks_like_json(start):
        return "jsonl"
    start = start[:_CHARACTERS_TO_DETECT].lstrip()
    for format in FORMATS.values():
        if is_txt and format.name == "markdown":
            continue  # Any plain text is also Markdown, so a link or a fence proves nothing.
        if format.beginning and re.match(format.beginning, start):
            return format.name
    return "transcript" if looks_like_transcript(lines_of(start)) else "text"


def _corpus_format(source: OpenSource, named: str | None) -> str:
    """Return the format of what is known to be a corpus, for which weaker signs are enough."""
    lines = [line for line in source.lines if line.text][:_LINES_TO_DETECT]
    rows = [line for line in lines if not line.text.startswith("#")]
    if rows and corefud.looks_like_row(rows[0].text) and not conll.BEGIN.match(lines[0].text):
        return "conllu"
    if any(conll.BEGIN.match(line.text) for line in lines):
        return "conll"
    if rows and rows[0].text.startswith(("{", "[")) and not conll.looks_like_row(rows[0].text):
        return "jsonl"
    if named or not rows or sum(conll.looks_like_row(row.text) for row in rows) > len(rows) / 2:
        return named or "conll"
    raise error_at(
        source.name,
        rows[0].number,
        "this is not CoNLL-2012, CoNLL-U, JSON Lines or the text of an .ann file. For "
        "unlabelled text, use `spacy-bpm annotate`.",
    )


def _whole_document(source: OpenSource, format: Format) -> Record:
    too_large = f"The file is over the limit of {MAX_DOCUMENT_BYTES:,} bytes. Split it."
    data = source.read(MAX_DOCUMENT_BYTES, TOO_LONG if format.name == "text" else too_large)
    if format.name == "email":
        from ..documents.readers.mail import decode_mail

        text, encoding = decode_mail(data, source.name)
    elif format.name == "html":
        text, encoding = _decode_page(data, source.name)
    else:
        text, encoding = decode_text(data, source.name), "utf-8"
    return Record(
        source.name,
        len(data),
        passage=Passage(text, format=format.name),
        fields={"file": source.public_name} if source.is_named else {},
        encoding=encoding,
    )


def _decode_page(data: bytes, name: str) -> tuple[str, str]:
    """Return a page's text, and the encoding in which a browser will read it back."""
    from ..documents.readers.web_page import declared_charset

    # A byte-order mark wins over a declaration, and UTF-16 cannot declare itself in ASCII.
    if b"\0" in data[:4] or data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16)):
        text = decode_text(data, name)
        declared = codec_named(declared_charset(text.encode()))
        if declared == "utf-8" or (declared is None and text.isascii()):
            return text, "utf-8"
        return text, "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-16"
    codec = codec_named(declared_charset(data))
    if codec is None or codec.startswith("utf-16"):
        return decode_with_encoding(data, name)
    return decode_as(data, codec, name), codec


def _ready_for_pipeline(record: Record) -> Record:
    """Return the record without any labels, or a bad one if a pipeline cannot take it."""
    try:
        if record.document:
            document, fields = with_words(without_labels(record.document)), record.fields or {}
            known = document.fields | unlabelled_fields(document)
            own = {key: value for key, value in known.items() if fields.get(key) is None}
            passage = Passage(document.text, (), known.get(HINTS_KEY), format_of(document))
            record = record._replace(passage=passage, document=document, fields=fields | own)
        check_passage(record.passage)
    except BpmError as error:
        return record.refused(error)
    return record


def _with_tidy_labels(record: Record) -> Record:
    """Put the document's chains and plurals in order."""
    document, left_out = record.document, record.left_out
    assert document and left_out
    chains = (_tidy(chain, document, left_out) for chain in document.chains)
    document.chains = sorted(filter(None, chains), key=lambda chain: text_order(chain[0]))
    document.plurals = _tidy_plurals(document, left_out)
    return record


def _is_masked(text: str) -> bool:
    return text.count("_") > 1 and not any(character.isalnum() for character in text)


def _tidy(chain: list[Mention], document: Document, report: Report) -> list[Mention]:
    kept: dict[Offsets, Mention] = {}
    for mention in chain:
        start, end = bounds = trimmed(document.text, mention.start, mention.end)
        if start == end:
            report.drop("zero", document.name, mention.start)
        elif bounds in kept:
            report.drop("repeated", document.name, start)
        else:
            kept[bounds] = Mention(start, end, mention.label)
    return sorted(kept.values(), key=text_order)


def _tidy_plurals(document: Document, report: Report) -> list[Plural]:
    """Return those with several members, in text order and without whitespace at any edge."""
    text, kept = document.text, []
    for plural in document.plurals:
        start, end = trimmed(text, plural.start, plural.end)
        members = {trimmed(text, *member) for member in plural.members}
        worded = sorted(member for member in members if member[0] < member[1])
        if start < end and len(worded) > 1:
            kept.append(plural._replace(start=start, end=end, members=worded))
        else:
            report.leave("plurals with fewer than two members", document.name, start)
    return sorted(kept, key=text_order)


def with_words(document: Document) -> Document:
    """Return the document, unless its file had only token offsets."""
    if not document.has_words:
        raise BpmError(
            f"{document.name} has chains but no words for a pipeline to read. "
            "Add them with `spacy-bpm convert --words-from`."
        )
    return document


def fill_words(documents: Iterable[Document], corpus: Iterable[Document]) -> Iterator[Document]:
    """Put the chains of each document without words on the tokens of its namesake in `corpus`."""
    by_name = {document.name: document for document in corpus}
    for document in documents:
        if document.has_words:
            yield document
            continue
        match = next((by_name[name] for name in names_of(document) if name in by_name), None)
        if match is None:
            raise BpmError(
                f"No document named {document.name!r} to take words from. Give a corpus that "
                "has every document under the same id."
            )
        yield on_tokens_of(document, match)


def names_of(document: Document) -> list[str]:
    """Return the names under which another file may hold this document. e2e-coref appends "_0"."""
    name = document.name
    return [name, f"{name}_0", name.removesuffix("_0")]


def on_tokens_of(document: Document, other: Document) -> Document:
    """Return `other` with the chains of `document`, matched token by token."""
    tokens = other.tokens
    if tokens is None:
        raise BpmError(
            f"{document.name} has only token offsets, and its counterpart has no tokens. "
            "Use the tokenized corpus that the offsets refer to."
        )
    chains = token_chains(document, TokenIndex(document.tokens or ()), Report())
    last = max((mention.end for chain in chains for mention in chain), default=0)
    if last > len(tokens):
        raise BpmError(
            f"{document.name} has a mention that ends at token {last:,}, outside its text of "
            f"{len(tokens):,} tokens. Use the tokenized corpus that the offsets refer to."
        )
    moved = [[Mention(tokens[s][0], tokens[e - 1][1], label) for s, e, label in c] for c in chains]
    return replace(without_labels(other), chains=moved, partial=document.partial)
