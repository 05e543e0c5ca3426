"""Turn Documents into spaCy Docs and back."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import BpmError
from ..spans.keys import DEFAULT_PREFIX, PARTIAL_KEY, SPEAKERS_KEY
from ..spans.store import last_run, read_chains
from .brackets import token_chains
from .document import Document, Mention, Offsets, TokenIndex, Turn, trimmed
from .parsing import parse_documents
from .report import Report, reporting

# What a round trip needs and a Doc has no place for.
DOCUMENT_KEY = "bpm_document"
_LAYOUT = 1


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
    add_turns(doc, document.turns)
    if document.partial:
        doc.spans[PARTIAL_KEY] = [doc[:]] if len(doc) else []
    doc.user_data[DOCUMENT_KEY] = {
        "layout": _LAYOUT,
        "id": document.id,
        "part": document.part,
        "sentence_starts": document.sentence_starts,
    }


def from_doc(doc: Doc, id: str = "doc", *, spans_prefix: str | None = None) -> Document:
    """The text, tokens, chains and speakers of a Doc. One from `to_docs` keeps its own id."""
    stored = doc.user_data.get(DOCUMENT_KEY, {})
    if stored.get("layout", _LAYOUT) > _LAYOUT:
        raise BpmError("A newer spacy-bpm converted this document. Upgrade spacy-bpm.")
    text, run = doc.text, last_run(doc)
    tokens = token_offsets(doc, text)
    document = Document(stored.get("id", id), text, tokens=tokens, part=stored.get("part"))
    document.partial = PARTIAL_KEY in doc.spans
    document.sentence_starts = list(stored.get("sentence_starts") or sentence_starts(doc))
    for chain in read_chains(doc, spans_prefix or run.prefix):
        bounds = [trimmed(text, *b) for b in zip(chain.start_chars, chain.end_chars, strict=True)]
        labels = [doc.vocab.strings[tags[0]] if tags else "" for tags in chain.tags]
        document.chains.append(
            [Mention(*b, label) for b, label in zip(bounds, labels, strict=True)]
        )
        for mention, antecedent in zip(bounds, chain.antecedents, strict=True):
            if chain.is_predicted and antecedent >= 0:
                document.antecedents[mention] = bounds[antecedent]
    for span in doc.spans.get(run.speakers_key or SPEAKERS_KEY, ()):
        if span.label:
            document.turns.append(Turn(span.start_char, span.end_char, span.label_))
    return document


def token_offsets(doc: Doc, text: str) -> list[Offsets]:
    offsets = (trimmed(text, token.idx, token.idx + len(token)) for token in doc)
    return [(start, end) for start, end in offsets if start < end]


def sentence_starts(doc: Doc) -> list[int]:
    return [token.idx for token in doc if token.is_sent_start]
