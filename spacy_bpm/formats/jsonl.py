"""Read and write JSON Lines: cut a file into records, and put a document on a line."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..errors import BpmError
from ..util.text import CONTROL_CHARACTER
from .brackets import token_chains
from .document import Document, Mention, Plural, TokenIndex
from .jsonl_fields import EXCLUSIVE, INCLUSIVE, RECORD_VERSION, Fields, as_bounds, sentences_of
from .jsonl_records import ID_FIELDS, chains_of, has_token_offsets, in_plain_layout, read_record
from .lines import Pending, Source, naming
from .report import Report, error_at

# Real data with this many mentions has one of a single word, which shows how ends are counted.
_ENOUGH_MENTIONS = 50
_INCLUSIVE_TOOLS_FIELDS = ("doc_key", "sentences", "document")
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_ID_IN_LINE = re.compile(rf'\s*{{\s*"(?:{"|".join(ID_FIELDS)})"\s*:\s*"([^"]+)"')


def read_jsonl(
    source: Source, report: Report, *, token_ends: str | None, predicted: bool
) -> Iterator[Pending]:
    def plain(record: Any) -> Any:
        if isinstance(record, Exception):
            problem = getattr(record, "msg", "too large or too deeply nested")
            return BpmError(f"not valid JSON ({problem}). Write one object a line.")
        try:
            return in_plain_layout(
                record, token_ends=token_ends, predicted=predicted, labelled=source.labelled
            )
        except BpmError as error:
            return error

    records = [(line, plain(record)) for line, record in _records(source)]
    ends = _detect_token_ends([record for _, record in records], source.name, report)
    for index, (line, record) in enumerate(records):
        yield partial(_read_document, source, line, record, source.default_id(index), ends)


def _read_document(
    source: Source, line: int, record: Any, default_id: str, token_ends: str, report: Report
) -> Document:
    # A line that is cut off cannot be parsed, but its id usually comes first.
    id = _ID_IN_LINE.match(source.lines[line - 1].text)
    with naming(id[1] if id else None):
        try:
            if isinstance(record, BpmError):
                raise record
            return read_record(record, default_id, token_ends)
        except BpmError as error:
            raise error_at(source.name, line, str(error)) from None


def _records(source: Source) -> list[tuple[int, Any]]:
    """Return each record, or the error that parsing it gave, with the number of its line."""
    records: list[tuple[int, Any]] = []
    for number, text, _ in source.lines:
        if text and not text.startswith(("#", "//")):
            try:
                records.append((number, json.loads(text.removesuffix(","))))
            except (ValueError, RecursionError) as error:
                records.append((number, error))
    if all(isinstance(record, dict) for _, record in records):
        return records
    try:
        return list(_indented_records("\n".join(line.text for line in source.lines)))
    except json.JSONDecodeError as error:
        is_indented = source.lines[records[0][0] - 1].text in ("{", "[")
        return [(error.lineno, error)] if is_indented else records
    except (ValueError, RecursionError):
        return records


def _indented_records(text: str) -> Iterator[tuple[int, Any]]:
    """Yield the objects of a JSON array, or objects that each take several lines."""
    decoder = json.JSONDecoder()
    position, line = 0, 1
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        text = text.replace("[", " ", 1).rstrip()[:-1]
    counted_to = 0
    while (gap := _BETWEEN_RECORDS.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted_to, gap.end())
        counted_to = gap.end()
        record, position = decoder.raw_decode(text, gap.end())
        yield line, record


def _detect_token_ends(records: list[Any], source: str, report: Report) -> str:
    lengths: list[int] = []
    ends_past_last_token = has_inclusive_fields = False
    for record in records:
        if isinstance(record, BpmError) or "token_ends" in record or not has_token_offsets(record):
            continue
        try:
            mentions = [as_bounds(item) for chain in chains_of(record)[1] for item in chain]
            sentences = sentences_of(record)
        except BpmError:
            continue  # Reported when the record is read.
        n_tokens = None if sentences is None else sum(map(len, sentences))
        lengths += [end - start for start, end in mentions]
        ends_past_last_token |= any(end == n_tokens for _, end in mentions)
        has_inclusive_fields |= any(name in record for name in _INCLUSIVE_TOOLS_FIELDS)
    # One empty mention among many is a slip in an exclusive file, not a sign of the other kind.
    if not lengths or lengths.count(0) > len(lengths) / _ENOUGH_MENTIONS:
        return INCLUSIVE
    if (
        len(lengths) >= _ENOUGH_MENTIONS
        and lengths.count(1) > len(lengths) / 5
        and 0 not in lengths
    ):
        return EXCLUSIVE
    is_inclusive = not ends_past_last_token and (
        has_inclusive_fields or 0 in lengths or 1 not in lengths
    )
    guess, other = (INCLUSIVE, EXCLUSIVE) if is_inclusive else (EXCLUSIVE, INCLUSIVE)
    report.notes.append(
        f"{source} does not show whether a mention's end is its last token or the one after. "
        f"Read it as {guess}; if that is wrong, pass --token-ends {other}."
    )
    return guess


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


def unlabelled_fields(document: Document) -> Fields:
    """Return the fields of a record with character offsets, all but the chains and plurals."""
    record: Fields = {"id": document.id, "text": document.text}
    if document.turns:
        record["turns"] = [turn._asdict() for turn in document.turns]
    if document.tokens is not None:
        record["token_offsets"] = [list(token) for token in document.tokens]
    if document.sentence_starts:
        record["sentence_starts"] = document.sentence_starts
    return record | _marks(document)


def plural_fields(plurals: list[Plural], text: str) -> Fields:
    """Return the field that holds the split antecedents, or no field if there are none."""
    items = []
    for start, end, members, confidence, threshold in plurals:
        item = _mention(Mention(start, end), text)
        item["members"] = [_mention(Mention(*member), text) for member in members]
        figures = {"confidence": confidence, "threshold": threshold}
        items.append(item | {name: x for name, x in figures.items() if x is not None})
    return {"plurals": items} if items else {}


def json_line(record: Fields) -> str:
    line = json.dumps(record | {"bpm_version": RECORD_VERSION}, ensure_ascii=False)
    # JSON allows some control characters in a string, but terminals and line readers obey them.
    return CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _mention(mention: Mention, text: str) -> dict[str, Any]:
    start, end, label = mention
    item = {"start": start, "end": end, "text": text[start:end]}
    return item | {"label": label} if label else item


def _marks(document: Document) -> Fields:
    marks = {"part": document.part, "conll_title": document.title, "partial": document.partial}
    return {name: value for name, value in marks.items() if value}
