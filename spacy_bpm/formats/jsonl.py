"""Read and write JSON Lines: cut a file into records, and put a document on a line."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from ..documents.long_text import Passage
from ..errors import BpmError
from ..util.text import CONTROL_CHARACTER, binary_error, one_line
from .brackets import token_chains
from .document import HINTS_KEY, READING_KEY, Details, Document, Mention, Plural, TokenIndex
from .jsonl_records import (
    CHAIN_FIELDS,
    EXCLUSIVE,
    ID_FIELDS,
    INCLUSIVE,
    RECORD_VERSION,
    Fields,
    as_bounds,
    chains_of,
    doc_key,
    has_own_tokens,
    has_token_offsets,
    in_plain_layout,
    read_record,
    sentences_of,
    shown,
    text_of,
    turns_of,
)
from .other_fields import (
    CHARACTER_KEYS,
    TOKEN_KEYS,
    keep_details,
    keep_other_fields,
    label_keys,
    layout_keys,
    turn_fields,
    with_other_fields,
)
from .parsing import Writing, with_tokens
from .records import OBJECT_START, Line, OpenSource, Record, naming
from .report import Report, error_at

# Real data with this many mentions has one of a single word, which shows how ends are counted.
_ENOUGH_MENTIONS = 50
_INCLUSIVE_TOOLS_FIELDS = ("doc_key", "sentences", "document")
# An array of objects, or an object over several lines.
_NOT_LINES = re.compile(r'\s*(\[\s*\{\s*|\{[ \t]*[\r\n]\s*)"')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_ID_IN_LINE = re.compile(rf'\s*{{\s*"(?:{"|".join(ID_FIELDS)})"\s*:\s*"([^"]+)"')


class _Value(NamedTuple):
    """The object that begins on a line, or the error that stands in its place."""

    line: Line
    fields: Fields | BpmError


def looks_like_json(start: str) -> bool:
    is_object = [bool(OBJECT_START.match(line)) for line in start.split("\n") if line.strip()]
    is_most = any(is_object) and (is_object[0] or 2 * sum(is_object) >= len(is_object))
    return is_most or bool(_NOT_LINES.match(start))


def read_jsonl(source: OpenSource) -> Iterator[Record | None]:
    if "\0" in source.start and not looks_like_json(source.start):
        raise binary_error(source.name)  # One message for a binary file, not one a line.
    if source.labelled:
        yield from _labelled_records(source)
    elif _NOT_LINES.match(source.start):
        yield from (_unlabelled_record(source, value) for value in _all_values(source))
    else:
        for line in source.arriving_lines():
            if not isinstance(line, Line):
                yield line
            elif value := _value_on(line):
                yield _unlabelled_record(source, value)


def _unlabelled_record(source: OpenSource, value: _Value) -> Record:
    line, fields = value
    record = Record(f"{source.name}, line {line.number}", len(line.raw) + 1, line=line.number)
    if isinstance(fields, BpmError):
        return record.refused(fields)
    try:
        if has_own_tokens(fields) or fields.get(READING_KEY):
            plain = in_plain_layout(fields, labelled=False)
            document = read_record(plain, f"{source.stem}_{line.number}")
            read = layout_keys(fields, document, in_tokens=has_token_offsets(plain))
            keep_other_fields(document, fields, read | label_keys(fields))
            return record._replace(document=document, fields=fields)
        text = text_of(fields)
        turns = [turn._replace(speaker=one_line(turn.speaker)) for turn in turns_of(fields, text)]
        return record._replace(passage=Passage(text, turns, fields.get(HINTS_KEY)), fields=fields)
    except (ValueError, RecursionError) as error:
        return record.refused(error)


def _labelled_records(source: OpenSource) -> Iterator[Record]:
    """Read the whole file first, since all its mentions tell how it counts their ends."""
    options = source.options

    def plain(fields: Fields | BpmError) -> Fields | BpmError:
        if isinstance(fields, BpmError):
            return fields
        try:
            return in_plain_layout(
                fields, token_ends=options.token_ends, predicted=options.predicted
            )
        except BpmError as error:
            return error

    values = _all_values(source)
    records = [plain(fields) for _, fields in values]
    ends = _detect_token_ends(records, source.name, source.report)
    return source.records(
        [partial(_read_document, source, i, v, records[i], ends) for i, v in enumerate(values)]
    )


def _read_document(
    source: OpenSource,
    index: int,
    value: _Value,
    plain: Fields | BpmError,
    token_ends: str,
    report: Report,
) -> Document:
    # A line that is cut off cannot be parsed, but its id usually comes first.
    id = _ID_IN_LINE.match(value.line.text)
    with naming(id[1] if id else None):
        try:
            if isinstance(plain, BpmError):
                raise plain
            document = read_record(plain, source.default_id(index), token_ends)
        except BpmError as error:
            raise error_at(source.name, value.line.number, str(error)) from None
    record, in_tokens = value.fields, has_token_offsets(plain)
    assert isinstance(record, dict)
    name, _ = chains_of(record, predicted=source.options.predicted)
    labels = {name} | (label_keys(record) & {"plurals"})
    keep_other_fields(document, record, layout_keys(record, document, in_tokens=in_tokens) | labels)
    keep_details(document, record, name, in_tokens=in_tokens)
    return document


def _value_on(line: Line) -> _Value | None:
    """Return the value of a line, or None for an empty line or a comment."""
    if not line.text or line.text.startswith(("#", "//")):
        return None
    try:
        return _Value(line, _as_fields(json.loads(line.text.removesuffix(","))))
    except (ValueError, RecursionError) as error:
        return _Value(line, _as_fields(error))


def _as_fields(parsed: Any) -> Fields | BpmError:
    if isinstance(parsed, dict):
        return parsed
    if isinstance(parsed, json.JSONDecodeError):
        problem = f"not valid JSON at column {parsed.colno} ({parsed.msg})"
    elif isinstance(parsed, Exception):
        problem = "not valid JSON (too large or too deeply nested)"
    else:
        problem = f"{shown(parsed)} is not a JSON object"
    return BpmError(f"{problem}. Write one object a line.")


def _all_values(source: OpenSource) -> list[_Value]:
    """Return the values of a whole file, which may be an array or have indented objects."""
    lines = source.lines
    values = list(filter(None, map(_value_on, lines)))
    if all(isinstance(fields, dict) for _, fields in values):
        return values
    try:
        found = _indented_records("\n".join(line.text for line in lines))
        return [_Value(lines[number - 1], _as_fields(parsed)) for number, parsed in found]
    except json.JSONDecodeError as error:
        is_indented = values[0].line.text in ("{", "[")
        return [_Value(lines[error.lineno - 1], _as_fields(error))] if is_indented else values
    except (ValueError, RecursionError):
        return values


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


def write_jsonl(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    return (encode(to_character_jsonl(document, writing.report)) for document in documents)


def write_token_jsonl(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    tokenized = with_tokens(documents, writing.base)
    return (encode(to_token_jsonl(document, writing.report)) for document in tokenized)


def to_character_jsonl(document: Document, report: Report) -> str:
    text, details = document.text, document.details
    chains = []
    for number, chain in enumerate(document.chains, 1):
        own = next(filter(None, (details.get(("chain", m[:2])) for m in chain)), {})
        mentions = [_mention(m, text) | details.get(("mention", m[:2]), {}) for m in chain]
        chains.append({"id": number, **own, "mentions": mentions})
    record = {"id": document.id, "text": text, "chains": chains}
    record |= plural_fields(document.plurals, text, details) | unlabelled_fields(document)
    return json_line(with_other_fields(record, document, CHARACTER_KEYS, report))


def to_token_jsonl(document: Document, report: Report) -> str:
    """Return a line in the layout of e2e-coref, which most other coreference tools read."""
    index = TokenIndex(document.tokens or ())
    words, speakers = document.words, index.speakers(document.turns)
    sentences = index.sentences(document.sentence_starts)
    record = {
        "doc_key": doc_key(document),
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
    record |= plural_fields(document.plurals, document.text, document.details) | _marks(document)
    if any(mention.label for chain in document.chains for mention in chain):
        report.leave("entity types", document.name)
    return json_line(with_other_fields(record, document, (*TOKEN_KEYS, *CHAIN_FIELDS), report))


def unlabelled_fields(document: Document) -> Fields:
    """Return the fields of a record with character offsets, but for labels and the user's."""
    record: Fields = {"id": document.id, "text": document.text} | turn_fields(document)
    if document.tokens is not None:
        record["token_offsets"] = [list(token) for token in document.tokens]
    if document.sentence_starts:
        record["sentence_starts"] = document.sentence_starts
    return record | _marks(document)


def plural_fields(plurals: list[Plural], text: str, details: Details) -> Fields:
    """Return the field that holds the split antecedents, or no field if there are none."""
    items = []
    for start, end, members, confidence, threshold in plurals:
        item = _mention(Mention(start, end), text) | details.get(("plural", (start, end)), {})
        item["members"] = [
            _mention(Mention(*member), text) | details.get(("member", (start, end, *member)), {})
            for member in members
        ]
        figures = {"confidence": confidence, "threshold": threshold}
        items.append(item | {name: x for name, x in figures.items() if x is not None})
    return {"plurals": items} if items else {}


def json_line(record: Fields) -> str:
    return json_text(record | {"bpm_version": RECORD_VERSION}) + "\n"


def json_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    # JSON allows some control characters in a string, but terminals and line readers obey them.
    return CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def encode(text: str) -> bytes:
    # A file name or a kept field may hold half a surrogate pair; JSON reads this escape back.
    return text.encode("utf-8", "backslashreplace")


def _mention(mention: Mention, text: str) -> dict[str, Any]:
    start, end, label = mention
    item = {"start": start, "end": end, "text": text[start:end]}
    return item | {"label": label} if label else item


def _marks(document: Document) -> Fields:
    marks = {"part": document.part, "conll_title": document.title, "partial": document.partial}
    return {name: value for name, value in marks.items() if value}
