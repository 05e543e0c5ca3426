"""Write documents to a file in any of the formats."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import DocBin

from ..documents.pieces import tokenize
from ..errors import BpmError
from ..util.atomic import atomic_path, check_writable
from .brat import check_brat_folder, write_brat
from .conll import into_conll, to_conll
from .corefud_writing import to_corefud
from .document import Document
from .jsonl import to_character_jsonl, to_token_jsonl
from .parsing import DEFAULT_BASE, load_base
from .reading import format_by_name
from .report import Report, reporting
from .spacy_docs import sentence_starts, to_docs, token_offsets

# The formats that are one file. brat is a folder.
FORMATS = ("spacy", "conll", "conllu", "jsonl", "jsonl-tokens")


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
    format = check_output(path, format)
    if format == "brat":
        write_brat(documents, path)
        return
    with reporting(report) as log, atomic_path(path) as scratch, scratch.open("wb") as file:
        if format == "spacy":
            docs = to_docs(documents, load_base(base), report=log)
            file.write(DocBin(store_user_data=True, docs=docs).to_bytes())
        else:
            file.writelines(text.encode() for text in to_texts(documents, format, base, log))


def check_output(path: Path, format: str | None) -> str:
    """Return the format to write at `path`, or raise BpmError if that cannot be done."""
    format = format or format_by_name(path)
    if format == "brat":
        check_brat_folder(path)
        return format
    check_writable(path)
    if format not in FORMATS:
        problem = f"Unknown format {format!r}" if format else f"Cannot tell a format from {path}"
        raise BpmError(f"{problem}. Set --format to one of {', '.join(FORMATS)}, brat.")
    return format


def to_texts(
    documents: Iterable[Document],
    format: str,
    base: str | Language,
    report: Report,
    *,
    as_read: bool = False,
) -> Iterator[str]:
    """Yield a file's text in one of the text formats, a document at a time.

    With `as_read`, a document that came from a file of this format keeps that file's lines.
    """
    if format == "jsonl":
        return map(to_character_jsonl, documents)
    tokenized = _tokenized(documents, base)
    if format == "conllu":
        return to_corefud(tokenized, report, as_read=as_read)
    if format == "conll":
        return (
            into_conll(document, original, report)
            if as_read and (original := document.original_in(format))
            else to_conll(document, report=report)
            for document in tokenized
        )
    return (to_token_jsonl(document, report) for document in tokenized)


def _tokenized(documents: Iterable[Document], base: str | Language) -> Iterator[Document]:
    for document in documents:
        if document.tokens is None:
            base = load_base(base)  # Loaded once, and only if some document needs it.
            doc = Sentencizer()(tokenize(base, document.text))
            document = replace(
                document,
                tokens=token_offsets(doc, document.text),
                sentence_starts=document.sentence_starts or sentence_starts(doc),
            )
        yield document
