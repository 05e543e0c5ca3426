"""Make a Document of one JSON record, in our layouts or in those of other coreference systems."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ..documents.tidy import PARAGRAPH_BREAK
from ..errors import BpmError
from ..hints.turns import Turn
from .document import (
    NO_WORD,
    Document,
    Mention,
    Plural,
    TokenMention,
    from_words,
    is_number,
    trimmed,
)

RECORD_VERSION = 1
_TURN_EXAMPLE = '{"speaker": "Ana", "text": "Hello."}'
_SURROGATE = re.compile("[\ud800-\udfff]")

Fields = dict[str, Any]

INCLUSIVE, EXCLUSIVE = TOKEN_ENDS = ("inclusive", "exclusive")

_WORD_FIELDS = ("sentences", "tokens", "words", "cased_words", "document")
# Without words nothing else bounds an offset, and each token takes memory.
_MAX_UNKNOWN_TOKENS, _MAX_UNKNOWN_TOKENS_A_MENTION = 100_000, 100

ID_FIELDS = ("id", "doc_key", "doc_id", "document_id")
# e2e-coref appends the part to the id without leading zeros, so "wsj_0001" has no part.
_KEY_WITH_PART = re.compile(r"(.+)_(0|[1-9][0-9]{0,2})", re.DOTALL)

# The fields that hold chains, in order of preference, with the ends that their names imply.
CHAIN_FIELDS = {
    "chains": None,
    "clusters": None,
    "predicted_clusters": None,
    "clusters_token_offsets": INCLUSIVE,  # Maverick
    "span_clusters": EXCLUSIVE,  # wl-coref
    "mention_clusters": EXCLUSIVE,  # PreCo, whose offsets count from the start of a sentence
}
# These systems write their output beside the gold chains of their input.
_PREDICTED_FIELDS = ("chains", "predicted_clusters", "clusters_token_offsets", "span_clusters")
_SPECIAL_PIECES = ("[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>")
_SPEAKER_START, _SPEAKER_END = ("[unused19]", "[SPEAKER_START]"), ("[unused73]", "[SPEAKER_END]")
# Byte BPE writes a byte as its Latin-1 character, and one that does not print as U+0100 and up.
_HIDDEN_BYTES = dict(enumerate([*range(0x21), *range(0x7F, 0xA1), 0xAD], 0x100))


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


def read_record(record: Fields, default_id: str, token_ends: str = INCLUSIVE) -> Document:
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


def id_and_part(record: Fields, default_id: str) -> tuple[str, str | None]:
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


def doc_key(document: Document) -> str:
    """Return the document's id and part as e2e-coref joins them."""
    return document.id if document.part is None else f"{document.id}_{int(document.part)}"


def has_own_tokens(record: Fields) -> bool:
    """Say whether a JSON record is a corpus's. Beside a text, "tokens" may mean anything."""
    if record.get("text") is None:
        return "turns" not in record and word_field(record) is not None
    is_corpus = word_field(record) is not None and ("doc_key" in record or "clusters" in record)
    has_words = is_corpus and spells_text(record)
    offsets = record.get("token_offsets")
    return has_words or (isinstance(offsets, list) and any(isinstance(o, list) for o in offsets))


def has_token_offsets(record: Fields) -> bool:
    if "text" not in record:
        return "chains" not in record or word_field(record) is not None
    return "chains" not in record and word_field(record) is not None


def _from_characters(record: Fields, id: str, chains: list[list[Any]]) -> Document:
    text = as_string(record.get("text"), '"text"')
    document = Document(id, text, [[_mention(item, text) for item in chain] for chain in chains])
    document.turns = turns_of(record, text)
    if record.get("token_offsets") is not None:
        document.tokens = []
        for item in as_list(record["token_offsets"], '"token_offsets"'):
            start, end = trimmed(text, *bounds_within(item, text))
            last_end = document.tokens[-1][1] if document.tokens else 0
            if start < last_end or text[last_end:start].strip():
                raise BpmError(f"the token {shown(item)} does not follow the one before it.")
            if start < end:
                document.tokens.append((start, end))
        if text[document.tokens[-1][1] if document.tokens else 0 :].strip():
            raise BpmError('"token_offsets" stop before the text does. Add the rest, or none.')
    starts = as_list(record.get("sentence_starts", []), '"sentence_starts"')
    document.sentence_starts = [bounds_within([start, start], text)[0] for start in starts]
    return document


def _mention(item: Any, text: str) -> Mention:
    start, end = bounds_within(item, text)
    if isinstance(item, dict) and item.get("text") not in (None, text[start:end]):
        raise BpmError(
            f"characters {start} to {end} are {shown(text[start:end])}, not "
            f"{shown(item['text'])}. Count Unicode characters from 0, with the end exclusive."
        )
    return Mention(start, end, label_of(item))


def has_plurals(record: Fields) -> bool:
    """Say whether "plurals" holds split antecedents, and is not a field of the user's own."""
    items = record.get("plurals")
    return isinstance(items, list) and all(isinstance(i, dict) and "members" in i for i in items)


def _plural(item: Fields, text: str) -> Plural:
    members = [_mention(m, text)[:2] for m in as_list(item["members"], '"members"')]
    figures = [item.get("confidence"), item.get("threshold")]
    if not all(x is None or (type(x) in (int, float) and 0 <= x <= 1) for x in figures):
        raise BpmError("a plural's confidence and threshold must lie between 0 and 1.")
    return Plural(*_mention(item, text)[:2], members, *figures)


def chains_of(record: Fields, *, predicted: bool = False) -> tuple[str, list[list[Any]]]:
    """Return the name of the field with the record's chains, and the mentions of each."""
    names = [*(_PREDICTED_FIELDS if predicted else ()), *CHAIN_FIELDS]
    name = next((name for name in names if name in record), None)
    if name is None:
        raise BpmError('the record has no "chains" or "clusters". Use [] for a text with none.')
    return name, [
        as_list(chain.get("mentions") if isinstance(chain, dict) else chain, "a chain's mentions")
        for chain in as_list(record[name], f'"{name}"')
    ]


def in_plain_layout(
    record: Fields, *, token_ends: str | None = None, predicted: bool = False, labelled: bool = True
) -> Fields:
    """Return the record with whole words, and with one field of chains: `chains` or `clusters`.

    Unless it is `labelled`, its chains are passed over and need not be there. `token_ends`
    overrules the convention of the system that wrote it.
    """
    if labelled:
        name, chains = chains_of(record, predicted=predicted)
    else:
        in_characters = "token_offsets" in record or not has_own_tokens(record)
        name, chains = "chains" if in_characters else "clusters", []
    ignored = (*CHAIN_FIELDS, *(() if labelled else ("plurals",)))
    plain = {key: value for key, value in record.items() if key not in ignored}
    if is_dialogue(plain) and not word_field(plain):
        plain["text"] = text_of(plain)
    if name == "chains" and "text" in plain:
        return plain | {"chains": chains}
    if ends := token_ends or CHAIN_FIELDS[name]:
        plain.setdefault("token_ends", ends)
    if name == "mention_clusters":
        chains = _across_sentences(chains, sentences_of(plain) or [])
    plain["chains" if name == "chains" else "clusters"] = chains
    if "subtoken_map" in plain and name != "chains":
        return _from_pieces(plain)
    if any(sentence[:1] == ["[CLS]"] for sentence in sentences_of(plain) or ()):
        raise BpmError('the record has word pieces. Add the "subtoken_map" that joins them.')
    return plain


def _across_sentences(chains: list[list[Any]], sentences: list[list[str]]) -> list[list[Any]]:
    """Turn PreCo's `[sentence, start, end]` into offsets from the start of the document."""
    starts = list(accumulate(map(len, sentences), initial=0))

    def move(item: Any) -> list[int]:
        if isinstance(item, list) and len(item) == 3 and all(map(is_whole, item)):
            sentence, start, end = map(int, item)
            if 0 <= sentence < len(sentences) and 0 <= start <= end <= len(sentences[sentence]):
                return [starts[sentence] + start, starts[sentence] + end]
        raise BpmError(
            f"the mention {shown(item)} is in none of the {len(sentences):,} sentences. Write "
            "[sentence, start, end], counted from 0."
        )

    return [[move(item) for item in chain] for chain in chains]


def _from_pieces(record: Fields) -> Fields:
    """Join word pieces into words by the `subtoken_map`. Their mentions have inclusive ends."""
    segments = sentences_of(record) or []
    pieces = [piece for segment in segments for piece in segment]
    numbers = _one_a_piece(record, "subtoken_map", len(pieces))
    sentence_numbers = [n for n, segment in enumerate(segments) for _ in segment]
    if "sentence_map" in record:
        sentence_numbers = _one_a_piece(record, "sentence_map", len(pieces))
    speakers = token_speakers(record, segments) or [None] * len(pieces)
    kept = _text_pieces(pieces)
    words: dict[int, list[int]] = {}
    for piece in kept:
        words.setdefault(numbers[piece], []).append(piece)
    position_of = {number: position for position, number in enumerate(words)}

    def move(item: Any) -> list[int]:
        bounds = as_bounds(item)
        if not all(0 <= i < len(pieces) and numbers[i] in position_of for i in bounds):
            raise BpmError(
                f"the mention {shown(item)} is outside the text of {len(pieces):,} word pieces. "
                "Give its first and its last piece."
            )
        return [position_of[numbers[i]] for i in bounds]

    # Some tools keep the words too, which have the case and accents that the pieces may lack.
    own = record.get("tokens") if "sentences" in record else None
    if isinstance(own, list) and len(own) == len(words):
        forms = own
    else:
        is_bpe = "[CLS]" not in pieces and any(piece.startswith("Ġ") for piece in pieces)
        join = _joined_bytes if is_bpe else _joined
        forms = [join([pieces[i] for i in word]) for word in words.values()]
    dropped = ("sentences", "speaker", "subtoken_map")
    return {key: value for key, value in record.items() if key not in dropped} | {
        "tokens": forms,
        "sent_id": [sentence_numbers[word[0]] for word in words.values()],
        "speakers": [speakers[word[0]] for word in words.values()],
        "clusters": [[move(item) for item in chain] for chain in record["clusters"]],
        "token_ends": INCLUSIVE,
    }


def _one_a_piece(record: Fields, name: str, n_pieces: int) -> list[int]:
    items = as_list(record[name], f'"{name}"')
    items = [n for item in items for n in (item if isinstance(item, list) else [item])]
    if len(items) != n_pieces or not all(map(is_whole, items)):
        raise BpmError(f'"{name}" must have a whole number for each of {n_pieces:,} word pieces.')
    return [int(item) for item in items]


def _text_pieces(pieces: list[str]) -> list[int]:
    """Return the indices of the pieces that are text, not marks or an inserted speaker's name."""
    kept, in_name = [], False
    for index, piece in enumerate(pieces):
        if piece in _SPEAKER_START or piece in _SPEAKER_END:
            in_name = piece in _SPEAKER_START
        elif not in_name and piece not in _SPECIAL_PIECES:
            kept.append(index)
    return kept


def _joined(pieces: list[str]) -> str:
    """Join the pieces of one word, without the marks of WordPiece or SentencePiece."""
    word = pieces[0] + "".join(piece.removeprefix("##") for piece in pieces[1:])
    return word.replace("▁", "") or word


def _joined_bytes(pieces: list[str]) -> str:
    """Join the pieces of one word in RoBERTa's byte BPE, where "Zoë" is written "ĠZoÃ«"."""
    word = "".join(pieces)
    try:
        return word.translate(_HIDDEN_BYTES).encode("latin-1").decode().strip() or word
    except UnicodeError:
        return word.removeprefix("Ġ")
