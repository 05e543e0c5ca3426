"""Read one JSON record, with character offsets or with token offsets."""

import re
from typing import Any

from ..errors import BpmError
from .document import Document, Mention, Plural, Turn, is_number, trimmed
from .json_values import (
    RECORD_VERSION,
    Record,
    as_bounds,
    as_list,
    as_speaker,
    as_string,
    is_whole,
    label_of,
    shown,
)
from .jsonl_dialects import chains_of
from .jsonl_tokens import INCLUSIVE, read_tokens, word_field

ID_FIELDS = ("id", "doc_key", "doc_id", "document_id")
# e2e-coref appends the part to the id without leading zeros, so "wsj_0001" has no part.
_KEY_WITH_PART = re.compile(r"(.+)_(0|[1-9][0-9]{0,2})", re.DOTALL)


def read_record(record: Record, default_id: str, token_ends: str = INCLUSIVE) -> Document:
    """Return the Document of a record that `in_plain_layout` has passed."""
    _, chains = chains_of(record)
    version = record.get("bpm_version", RECORD_VERSION)
    if is_whole(version) and int(version) > RECORD_VERSION:
        raise BpmError(f"a newer spacy-bpm wrote this (version {version}). Upgrade spacy-bpm.")
    id, part = id_and_part(record, default_id)
    if has_token_offsets(record):
        document = read_tokens(record, id, chains, record.get("token_ends", token_ends))
    else:
        document = _from_characters(record, id, chains)
    document.part = part
    if record.get("conll_title") is not None:
        document.title = as_string(record["conll_title"], '"conll_title"')
    if has_plurals(record):
        document.plurals = [_plural(item, document.text) for item in record["plurals"]]
    document.partial = record.get("partial") or False
    if not isinstance(document.partial, bool):
        raise BpmError(f'"partial" is {shown(document.partial)}. It must be true or false.')
    return document


def id_and_part(record: Record, default_id: str) -> tuple[str, str | None]:
    name = next((name for name in ID_FIELDS if record.get(name) not in (None, "")), None)
    id = as_string(str(record[name]) if name else default_id, "id")
    given: Any = record.get("part", record.get("part_id"))
    if isinstance(given, list):  # wl-coref repeats the part for each word.
        given = next(iter(given), None)
    # A string is kept as written. A number is spelled as in the titles of CoNLL-2012.
    part = f"{int(given):03}" if is_whole(given) and not isinstance(given, str) else str(given)
    key = _KEY_WITH_PART.fullmatch(id) if name == "doc_key" else None
    if not is_number(part):
        has_part = key and "bpm_version" not in record
        return (key[1], key[2].zfill(3)) if key and has_part else (id, None)
    # Release 0.1.0 appended every part but 0.
    if key and int(key[2]) == int(part) and (int(part) or "bpm_version" not in record):
        id = key[1]
    return id, part


def has_token_offsets(record: Record) -> bool:
    if "text" not in record:
        return "chains" not in record or word_field(record) is not None
    return "chains" not in record and word_field(record) is not None


def _from_characters(record: Record, id: str, chains: list[list[Any]]) -> Document:
    text = as_string(record.get("text"), '"text"')
    document = Document(id, text, [[_mention(item, text) for item in chain] for chain in chains])
    # Beside a list of words, "speakers" has an entry for each of them, and no offsets.
    speakers = None if word_field(record) and "token_offsets" in record else record.get("speakers")
    document.turns = _turns(record.get("turns") or speakers, text)
    if record.get("token_offsets") is not None:
        document.tokens = []
        for item in as_list(record["token_offsets"], '"token_offsets"'):
            start, end = trimmed(text, *_within(item, text))
            last_end = document.tokens[-1][1] if document.tokens else 0
            if start < last_end or text[last_end:start].strip():
                raise BpmError(f"the token {shown(item)} does not follow the one before it.")
            if start < end:
                document.tokens.append((start, end))
        if text[document.tokens[-1][1] if document.tokens else 0 :].strip():
            raise BpmError('"token_offsets" stop before the text does. Add the rest, or none.')
    starts = as_list(record.get("sentence_starts", []), '"sentence_starts"')
    document.sentence_starts = [_within([start, start], text)[0] for start in starts]
    return document


def _mention(item: Any, text: str) -> Mention:
    start, end = _within(item, text)
    if isinstance(item, dict) and item.get("text") not in (None, text[start:end]):
        raise BpmError(
            f"characters {start} to {end} are {shown(text[start:end])}, not "
            f"{shown(item['text'])}. Count Unicode characters from 0, with the end exclusive."
        )
    return Mention(start, end, label_of(item))


def has_plurals(record: Record) -> bool:
    """Say whether "plurals" holds split antecedents, and is not a field of the user's own."""
    items = record.get("plurals")
    return isinstance(items, list) and all(isinstance(i, dict) and "members" in i for i in items)


def _plural(item: Record, text: str) -> Plural:
    members = [_mention(m, text)[:2] for m in as_list(item["members"], '"members"')]
    figures = [item.get("confidence"), item.get("threshold")]
    if not all(x is None or (type(x) in (int, float) and 0 <= x <= 1) for x in figures):
        raise BpmError("a plural's confidence and threshold must lie between 0 and 1.")
    return Plural(*_mention(item, text)[:2], members, *figures)


def _turns(items: Any, text: str) -> list[Turn]:
    turns, end = [], 0
    # `annotate` passes on the fields of its input, where "turns" may mean something else.
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and ("speaker" in item or "label" in item):
            name = item.get("speaker", item.get("label"))
        elif isinstance(item, list) and len(item) == 3:
            name = item[2]
        else:
            continue
        # A turn's own text wins over its start and end, which may be seconds.
        if isinstance(item, dict) and not _has_offsets(item, text):
            said = as_string(item.get("text"), 'a turn\'s "text"').strip()
            start = text.find(said, end)
            if start < 0:
                raise BpmError(f'the turn {shown(said)} is not in "text". Give its start and end.')
            end = start + len(said)
        else:
            start, end = _within(item, text)
        if speaker := as_speaker(name):
            turns.append(Turn(start, end, speaker))
    return turns


def _has_offsets(turn: Record, text: str) -> bool:
    """Say whether a turn has a start and an end that its own text does not contradict."""
    start, end, said = turn.get("start"), turn.get("end"), turn.get("text")
    if not isinstance(said, str) or said.strip() not in text:
        return start is not None
    if start is None or end is None or not (is_whole(start) and is_whole(end)):
        return False
    return text[int(start) : int(end)].strip() == said.strip()


def _within(item: Any, text: str) -> tuple[int, int]:
    start, end = as_bounds(item)
    if not 0 <= start <= end <= len(text):
        raise BpmError(
            f"the offsets {shown([start, end])} are reversed or outside the text of {len(text):,} "
            "characters. Count from 0, with the end exclusive."
        )
    return start, end
