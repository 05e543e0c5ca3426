"""Write a document as a line of JSON."""

import json
from typing import Any

from .brackets import token_chains
from .document import Document, Mention, Plural, TokenIndex
from .json_values import RECORD_VERSION, Record
from .jsonl_tokens import INCLUSIVE
from .report import CONTROL_CHARACTER, Report


def to_character_jsonl(document: Document) -> str:
    text = document.text
    chains = [
        {"id": number, "mentions": [_mention(mention, text) for mention in chain]}
        for number, chain in enumerate(document.chains, 1)
    ]
    record = {"id": document.id, "text": text, "chains": chains}
    return json_line(record | plural_fields(document.plurals, text) | unlabelled_fields(document))


def to_token_jsonl(document: Document, report: Report) -> str:
    """Return a line in the layout of e2e-coref, which most other coreference tools read."""
    index = TokenIndex(document.tokens or ())
    words, speakers = document.words, index.speakers(document.turns)
    sentences = index.sentences(document.sentence_starts)
    record = {
        "doc_key": document.id if document.part is None else f"{document.id}_{int(document.part)}",
        "sentences": [[words[token] for token in sentence] for sentence in sentences],
        "speakers": [[speakers[token] or "-" for token in sentence] for sentence in sentences],
        "clusters": [
            [[mention.start, mention.end - 1] for mention in chain]
            for chain in token_chains(document, index, report)
        ],
        "token_ends": INCLUSIVE,
        "text": document.text,
        "id": document.id,
    }
    return json_line(record | plural_fields(document.plurals, document.text) | _marks(document))


def unlabelled_fields(document: Document) -> Record:
    """Return the fields of a record with character offsets, all but the chains and plurals."""
    record: Record = {"id": document.id, "text": document.text}
    if document.turns:
        record["turns"] = [turn._asdict() for turn in document.turns]
    if document.tokens is not None:
        record["token_offsets"] = [list(token) for token in document.tokens]
    if document.sentence_starts:
        record["sentence_starts"] = document.sentence_starts
    return record | _marks(document)


def plural_fields(plurals: list[Plural], text: str) -> Record:
    """Return the field that holds the split antecedents, or no field if there are none."""
    items = []
    for start, end, members, confidence, threshold in plurals:
        item = _mention(Mention(start, end), text)
        item["members"] = [_mention(Mention(*member), text) for member in members]
        figures = {"confidence": confidence, "threshold": threshold}
        items.append(item | {name: x for name, x in figures.items() if x is not None})
    return {"plurals": items} if items else {}


def json_line(record: Record) -> str:
    line = json.dumps(record | {"bpm_version": RECORD_VERSION}, ensure_ascii=False)
    # JSON allows some control characters in a string, but terminals and line readers obey them.
    return CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _mention(mention: Mention, text: str) -> dict[str, Any]:
    start, end, label = mention
    item = {"start": start, "end": end, "text": text[start:end]}
    return item | {"label": label} if label else item


def _marks(document: Document) -> Record:
    marks = {"part": document.part, "conll_title": document.title, "partial": document.partial}
    return {name: value for name, value in marks.items() if value}
