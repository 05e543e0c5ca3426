"""Run a base pipeline on a document's tokens, and on nothing else that the document knows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.util import minibatch

from ..documents.layout import Layout
from ..documents.long_text import FACTORY, tokenize_pieces
from ..documents.pieces import cut_into_pieces, join, tokenize, without_tensor
from ..errors import BpmError
from .document import READING_KEY, Document, Offsets, Pair, trimmed
from .report import Report
from .rereading import fields_with_note, format_of, has_markup_or_code, layout_of
from .trees import doc_syntax, has_tree

DEFAULT_BASE = "en_core_web_sm"
# spaCy's default batch suits sentences. As many whole documents would take gigabytes.
_BATCH_SIZE = 4
_WORD, _WORDS = re.compile(r"\S+"), re.compile(r"\S+(?:\s\S+)*")


class Writing(NamedTuple):
    """What a format's writer gets beside the documents."""

    base: str | Language  # Tokenizes or parses, where the format needs that.
    report: Report
    as_read: bool = False  # Whether a document from a file of this format keeps that file's lines.
    reparse: bool = False  # Whether a Doc from a .spacy file gives up its own parse and entities.


def load_base(base: str | Language) -> Language:
    try:
        return spacy.load(base) if isinstance(base, str) else base
    except OSError as error:
        raise BpmError(
            f"Cannot load the pipeline {base}. Give a pipeline's folder, or install one: "
            f"python -m spacy download {DEFAULT_BASE}"
        ) from error


def parse_documents(documents: Iterable[Document], nlp: Language) -> Iterator[tuple[Document, Doc]]:
    """Yield each document with its Doc, on which the pipes before any `bpm_coref` have run."""
    for document, doc, layout in parse_as_read(documents, nlp):
        yield document, layout.restore(doc) if layout else doc


def parse_as_read(
    documents: Iterable[Document], nlp: Language
) -> Iterator[tuple[Document, Doc, Layout | None]]:
    """Do the same, but where a document has a layout, give the Doc of the layout's text."""
    factories = [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names]
    later = nlp.pipe_names[factories.index(FACTORY) :] if FACTORY in factories else []
    for batch in minibatch(documents, _BATCH_SIZE):
        inputs = [_tokenized(document, nlp) for document in batch]
        pieces = (piece for some, _ in inputs for piece in some)
        parsed = nlp.pipe(pieces, batch_size=_BATCH_SIZE, disable=later)
        for document, (some, layout) in zip(batch, inputs, strict=True):
            yield document, join([without_tensor(doc) for doc in islice(parsed, len(some))]), layout


def stored_as_read(document: Document, stored: Doc, nlp: Language) -> tuple[Doc, Layout | None]:
    """Return what `parse_as_read` does, with the parse that the Doc of a .spacy file has."""
    if READING_KEY in document.fields:
        pieces, layout = _tokenized(document, nlp)
        if layout and layout.take_parse(stored, bare := join(pieces)):
            return bare, layout
    return stored, None


def _tokenized(document: Document, nlp: Language) -> tuple[list[Doc], Layout | None]:
    """Return the pieces that the pipeline is to parse, and the layout that they come from."""
    if layout := layout_of(document):
        texts = list(cut_into_pieces(layout.text))
        pieces = list(tokenize_pieces(nlp, texts, layout.sentence_starts()))
        n_words = sum(not token.is_space for piece in pieces for token in piece)
        # Tokens that someone has changed since are gold ones.
        if (
            document.tokens is None
            or has_markup_or_code(document)
            or n_words == len(document.tokens)
        ):
            return pieces, layout
    return _pieces(_bare_doc(document, nlp), document.text), None


def with_trees(documents: Iterable[Document], base: str | Language) -> Iterator[Document]:
    """Yield the documents, with the pipeline's parse for each that has no tree of its own."""
    for document in documents:
        if document.has_words and not has_tree(document):
            base = load_base(base)  # Loaded once, and only if some document needs it.
            [(_, doc)] = parse_documents([document], base)
            syntax = doc_syntax(doc, document.text)
            starts = document.sentence_starts or sentence_starts(doc)
            tokens = [word[:2] for word in syntax]
            document = replace(document, fields=fields_with_note(document), original=None)
            document = replace(document, syntax=syntax, tokens=tokens, sentence_starts=starts)
        yield document


def _bare_doc(document: Document, nlp: Language) -> Doc:
    text = document.text
    if document.tokens is None:
        return tokenize(nlp, text)
    own = document.source
    if own is not None and own.text == text and token_offsets(own, text) == document.tokens:
        return Doc(nlp.vocab, [t.text for t in own], [bool(t.whitespace_) for t in own])
    words: list[str] = []
    spaces: list[bool] = []
    position = 0
    for start, end in [*document.tokens, (len(text), len(text))]:
        # As in spaCy's tokenizer, one space belongs to the word before and the rest is a token.
        gap = text[position:start]
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        for word in filter(None, (gap, text[start:end])):
            words.append(word)
            spaces.append(False)
        position = end
    return Doc(nlp.vocab, words=words, spaces=spaces)


def _pieces(doc: Doc, text: str) -> list[Doc]:
    """Cut a long Doc into pieces, since the parser's memory grows with its input."""
    ends = list(accumulate(map(len, cut_into_pieces(text))))
    if len(ends) == 1:
        return [doc]
    cuts = {0, *doc.to_array("IDX").searchsorted(ends).tolist()}
    return [doc[start:end].as_doc() for start, end in pairwise(sorted(cuts))]


def with_tokens(documents: Iterable[Document], base: str | Language) -> Iterator[Document]:
    """Yield the documents, with the pipeline's tokens and simple sentences for each raw text."""
    for document in documents:
        if document.tokens is None:
            base = load_base(base)  # Loaded once, and only if some document needs it.
            pieces, layout = _tokenized(document, base)
            doc = Sentencizer()(layout.restore(join(pieces)) if layout else join(pieces))
            document = replace(
                document,
                fields=fields_with_note(document),
                tokens=token_offsets(doc, document.text),
                sentence_starts=document.sentence_starts or sentence_starts(doc),
            )
        yield _with_split_markup(document) if has_markup_or_code(document) else document


def _with_split_markup(document: Document) -> Document:
    """Split the tokens of markup and code at the whitespace that a CoNLL line would change."""
    word = _WORDS if format_of(document) == "text" else _WORD
    found = (word.finditer(document.text, *token) for token in document.tokens or ())
    return replace(document, tokens=[match.span() for some in found for match in some])


def token_offsets(doc: Doc, text: str) -> list[Offsets]:
    offsets = (trimmed(text, token.idx, token.idx + len(token)) for token in doc)
    return [(start, end) for start, end in offsets if start < end]


def sentence_starts(doc: Doc) -> list[int]:
    return [token.idx for token in doc if token.is_sent_start]


def with_a_tree(pairs: Iterable[Pair], base: str | Language) -> Iterator[Pair]:
    """Yield the pairs, with the pipeline's parse on the gold side of those that have no tree."""
    base = load_base(base)
    for gold, predicted in pairs:
        yield gold if has_tree(predicted) else next(with_trees([gold], base)), predicted
