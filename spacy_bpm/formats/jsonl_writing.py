"""Write a document as a line of JSON."""

import json
from typing import Any

from .brackets import token_chains
from .document import Document, Mention, TokenIndex
from .jsonl_records import INCLUSIVE, RECORD_VERSION
from .report import Report


def to_character_jsonl(document: Document) -> str:
    text = document.text
    chains = [
        {"id": number, "mentions": [_mention(mention, text) for mention in chain]}
        for number, chain in enumerate(document.chains, 1)
    ]
    record: dict[str, Any] = {"id": document.id, "text": text, "chains": chains}
    if document.turns:
        record["turns"] = [turn._asdict() for turn in document.turns]
    if document.tokens is not None:
        record["token_offsets"] = document.tokens
    if document.sentence_starts:
        record["sentence_starts"] = document.sentence_starts
    return _line(record, document)


def to_token_jsonl(document: Document, report: Report) -> str:
    """The layout of e2e-coref, which most other coreference tools read."""
    index = TokenIndex(document.tokens or ())
    words, speakers = document.words, index.speakers(document.turns)
    sentences = index.sentences(document.sentence_starts)
    record = {
        "doc_key": document.name,
        "sentences": [[words[token] for token in sentence] for sentence in sentences],
        "speakers": [[speakers[token] or "-" for token in sentence] for sentence in sentences],
        "clusters": [
            [[mention.start, mention.end - 1] for mention in chain]
            for chain in token_chains(document, index, report)
        ],
        "token_ends": INCLUSIVE,
        "text": document.text,
    }
    return _line(record, document)


def _mention(mention: Mention, text: str) -> dict[str, Any]:
    start, end, label = mention
    return {"start": start, "end": end, "text": text[start:end]} | (
        {"label": label} if label else {}
    )


def _line(record: dict[str, Any], document: Document) -> str:
    if document.part is not None:
        record["part"] = document.part
    if document.partial:
        record["partial"] = True
    record["bpm_version"] = RECORD_VERSION
    return json.dumps(record, ensure_ascii=False) + "\n"
