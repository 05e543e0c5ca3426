"""Read one JSON record, with character offsets or with token offsets."""

import re
from collections.abc import Sequence
from typing import Any

from ..errors import BpmError
from .document import NO_WORD, Document, Mention, TokenMention, Turn, from_words, trimmed

INCLUSIVE = "inclusive"
TOKEN_ENDS = (INCLUSIVE, "exclusive")
RECORD_VERSION = 1

_ID_FIELDS = ("id", "doc_key", "doc_id", "document_id")
_CHAIN_FIELDS = ("chains", "clusters", "predicted_clusters")
_WORD_FIELDS = ("sentences", "tokens", "words", "cased_words", "document")
# Without words nothing else bounds an offset, and each token takes memory.
_MAX_UNKNOWN_TOKENS = 5_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")

Record = dict[str, Any]


def read_record(record: Any, default_id: str, token_ends: str) -> Document:
    chains = _chains(record)
    version = record.get("bpm_version", RECORD_VERSION)
    if _is_whole(version) and int(version) > RECORD_VERSION:
        raise BpmError(f"a newer spacy-bpm wrote this (version {version}). Upgrade spacy-bpm.")
    id = _string(
        str(next((record[f] for f in _ID_FIELDS if record.get(f) not in (None, "")), default_id)),
        "id",
    )
    if _has_token_offsets(record):
        document = _from_tokens(record, id, chains, record.get("token_ends", token_ends))
    else:
        document = _from_characters(record, id, chains)
    part = str(record.get("part", record.get("part_id")))
    document.part = part if part.isdecimal() else None
    if document.part and "doc_key" in record:
        document.id = document.id.removesuffix(document.name.removeprefix(document.id))
    document.partial = record.get("partial") or False
    if not isinstance(document.partial, bool):
        raise BpmError(f'"partial" is {_shown(document.partial)}. It must be true or false.')
    return document


def token_mentions(record: Any) -> tuple[list[tuple[int, int]], int | None]:
    """A record's token offsets as written, and how many tokens it has, if it says."""
    chains = _chains(record)
    if not _has_token_offsets(record):
        return [], None
    sentences = _sentences(record)
    mentions = [_bounds(mention) for chain in chains for mention in chain]
    return mentions, None if sentences is None else sum(map(len, sentences))


def _chains(record: Any) -> list[list[Any]]:
    if not isinstance(record, dict):
        raise BpmError(f"{_shown(record)} is not a JSON object. Write one object a line.")
    name = next((name for name in _CHAIN_FIELDS if name in record), None)
    if name is None:
        raise BpmError('the record has no "chains" or "clusters". Use [] for a text with none.')
    return [
        _list(chain.get("mentions") if isinstance(chain, dict) else chain, "a chain's mentions")
        for chain in _list(record[name], f'"{name}"')
    ]


def _has_token_offsets(record: Record) -> bool:
    if "text" not in record:
        return "chains" not in record or _word_field(record) is not None
    return "chains" not in record and _word_field(record) is not None


def _word_field(record: Record) -> str | None:
    return next((name for name in _WORD_FIELDS if isinstance(record.get(name), list)), None)


def _from_characters(record: Record, id: str, chains: list[list[Any]]) -> Document:
    text = _string(record.get("text"), '"text"')
    document = Document(id, text, [[_mention(item, text) for item in chain] for chain in chains])
    document.turns = _turns(record.get("turns") or record.get("speakers"), text)
    if record.get("token_offsets") is not None:
        document.tokens = []
        for item in _list(record["token_offsets"], '"token_offsets"'):
            start, end = trimmed(text, *_within(item, text))
            last_end = document.tokens[-1][1] if document.tokens else 0
            if start < last_end or text[last_end:start].strip():
                raise BpmError(f"the token {_shown(item)} does not follow the one before it.")
            if start < end:
                document.tokens.append((start, end))
        if text[document.tokens[-1][1] if document.tokens else 0 :].strip():
            raise BpmError('"token_offsets" stop before the text does. Add the rest, or none.')
    starts = _list(record.get("sentence_starts", []), '"sentence_starts"')
    document.sentence_starts = [_within([start, start], text)[0] for start in starts]
    return document


def _mention(item: Any, text: str) -> Mention:
    start, end = _within(item, text)
    if isinstance(item, dict) and item.get("text") not in (None, text[start:end]):
        raise BpmError(
            f"characters {start} to {end} are {_shown(text[start:end])}, not "
            f"{_shown(item['text'])}. Count Unicode characters from 0, with the end exclusive."
        )
    return Mention(start, end, _label(item))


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
        if isinstance(item, dict) and "start" not in item:
            said = _string(item.get("text"), 'a turn\'s "text"').strip()
            start = text.find(said, end)
            if start < 0:
                raise BpmError(f'the turn {_shown(said)} is not in "text". Give its start and end.')
            end = start + len(said)
        else:
            start, end = _within(item, text)
        if speaker := _speaker(name):
            turns.append(Turn(start, end, speaker))
    return turns


def _from_tokens(record: Record, id: str, chains: list[list[Any]], token_ends: Any) -> Document:
    if token_ends not in TOKEN_ENDS:
        raise BpmError(f'"token_ends" is {_shown(token_ends)}. Use "inclusive" or "exclusive".')
    sentences = _sentences(record)
    words = [word for sentence in sentences or () for word in sentence]
    n_tokens = _MAX_UNKNOWN_TOKENS if sentences is None else len(words)
    mentions: list[list[TokenMention]] = [[] for _ in chains]
    for chain, kept in zip(chains, mentions, strict=True):
        for item in chain:
            start, end = _bounds(item)
            end += token_ends == INCLUSIVE
            if not 0 <= start < end <= n_tokens:
                raise BpmError(
                    f"the mention {_shown(item)} is empty or outside the text of {n_tokens:,} "
                    f"tokens, with {token_ends} ends. Correct it, or set --token-ends."
                )
            kept.append(TokenMention(start, end, _label(item)))
    if sentences is None:
        words = [NO_WORD] * max((m.end for chain in mentions for m in chain), default=1)
    starts, position = [], 0
    for sentence in filter(None, sentences or [words]):
        starts.append(position)
        position += len(sentence)
    bare = [word.strip() for word in words]
    document = from_words(
        id,
        bare,
        mentions,
        gaps=_gaps(record.get("text"), bare),
        speakers=[] if sentences is None else _token_speakers(record, sentences),
        sentence_starts=starts,
    )
    # Whitespace tokens, as spaCy makes, count in the offsets but are not kept.
    document.tokens = [(start, end) for start, end in document.tokens or () if start < end]
    return document


def _sentences(record: Record) -> list[list[str]] | None:
    name = _word_field(record)
    if name is None:
        return None
    items = record[name]
    is_nested = all(isinstance(item, list) for item in items)
    if name == "sentences" and not is_nested:
        raise BpmError('"sentences" must hold a list of words for each sentence.')
    sentences = items if is_nested else [items]
    return [[_string(word, f'a word in "{name}"') for word in words] for words in sentences]


def _gaps(text: Any, words: list[str]) -> list[str] | None:
    """The whitespace around the words, if they spell `text`."""
    if not isinstance(text, str):
        return None
    gaps, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0:
            return None
        gaps.append(text[end:start])
        end = start + len(word)
    gaps.append(text[end:])
    return None if "".join(gaps).strip() else gaps


def _token_speakers(record: Record, sentences: list[list[str]]) -> list[str | None]:
    items = record.get("speakers", record.get("speaker"))
    if not items:
        return []
    n_tokens = sum(map(len, sentences))
    if not isinstance(items, list):
        items = [items] * n_tokens
    elif all(isinstance(item, list) for item in items):
        items = [speaker for sentence in items for speaker in sentence]
    elif len(items) == len(sentences):
        items = [speaker for speaker, words in zip(items, sentences, strict=True) for _ in words]
    if len(items) != n_tokens:
        raise BpmError(
            f'"speakers" has {len(items)} entries for {n_tokens} tokens. '
            "Give one for each token or for each sentence."
        )
    return [_speaker(item) for item in items]


def _speaker(value: Any) -> str | None:
    name = "" if value is None else _string(str(value), "a speaker").strip()
    return None if name in ("", "-", "_") else name


def _bounds(item: Any) -> tuple[int, int]:
    pair: Sequence[Any] = ()
    if isinstance(item, dict):
        pair = item.get("start"), item.get("end")
    elif isinstance(item, list) and (
        len(item) == 2 or (len(item) == 3 and isinstance(item[2], str))
    ):
        pair = item[:2]
    if not pair or not all(_is_whole(number) for number in pair):
        raise BpmError(
            f"{_shown(item)} is not a pair of whole-number offsets. "
            'Write [0, 4] or {"start": 0, "end": 4}.'
        )
    return int(pair[0]), int(pair[1])


def _is_whole(number: Any) -> bool:
    # Data frames and spreadsheets write whole numbers as 4.0 or "4".
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 20
    return type(number) is int or (isinstance(number, float) and number.is_integer())


def _within(item: Any, text: str) -> tuple[int, int]:
    start, end = _bounds(item)
    if not 0 <= start <= end <= len(text):
        raise BpmError(
            f"the offsets [{start}, {end}] are reversed or outside the text of {len(text):,} "
            "characters. Count from 0, with the end exclusive."
        )
    return start, end


def _label(item: Any) -> str:
    label = item.get("label") if isinstance(item, dict) else "".join(item[2:])
    return _string(label or "", "a label")


def _list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise BpmError(f"{what} must be a list, not {_shown(value)}.")
    return value


def _string(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise BpmError(f"{what} must be a string, not {_shown(value)}.")
    if _SURROGATE.search(value):
        raise BpmError(f"{what} holds half of a surrogate pair. Remove the broken character.")
    return value


def _shown(value: Any) -> str:
    text = "missing or null" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
