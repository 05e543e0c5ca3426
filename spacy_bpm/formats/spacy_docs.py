"""Turn Documents into spaCy Docs and back, and read and write .spacy files of them."""

from collections.abc import Iterable, Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..errors import BpmError
from ..hints.turns import Turn
from ..spans.keys import DEFAULT_PREFIX, PARTIAL_KEY, SPEAKERS_KEY
from ..spans.members import StoredPlural, read_plurals, write_plurals
from ..spans.store import last_run, read_chains
from .brackets import token_chains
from .document import Document, Mention, Offsets, Plural, TokenIndex, trimmed
from .jsonl_records import id_and_part
from .parsing import Writing, load_base, parse_documents, sentence_starts, token_offsets
from .records import OpenSource, Record
from .report import Report, reporting
from .trees import doc_syntax

# What a round trip needs and a Doc has no place for.
DOCUMENT_KEY = "bpm_document"
_LAYOUT = 1
FIELDS_KEY = "bpm_fields"  # The other fields of an annotated record.


def read_docbin(source: OpenSource) -> Iterator[Record]:
    vocab, data = source.options.vocab, source.data
    try:
        docs = DocBin().from_bytes(data)
        for index, doc in enumerate(docs.get_docs(Vocab() if vocab is None else vocab)):
            record = source.record(partial(_read_doc, source, index, doc), index, len(docs))
            yield record if vocab is None else record._replace(parsed=doc)
    except (ValueError, KeyError, TypeError, AssertionError) as error:
        raise BpmError(
            f"{source.name} is damaged or not a .spacy file. Convert it again."
        ) from error


def _read_doc(source: OpenSource, index: int, doc: Doc, report: Report) -> Document:
    try:
        return from_doc(doc, source.default_id(index))
    except BpmError as error:
        raise BpmError(f"{source.name}, document {index + 1}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BpmError(f"{source.name}, document {index + 1} is damaged: {error!r}") from None


def write_docbin(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    docs = to_docs(documents, load_base(writing.base), report=writing.report)
    yield DocBin(store_user_data=True, docs=docs).to_bytes()


def to_docs(
    documents: Iterable[Document], nlp: Language, *, report: Report | None = None
) -> Iterator[Doc]:
    """Parse each document with `nlp`, then add its chains and speakers.

    Only a document's tokens and spaces reach the pipeline, which predicts everything else.
    """
    with reporting(report) as log:
        for document, doc in parse_documents(documents, nlp):
            _add_labels(doc, document, log)
            yield doc


def add_turns(doc: Doc, turns: list[Turn], key: str = SPEAKERS_KEY) -> None:
    spans = [
        doc.char_span(start, end, label=speaker, alignment_mode="expand")
        for start, end, speaker in turns
        if start < end
    ]
    if any(spans):
        doc.spans[key] = [span for span in spans if span]


def _add_labels(doc: Doc, document: Document, report: Report) -> None:
    # Whitespace tokens stay in this index, so that its positions are the Doc's.
    index = TokenIndex([(token.idx, token.idx + len(token)) for token in doc])
    for number, chain in enumerate(token_chains(document, index, report), 1):
        doc.spans[f"{DEFAULT_PREFIX}_{number}"] = [Span(doc, *mention) for mention in chain]
    write_plurals(doc, _token_plurals(document.plurals, index))
    add_turns(doc, document.turns)
    if document.partial:
        doc.spans[PARTIAL_KEY] = [doc[:]] if len(doc) else []
    store_identity(doc, document)


def _token_plurals(plurals: list[Plural], index: TokenIndex) -> Iterator[StoredPlural]:
    for start, end, members, confidence, threshold in plurals:
        found = [bounds for member in members if (bounds := index.exact(*member))]
        if (bounds := index.exact(start, end)) and len(found) == len(members):
            yield StoredPlural(*bounds, found, confidence, threshold)


def store_identity(doc: Doc, document: Document) -> None:
    """Note the document's id, part, title and sentences on the Doc, for `from_doc`."""
    doc.user_data[DOCUMENT_KEY] = {
        "layout": _LAYOUT,
        "id": document.id,
        "part": document.part,
        "sentence_starts": document.sentence_starts,
    } | ({"title": document.title} if document.title else {})


def from_doc(doc: Doc, id: str = "doc", *, spans_prefix: str | None = None) -> Document:
    """Return the text, tokens, parse, chains and speakers of a Doc as a Document.

    `id` is for a Doc that has none: one from `to_docs` or `spacy-bpm annotate` keeps its own.
    The chains are those under `spans_prefix`, by default the ones that were predicted last.
    """
    text, run = doc.text, last_run(doc)
    prefix = spans_prefix or run.prefix
    document = _identified(doc, text, id)
    document.tokens = token_offsets(doc, text)
    if any(map(doc.has_annotation, ("DEP", "POS", "TAG"))):
        document.syntax = doc_syntax(doc, text)
    document.partial = PARTIAL_KEY in doc.spans
    for chain in read_chains(doc, prefix):
        bounds = [trimmed(text, *b) for b in zip(chain.start_chars, chain.end_chars, strict=True)]
        labels = [doc.vocab.strings[tags[0]] if tags else "" for tags in chain.tags]
        document.chains.append(
            [Mention(*b, label) for b, label in zip(bounds, labels, strict=True)]
        )
        for mention, antecedent in zip(bounds, chain.antecedents, strict=True):
            if chain.is_predicted and antecedent >= 0:
                document.antecedents[mention] = bounds[antecedent]
    document.plurals = doc_plurals(doc, text, prefix)
    for span in doc.spans.get(run.speakers_key or SPEAKERS_KEY, ()):
        if span.label:
            document.turns.append(Turn(span.start_char, span.end_char, span.label_))
    return document


def _identified(doc: Doc, text: str, default_id: str) -> Document:
    stored = doc.user_data.get(DOCUMENT_KEY, {})
    if stored.get("layout", _LAYOUT) > _LAYOUT:
        raise BpmError("A newer spacy-bpm converted this document. Upgrade spacy-bpm.")
    # Release 0.1.0's `annotate` kept the id only among the fields of its input.
    id, part = id_and_part(doc.user_data.get(FIELDS_KEY, {}), default_id)
    return Document(
        stored.get("id", id),
        text,
        sentence_starts=list(stored.get("sentence_starts") or sentence_starts(doc)),
        part=stored.get("part", part),
        title=stored.get("title"),
    )


def doc_plurals(doc: Doc, text: str, prefix: str | None = None) -> list[Plural]:
    """Return the Doc's split antecedents with character offsets. `text` is the Doc's text."""

    def characters(start: int, end: int) -> Offsets:
        span = doc[start:end]
        return trimmed(text, span.start_char, span.end_char)

    return [
        Plural(*characters(start, end), [characters(*m) for m in members], confidence, threshold)
        for start, end, members, confidence, threshold in read_plurals(doc, prefix)
    ]
