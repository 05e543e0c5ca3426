"""Read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial as bind
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import BpmError
from ..util.text import counted, some_of
from . import brat, conll, corefud
from .brackets import token_chains
from .document import (
    Document,
    Mention,
    Offsets,
    Plural,
    TokenIndex,
    text_order,
    trimmed,
    without_labels,
)
from .jsonl import read_jsonl
from .jsonl_fields import TOKEN_ENDS
from .lines import Pending, Source, read_source
from .report import Report, error_at, reporting
from .spacy_docs import from_doc

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

SUFFIXES = {
    ".conll": "conll",
    ".key": "conll",
    ".response": "conll",
    ".conllu": "conllu",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".spacy": "spacy",
    ".ann": "brat",
}
_ZLIB_HEADER = b"\x78\x9c"
_LINES_TO_DETECT = 200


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
        for path in corpus_files(paths, log):
            for pending in pending_documents(
                path, path.read_bytes(), log, token_ends=token_ends, predicted=predicted
            ):
                if document := build(pending, log, skip_bad=skip_bad):
                    document.partial |= partial
                    yield document


def build(pending: Pending, report: Report, *, skip_bad: bool = False) -> Document | None:
    """Read one document and put its chains in order. Return None if it is skipped."""
    own = Report()  # The mentions of a skipped document are not counted.
    try:
        document = pending(own)
    except BpmError as error:
        if not skip_bad:
            raise
        report.errors.append(str(error))
        return None
    if _is_masked(document.text):
        report.masked.append(document.name)
        return None
    chains = (_tidy(chain, document.text, own) for chain in document.chains)
    document.chains = sorted(filter(None, chains), key=lambda chain: text_order(chain[0]))
    document.plurals = _tidy_plurals(document.plurals, document.text)
    report.dropped += own.dropped
    report.unread_relations += own.unread_relations
    return document


def _is_masked(text: str) -> bool:
    return text.count("_") > 1 and not any(character.isalnum() for character in text)


def _tidy(chain: list[Mention], text: str, report: Report) -> list[Mention]:
    kept: dict[Offsets, Mention] = {}
    for mention in chain:
        start, end = bounds = trimmed(text, mention.start, mention.end)
        if start == end:
            report.dropped["zero"] += 1
        elif bounds in kept:
            report.dropped["repeated"] += 1
        else:
            kept[bounds] = Mention(start, end, mention.label)
    return sorted(kept.values(), key=text_order)


def _tidy_plurals(plurals: list[Plural], text: str) -> list[Plural]:
    """Return those with several members, in text order and without whitespace at any edge."""
    kept = []
    for plural in plurals:
        start, end = trimmed(text, plural.start, plural.end)
        members = {trimmed(text, *member) for member in plural.members}
        worded = sorted(member for member in members if member[0] < member[1])
        if start < end and len(worded) > 1:
            kept.append(plural._replace(start=start, end=end, members=worded))
    return sorted(kept, key=text_order)


def format_by_name(path: Path) -> str | None:
    suffix = path.suffix.lower()
    # OntoNotes' files end in ".v4_gold_conll" and the like.
    return "conll" if suffix.endswith("_conll") else SUFFIXES.get(suffix)


def corpus_files(paths: Paths, report: Report) -> list[Path]:
    """Return the files named, and the corpus files in the folders named, at any depth."""
    files = []
    named_labels: set[Path] = set()
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.exists():
            raise BpmError(f"{path} does not exist.")
        if not path.is_dir():
            labels = path.with_suffix(".ann")
            is_brat = (path in brat.companions(labels) and labels.is_file()) or path == labels
            # A pattern such as narc/* names each of a brat document's files.
            if not (is_brat and labels in named_labels):
                files.append(labels if is_brat else path)
            named_labels.update([labels] if is_brat else [])
            continue
        visible = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        ]
        found = list(filter(format_by_name, visible))
        known = {*found, *files_beside(found)}
        others = [f.name for f in visible if f not in known and f.name != brat.CONFIGURATION]
        if not found:
            raise BpmError(
                f"{path} holds no .conll, .conllu, .jsonl, .spacy or .ann file. "
                "Name files with other endings one by one."
            )
        if others:
            report.notes.append(
                f"Ignored {counted(len(others), 'other file')} in {path}: {some_of(others)}."
            )
        files += found
    return files


def files_beside(files: list[Path]) -> list[Path]:
    """Return the other files that reading these opens, such as the texts of brat's .ann files."""
    labels = [file for file in files if format_by_name(file) == "brat"]
    return [other for file in labels for other in brat.companions(file) if other.exists()]


def pending_documents(
    path: Path,
    data: bytes,
    report: Report,
    *,
    format: str | None = None,
    token_ends: str | None = None,
    predicted: bool = False,
    labelled: bool = True,
) -> Iterator[Pending]:
    """Cut a file's bytes into documents, for `build`. Unless `labelled`, chains may be skipped."""
    by_name = format or format_by_name(path)
    try:
        if by_name == "spacy" or data.startswith(_ZLIB_HEADER):
            yield from (pending for _, pending in read_docbin(path, data, Vocab()))
            return
        source = read_source(path, data, labelled=labelled)
        format = _detect(source, by_name)
        if format == "brat":
            yield from brat.read_brat(path, source)
        elif format == "jsonl":
            yield from read_jsonl(source, report, token_ends=token_ends, predicted=predicted)
        elif format:
            yield from (conll.read_conll if format == "conll" else corefud.read_corefud)(source)
        else:
            report.notes.append(f"{path} is empty.")
    except BpmError as error:
        yield bind(_fail, error)  # A bad file is skipped as a bad document is.


def _fail(error: BpmError, report: Report) -> Document:
    raise error


def read_docbin(path: Path, data: bytes, vocab: Vocab) -> Iterator[tuple[Doc, Pending]]:
    source = Source(str(path), path.stem, [])
    try:
        for index, doc in enumerate(DocBin().from_bytes(data).get_docs(vocab)):
            yield doc, bind(_read_doc, source, index, doc)
    except (ValueError, KeyError, TypeError, AssertionError) as error:
        raise BpmError(f"{path} is damaged or not a .spacy file. Convert it again.") from error


def _read_doc(source: Source, index: int, doc: Doc, report: Report) -> Document:
    try:
        return from_doc(doc, source.default_id(index))
    except BpmError as error:
        raise BpmError(f"{source.name}, document {index + 1}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BpmError(f"{source.name}, document {index + 1} is damaged: {error!r}") from None


def _detect(source: Source, by_name: str | None) -> str | None:
    """Return the format by the content, since endings such as .conll are used for several."""
    if by_name == "brat":
        return by_name
    lines = [line for line in source.lines if line.text][:_LINES_TO_DETECT]
    rows = [line for line in lines if not line.text.startswith("#")]
    if rows and corefud.looks_like_row(rows[0].text) and not conll.BEGIN.match(lines[0].text):
        return "conllu"
    if any(conll.BEGIN.match(line.text) for line in lines):
        return "conll"
    if not rows:
        return by_name if lines else None
    if rows[0].text.startswith(("{", "[")) and not conll.looks_like_row(rows[0].text):
        return "jsonl"
    if by_name:
        return by_name
    if sum(conll.looks_like_row(row.text) for row in rows) > len(rows) / 2:
        return "conll"
    raise error_at(
        source.name,
        rows[0].number,
        "this is not CoNLL-2012, CoNLL-U, JSON Lines or the text of an .ann file. For "
        "unlabelled text, use `spacy-bpm annotate`.",
    )


def names_of(document: Document) -> list[str]:
    """Return the names under which another file may hold this document. e2e-coref appends "_0"."""
    name = document.name
    return [name, f"{name}_0", name.removesuffix("_0")]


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
