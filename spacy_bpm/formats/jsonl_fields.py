"""Read the values, words and turns of a JSON record, with errors that say what was expected."""

import re
from collections.abc import Sequence
from typing import Any

from ..errors import BpmError
from .document import NO_WORD, Document, TokenMention, from_words

RECORD_VERSION = 1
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


def is_whole(number: Any) -> bool:
    # Data frames and spreadsheets write whole numbers as 4.0 or "4".
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 20
    return type(number) is int or (isinstance(number, float) and number.is_integer())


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
