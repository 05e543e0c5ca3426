"""Read the values, words and turns of a JSON record, with errors that say what was expected."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ..documents.tidy import PARAGRAPH_BREAK
from ..errors import BpmError
from ..hints.turns import Turn
from .document import NO_WORD, Document, TokenMention, from_words

RECORD_VERSION = 1
_TURN_EXAMPLE = '{"speaker": "Ana", "text": "Hello."}'
_SURROGATE = re.compile("[\ud800-\udfff]")

Fields = dict[str, Any]

INCLUSIVE, EXCLUSIVE = TOKEN_ENDS = ("inclusive", "exclusive")

_WORD_FIELDS = ("sentences", "tokens", "words", "cased_words", "document")
# Without words nothing else bounds an offset, and each token takes memory.
_MAX_UNKNOWN_TOKENS, _MAX_UNKNOWN_TOKENS_A_MENTION = 100_000, 100


def as_bounds(item: Any) -> tuple[int, int]:
    """Return the offsets of a mention given as `[start, end]` or as an object."""
    pair: Sequence[Any] = ()
    if isinstance(item, dict):
        pair = item.get("start"), item.get("end")
    elif isinstance(item, list) and (
        len(item) == 2 or (len(item) == 3 and isinstance(item[2], str))
    ):
        pair = item[:2]
    if not pair or not all(is_whole(number) for number in pair):
        raise BpmError(
            f"{shown(item)} is not a pair of whole-number offsets. "
            'Write [0, 4] or {"start": 0, "end": 4}.'
        )
    return int(pair[0]), int(pair[1])


def bounds_within(item: Any, text: str) -> tuple[int, int]:
    start, end = as_bounds(item)
    if not 0 <= start <= end <= len(text):
        raise BpmError(
            f"the offsets {shown([start, end])} are reversed or outside the text of {len(text):,} "
            "characters. Count from 0, with the end exclusive."
        )
    return start, end


def is_whole(number: Any) -> bool:
    # Data frames and spreadsheets write whole numbers as 4.0 or "4".
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 20
    return type(number) is int or (isinstance(number, float) and number.is_integer())


def whole(value: Any) -> Any:
    """Return 15 for 15.0, as spreadsheets and pandas write it, and anything else as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def label_of(item: Any) -> str:
    label = item.get("label") if isinstance(item, dict) else "".join(item[2:])
    return as_string(label or "", "a label")


def as_speaker(value: Any) -> str | None:
    name = "" if value is None else as_string(str(value), "a speaker").strip()
    return None if name in ("", "-", "_") else name


def as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise BpmError(f"{what} must be a list, not {shown(value)}.")
    return value


def as_string(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise BpmError(f"{what} must be a string, not {shown(value)}.")
    if _SURROGATE.search(value):
        raise BpmError(f"{what} holds half of a surrogate pair. Remove the broken character.")
    return value


def shown(value: Any) -> str:
    text = "missing or null" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def word_field(record: Fields) -> str | None:
    return next((name for name in _WORD_FIELDS if isinstance(record.get(name), list)), None)


def read_tokens(record: Fields, id: str, chains: list[list[Any]], token_ends: Any) -> Document:
    """Return the Document of a record, given its chains as they are written."""
    if token_ends not in TOKEN_ENDS:
        raise BpmError(f'"token_ends" is {shown(token_ends)}. Use "inclusive" or "exclusive".')
    sentences = sentences_of(record)
    words = [word for sentence in sentences or () for word in sentence]
    if sentences is None:
        n_mentions = sum(map(len, chains))
        limit = max(_MAX_UNKNOWN_TOKENS, _MAX_UNKNOWN_TOKENS_A_MENTION * n_mentions)
        size = f"that a record without words may have, {limit:,} tokens"
    else:
        limit, size = len(words), f"of {len(words):,} tokens"
    mentions: list[list[TokenMention]] = [[] for _ in chains]
    for chain, kept in zip(chains, mentions, strict=True):
        for item in chain:
            start, end = as_bounds(item)
            end += token_ends == INCLUSIVE
            if not 0 <= start < end <= limit:
                cure = "add the words" if sentences is None else "set --token-ends"
                raise BpmError(
                    f"the mention {shown(item)} is empty or outside the text {size}, with "
                    f"{token_ends} ends. Correct it, or {cure}."
                )
            kept.append(TokenMention(start, end, label_of(item)))
    if sentences is None:
        words = [NO_WORD] * max((m.end for chain in mentions for m in chain), default=1)
    bare = [word.strip() for word in words]
    document = from_words(
        id,
        bare,
        mentions,
        gaps=_gaps(record.get("text"), bare),
        speakers=[] if sentences is None else token_speakers(record, sentences),
        sentence_starts=_sentence_starts(record, sentences or [words]),
    )
    # Whitespace tokens, as spaCy makes, count in the offsets but are not kept.
    document.tokens = [(start, end) for start, end in document.tokens or () if start < end]
    return document


def sentences_of(record: Fields) -> list[list[str]] | None:
    """Return the record's words by sentence, or None if it has no words."""
    name = word_field(record)
    if name is None:
        return None
    items = record[name]
    is_nested = all(isinstance(item, list) for item in items)
    if name == "sentences" and not is_nested:
        raise BpmError('"sentences" must hold a list of words for each sentence.')
    sentences = items if is_nested else [items]
    return [[as_string(word, f'a word in "{name}"') for word in words] for words in sentences]


def token_speakers(record: Fields, sentences: list[list[str]]) -> list[str | None]:
    """Return the speaker of each token, or an empty list if the record names none."""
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
    return [as_speaker(item) for item in items]


def _sentence_starts(record: Fields, sentences: list[list[str]]) -> list[int]:
    numbers = record.get("sent_id")  # wl-coref gives each word the number of its sentence.
    if not (isinstance(numbers, list) and len(numbers) == sum(map(len, sentences))):
        numbers = [number for number, sentence in enumerate(sentences) for _ in sentence]
    return [i for i, number in enumerate(numbers) if i == 0 or number != numbers[i - 1]]


def spells_text(record: Fields) -> bool:
    """Say whether the record's words are those of its text."""
    try:
        words = [word.strip() for sentence in sentences_of(record) or () for word in sentence]
    except BpmError:
        return False
    return _gaps(record.get("text"), words) is not None


def _gaps(text: Any, words: list[str]) -> list[str] | None:
    """Return the whitespace around the words, or None if they do not spell `text`."""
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


def is_dialogue(record: Fields) -> bool:
    """Say whether the record's turns stand in for its text."""
    turns = record.get("turns")
    has_turns = isinstance(turns, list) and any(isinstance(t, dict) and "text" in t for t in turns)
    return has_turns and record.get("text") is None


def text_of(record: Fields) -> str:
    """Return the record's text. That of a dialogue is its turns, a paragraph each."""
    turns = record.get("turns")
    if record.get("text") is None and turns is not None:
        if not isinstance(turns, list):
            raise BpmError(f'"turns" must be a list of objects such as {_TURN_EXAMPLE}.')
        has_speakers = any(map(_is_turn, turns))
        for number, turn in enumerate(turns, 1):
            if not (has_speakers and isinstance(turn, dict) and isinstance(turn.get("text"), str)):
                raise BpmError(f"Turn {number} needs a speaker and a text, as in {_TURN_EXAMPLE}.")
        return as_string(PARAGRAPH_BREAK.join(turn["text"] for turn in turns), "a turn")
    if "text" not in record:
        found = ", ".join(json.dumps(key) for key in record) or "none"
        raise BpmError(
            f'The record needs a string in "text" or a list in "turns". Fields: {found}.'
        )
    return as_string(record["text"], '"text"')


def turns_of(record: Fields, text: str) -> list[Turn]:
    """Return the turns in "turns" or else "speakers", in order. Either may mean something else."""
    for name in ("turns", "speakers"):
        items = record.get(name)
        if not isinstance(items, list):
            continue
        # Beside a list of words, "speakers" has a list for each sentence, which is no turn.
        if name == "turns" or not word_field(record):
            items = [_as_object(item) for item in items]
        if any(map(_is_turn, items)):
            turns: list[Turn] = []
            for number, item in enumerate(items, 1):
                turn = item if isinstance(item, dict) else {}
                bounds = _turn_bounds(turn, number, text, turns[-1].end if turns else 0)
                speaker = whole(turn.get("speaker", turn.get("label")))
                known = as_speaker(speaker) if isinstance(speaker, str | int) else None
                turns.append(Turn(*bounds, known or ""))
            return sorted(turns, key=lambda turn: turn[:2])
    return []


def _as_object(item: Any) -> Any:
    """Spell out a turn that is given as `[start, end, speaker]`."""
    is_triple = isinstance(item, list) and len(item) == 3 and all(map(is_whole, item[:2]))
    return dict(zip(Turn._fields, item, strict=True)) if is_triple else item


def _is_turn(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    return ("speaker" in item or "label" in item) and ("text" in item or "start" in item)


def _turn_bounds(turn: Fields, number: int, text: str, earliest: int) -> tuple[int, int]:
    """Find a turn in `text`. Its own words win over `start` and `end`, which may be seconds."""
    has_offsets, said = is_whole(turn.get("start")) and is_whole(turn.get("end")), turn.get("text")
    if not isinstance(said, str):
        if not has_offsets:
            raise BpmError(
                f'Turn {number} needs its words in "text", or "start" and "end" as whole numbers '
                "of characters, not as seconds."
            )
        return bounds_within(turn, text)
    if has_offsets:
        start, end = as_bounds(turn)
        if earliest <= start <= end <= len(text) and text[start:end].split() == said.split():
            return start, end
    found = re.compile(r"\s+".join(map(re.escape, said.split()))).search(text, earliest)
    if found is None:
        raise BpmError(
            f'"text" does not hold the turns in their order: turn {number} is {shown(said)}. '
            "Keep one of the two."
        )
    return found.span()
