"""Who speaks where, from the span group of speakers."""

from bisect import bisect_right

from spacy.tokens import Doc

from ..documents.speaker_turns import ADDRESSEES_KEY
from ..hints.turns import Turn, marked_turns
from ..lang.quote_edges import quotation_numbers
from ..spans.store import last_run
from .index import index_of


def _read_turns(doc: Doc) -> list[Turn]:
    return _labelled(doc, last_run(doc).speakers_key)


def _read_addressees(doc: Doc) -> list[Turn]:
    return _labelled(doc, ADDRESSEES_KEY)


def _labelled(doc: Doc, key: str | None) -> list[Turn]:
    return [turn for turn in marked_turns(doc, key) if turn.speaker]


def voice_at(doc: Doc, i: int) -> tuple[str | None, int]:
    """Return the speaker of the turn that holds token `i`, and its quotation's number or 0."""
    return _label_at(doc, i, index_of(doc).derive(doc, _read_turns))


def _label_at(doc: Doc, i: int, turns: list[Turn]) -> tuple[str | None, int]:
    numbers = index_of(doc).derive(doc, quotation_numbers)
    quotation = numbers[i]
    place = bisect_right(turns, i, key=lambda turn: turn.start) - 1
    if place < 0 or i >= turns[place].end:
        return None, quotation
    start, _, speaker = turns[place]
    # A turn that is itself in quotation marks quotes nobody else.
    return speaker, 0 if quotation == numbers[start] else quotation


def speaker_at(doc: Doc, i: int) -> str | None:
    """Return who "I" is at token `i`, or None if the turns do not say."""
    speaker, quotation = voice_at(doc, i)
    return None if quotation else speaker


def addressee_at(doc: Doc, i: int) -> str | None:
    """Return who "you" is at token `i`, or None if the document's reader has not said."""
    addressee, quotation = _label_at(doc, i, index_of(doc).derive(doc, _read_addressees))
    return None if quotation else addressee
