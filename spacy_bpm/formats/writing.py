"""Write documents to a file in any of the formats."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import DocBin

from ..errors import BpmError
from ..text.pieces import tokenize
from ..util.atomic import atomic_path
from .conll import to_conll
from .corefud import to_corefud
from .document import Document
from .jsonl_writing import to_character_jsonl, to_token_jsonl
from .parsing import DEFAULT_BASE, load_base
from .reading import format_by_name
from .report import Report, reporting
from .spacy_docs import sentence_starts, to_docs, token_offsets

FORMATS = ("spacy", "conll", "conllu", "jsonl", "jsonl-tokens")


def write_documents(
    documents: Iterable[Document],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    base: str | Language = DEFAULT_BASE,
    report: Report | None = None,
) -> None:
    """Write one file, whole or not at all. `base` parses for .spacy, and tokenizes raw text."""
    path = Path(path)
    if path.is_dir():
        raise BpmError(f"{path} is a folder. Name a file, such as {path / 'corpus.spacy'}.")
    format = format or format_by_name(path)
    if format not in FORMATS:
        problem = f"Unknown format {format!r}" if format else f"Cannot tell a format from {path}"
        raise BpmError(f"{problem}. Set --format to one of {', '.join(FORMATS)}.")
    with reporting(report) as log, atomic_path(path) as scratch, scratch.open("wb") as file:
        if format == "spacy":
            docs = to_docs(documents, load_base(base), report=log)
            file.write(DocBin(store_user_data=True, docs=docs).to_bytes())
        else:
            file.writelines(text.encode() for text in to_texts(documents, format, base, log))


def to_texts(
    documents: Iterable[Document], format: str, base: str | Language, report: Report
) -> Iterator[str]:
    """The file's text in one of the text formats, a piece at a time."""
    if format == "jsonl":
        return map(to_character_jsonl, documents)
    tokenized = _tokenized(documents, base)
    if format == "conllu":
        return to_corefud(tokenized, report)
    if format == "conll":
        return (to_conll(document, report=report) for document in tokenized)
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
