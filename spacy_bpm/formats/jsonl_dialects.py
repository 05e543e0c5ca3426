"""Rewrite the records of other coreference systems into the one layout that is read."""

from itertools import accumulate
from typing import Any

from ..errors import BpmError
from .json_values import Record, as_bounds, as_list, is_whole, shown
from .jsonl_tokens import EXCLUSIVE, INCLUSIVE, sentences_of, token_speakers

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


def chains_of(record: Any, *, predicted: bool = False) -> tuple[str, list[list[Any]]]:
    """Return the name of the field with the record's chains, and the mentions of each."""
    if not isinstance(record, dict):
        raise BpmError(f"{shown(record)} is not a JSON object. Write one object a line.")
    names = [*(_PREDICTED_FIELDS if predicted else ()), *CHAIN_FIELDS]
    name = next((name for name in names if name in record), None)
    if name is None:
        raise BpmError('the record has no "chains" or "clusters". Use [] for a text with none.')
    return name, [
        as_list(chain.get("mentions") if isinstance(chain, dict) else chain, "a chain's mentions")
        for chain in as_list(record[name], f'"{name}"')
    ]


def in_plain_layout(
    record: Any, *, token_ends: str | None = None, predicted: bool = False, labelled: bool = True
) -> Record:
    """Return the record with whole words, and with one field of chains: `chains` or `clusters`.

    Unless it is `labelled`, its chains are passed over and need not be there. `token_ends`
    overrules the convention of the system that wrote it.
    """
    if labelled or not isinstance(record, dict):
        name, chains = chains_of(record, predicted=predicted)
    else:
        name, chains = "chains" if "token_offsets" in record else "clusters", []
    ignored = (*CHAIN_FIELDS, *(() if labelled else ("plurals",)))
    plain = {key: value for key, value in record.items() if key not in ignored}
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


def _from_pieces(record: Record) -> Record:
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


def _one_a_piece(record: Record, name: str, n_pieces: int) -> list[int]:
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
