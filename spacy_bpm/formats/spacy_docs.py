"""Turn Documents into spaCy Docs and back, and read and write .spacy files of them."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..documents.speaker_turns import ADDRESSEES_KEY
from ..documents.transfer import ENTITY_COLUMNS, stored_chain
from ..errors import BpmError
from ..hints.turns import Turn
from ..spans.keys import DEFAULT_PREFIX, PARTIAL_KEY, SPEAKERS_KEY
from ..spans.members import StoredPlural, members_key, read_plurals, write_plurals
from ..spans.store import RUN_DATA, chain_keys, last_run, read_chains, read_own_chains, write_chains
from .brackets import token_chains
from .document import (
    HINTS_KEY,
    READING_KEY,
    Document,
    Mention,
    Offsets,
    Plural,
    TokenIndex,
    trimmed,
)
from .jsonl_records import id_and_part
from .other_fields import CHARACTER_KEYS, keep_other_fields, label_keys
from .parsing import Writing, load_base, parse_documents, sentence_starts, token_offsets
from .records import OpenSource, Record
from .report import Report, reporting
from .rereading import fields_with_note
from .trees import doc_syntax

# What a round trip needs and a Doc has no place for.
DOCUMENT_KEY = "bpm_document"
_LAYOUT = 1
FIELDS_KEY = "bpm_fields"  # The other fields of an annotated record.
_HINTS_DATA: Any = ("._.", HINTS_KEY, None, None)
# The token columns of each kind of annotation, by the one that shows whether a Doc has it.
_LAYERS: dict[str, list[Any]] = {name: [name] for name in ("TAG", "POS", "MORPH", "LEMMA", "NORM")}
_LAYERS |= {"DEP": ["HEAD", "DEP"], "ENT_IOB": ENTITY_COLUMNS}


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
        document = from_doc(doc, source.default_id(index))
        document.source, document.extras = doc, _extras_of(doc)
        return document
    except BpmError as error:
        raise BpmError(f"{source.name}, document {index + 1}: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BpmError(f"{source.name}, document {index + 1} is damaged: {error!r}") from None


def _extras_of(doc: Doc) -> dict[str, tuple[str, ...]]:
    groups = set(doc.spans) - _label_groups(doc) - {ADDRESSEES_KEY}
    data = [key for key, value in doc.user_data.items() if value is not None]
    names = (str(key[1] if isinstance(key, tuple) and key[:1] == ("._.",) else key) for key in data)
    has = {
        "doc.cats": doc.cats,
        "doc.ents": doc.ents,
        "span groups": not all(str(key).startswith("bpm_") for key in groups),
        "user data": not all(name.startswith("bpm_") for name in names),
    }
    extras: dict[str, tuple[str, ...]] = {what: ("spacy",) for what in has if has[what]}
    if any(map(doc.has_annotation, ("DEP", "POS", "TAG"))):
        extras["tags and trees"] = ("spacy", "conllu")
    return extras


def _label_groups(doc: Doc) -> set[str]:
    """Return the keys of the groups that `from_doc` reads."""
    prefix, speakers_key = last_run(doc)
    chains = (key for _, key in chain_keys(doc, prefix))
    return {*chains, members_key(prefix), speakers_key or SPEAKERS_KEY, PARTIAL_KEY}


def write_docbin(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    docs = _docs(documents, load_base(writing.base), writing.report, not writing.reparse)
    yield DocBin(store_user_data=True, docs=docs).to_bytes()


def to_docs(
    documents: Iterable[Document], nlp: Language, *, report: Report | None = None
) -> Iterator[Doc]:
    """Parse each document with `nlp`, then add its chains and speakers.

    Only a document's tokens and spaces reach the pipeline, which predicts everything else.
    """
    with reporting(report) as log:
        yield from _docs(documents, nlp, log, keeps_parse=False)


def _docs(
    documents: Iterable[Document], nlp: Language, report: Report, keeps_parse: bool
) -> Iterator[Doc]:
    for document, doc in parse_documents(documents, nlp):
        source, is_unchanged = document.source, False
        if source is not None and source.text == document.text:
            # Labels that are as they were keep their keys and confidences.
            was = from_doc(source, spans_prefix=DEFAULT_PREFIX)
            is_unchanged = (was.labelling, was.turns) == (document.labelling, document.turns)
            replaced = {PARTIAL_KEY} if is_unchanged else _label_groups(source)
            _copy_from(source, doc, replaced, keeps_parse)
        if not is_unchanged:
            add_labels(doc, document, report)
        if document.partial:
            doc.spans[PARTIAL_KEY] = [doc[:]] if len(doc) else []
        _store_fields(doc, document, report)
        yield doc


def merge_predictions(doc: Doc, source: Doc) -> None:
    """Give a Doc that the pipe has run on all that the user's Doc of the same text holds."""
    run = last_run(doc)
    chains = [stored_chain(chain) for chain in read_own_chains(doc, run.prefix)]
    plurals = read_plurals(doc, run.prefix)
    for key in (*(key for _, key in chain_keys(doc, run.prefix)), members_key(run.prefix)):
        doc.spans.pop(key, None)
    notes = (key for key in doc.spans if key.startswith("bpm_"))  # This run's are the newer.
    _copy_from(source, doc, {PARTIAL_KEY, *notes}, keeps_parse=True)
    # These replace the source's earlier predictions, and set its own labels aside.
    write_plurals(doc, plurals, run.prefix)
    write_chains(doc, chains, *run)


def _copy_from(source: Doc, doc: Doc, but: Collection[str], keeps_parse: bool) -> None:
    """Copy all but the span groups `but` from a Doc with the same text. Its annotations win."""
    [source] = DocBin(store_user_data=True, docs=[source]).get_docs(doc.vocab)  # For its strings.
    doc.cats = doc.cats | source.cats
    doc.user_data.update({key: data for key, data in source.user_data.items() if key != RUN_DATA})
    index = _index_of(doc)

    def moved(span: Span) -> Span:
        start, end = index.covering(span.start_char, span.end_char)
        return Span(doc, start, max(start, end), span.label, kb_id=span.kb_id, span_id=span.id)

    for key, group in source.spans.items():
        if key not in but:
            spans = list(map(moved, group))
            doc.spans[key] = SpanGroup(doc, name=key, attrs=group.attrs, spans=spans)
    if not keeps_parse or not len(doc):
        return
    if np.array_equal(source.to_array("IDX"), doc.to_array("IDX")):
        columns = [c for name, own in _LAYERS.items() if source.has_annotation(name) for c in own]
        if columns:
            doc.from_array(columns, source.to_array(columns))  # type: ignore[arg-type]
    elif source.has_annotation("ENT_IOB"):  # A pipe has merged tokens.
        doc.set_ents(filter_spans(map(moved, source.ents)))


def _index_of(doc: Doc) -> TokenIndex:
    # Whitespace tokens stay in this index, so that its positions are the Doc's.
    return TokenIndex([(token.idx, token.idx + len(token)) for token in doc])


def add_turns(doc: Doc, turns: list[Turn], key: str = SPEAKERS_KEY) -> None:
    spans = [
        doc.char_span(start, end, label=speaker, alignment_mode="expand")
        for start, end, speaker in turns
        if speaker and start < end
    ]
    if any(spans):
        doc.spans[key] = [span for span in spans if span]


def add_labels(doc: Doc, document: Document, report: Report) -> None:
    """Write the document's chains, plurals and turns to a Doc of its text."""
    index = _index_of(doc)
    for number, chain in enumerate(token_chains(document, index, report), 1):
        doc.spans[f"{DEFAULT_PREFIX}_{number}"] = [Span(doc, *mention) for mention in chain]
    write_plurals(doc, _token_plurals(document, index, report))
    add_turns(doc, document.turns)


def _token_plurals(document: Document, index: TokenIndex, report: Report) -> Iterator[StoredPlural]:
    for start, end, members, confidence, threshold in document.plurals:
        found = [bounds for member in members if (bounds := index.exact(*member))]
        if (bounds := index.exact(start, end)) and len(found) == len(members):
            yield StoredPlural(*bounds, found, confidence, threshold)
        else:
            report.leave("split antecedents", document.name, start)


def _store_fields(doc: Doc, document: Document, report: Report) -> None:
    fields = dict(fields_with_note(document))
    store_identity(doc, document, fields.pop(READING_KEY, None))
    for key, value in list(fields.items()):
        if not is_storable(key, value):
            report.leave(f'the field "{key}"', document.name)
            del fields[key]
    if fields:
        doc.user_data[FIELDS_KEY] = doc.user_data.get(FIELDS_KEY, {}) | fields
    if HINTS_KEY in fields:
        doc.user_data[_HINTS_DATA] = fields[HINTS_KEY]


def is_storable(key: str, value: Any) -> bool:
    """Say whether a .spacy file can hold the field."""
    try:
        srsly.msgpack_dumps({key: value})
    except (OverflowError, ValueError):  # A number past 64 bits, or half a surrogate pair.
        return False
    return True


def store_identity(doc: Doc, document: Document, reading: Any = None) -> None:
    """Note the document's id, part, title, sentences and `bpm_reading`, for `from_doc`."""
    stored = {
        "layout": _LAYOUT,
        "id": document.id,
        "part": document.part,
        "sentence_starts": document.sentence_starts,
    }
    optional = {"title": document.title or None, "reading": reading}
    doc.user_data[DOCUMENT_KEY] = stored | {k: v for k, v in optional.items() if v is not None}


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
    if doc.user_data:
        _add_fields(document, doc.user_data)
    return document


def _add_fields(document: Document, data: dict[Any, Any]) -> None:
    ours = {
        HINTS_KEY: data.get(_HINTS_DATA),
        READING_KEY: data.get(DOCUMENT_KEY, {}).get("reading"),
    }
    stored = data.get(FIELDS_KEY, {}) | {k: v for k, v in ours.items() if v is not None}
    record = json.loads(json.dumps(stored, default=str))  # A DocBin makes tuples of lists.
    # `annotate` stores a whole record, with the marks and tokens that it gave a corpus's.
    layout = CHARACTER_KEYS if "token_offsets" in record else ("bpm_version",)
    keep_other_fields(document, record, {*layout, *label_keys(record)})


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
