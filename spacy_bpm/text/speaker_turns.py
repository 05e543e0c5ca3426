"""Hand the turns of a document to the pipe, including those whose speaker nobody knows."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span

from ..spans.store import last_run, read_chains, write_chains
from .prose import Voice
from .transfer import stored_chain

Turn = tuple[int, int, str]

# While the pipe runs, an unknown speaker has a name that begins so. Otherwise their "I" would
# be linked to someone else's, and a "you" said to them would go to the speaker before.
UNKNOWN = "\ufffc"


def turns_of_voices(voices: Sequence[Voice], bounds: Sequence[tuple[int, int]]) -> list[Turn]:
    """Return a turn for each voice that says something within its bounds.

    The pipe takes "you" for whoever spoke before, so an addressee gets an empty turn there.
    """
    turns = []
    for voice, (start, end) in zip(voices, bounds, strict=True):
        if start < end:
            if voice.addressee is not None:
                turns.append((start, start, voice.addressee))
            turns.append((start, end, voice.speaker))
    return turns


def mark_turns(doc: Doc, turns: Sequence[Turn], key: str) -> None:
    """Write turns, given in characters, to the span group `key`, if any has a known speaker."""
    if not any(name for _, _, name in turns):
        return
    starts = doc.to_array("IDX").astype(int)
    ends = starts + doc.to_array("LENGTH").astype(int)
    spans = []
    for number, (start, end, name) in enumerate(turns):
        first = int(ends.searchsorted(start, side="right"))
        stop = int(starts.searchsorted(end)) if start < end else first
        spans.append(Span(doc, first, stop, name or f"{UNKNOWN}{number}"))
    doc.spans[key] = spans


def unmark_stand_ins(doc: Doc, key: str) -> None:
    """Once the pipe has run, remove the empty turns and the names of unknown speakers."""
    turns = doc.spans.get(key, [])
    real = [turn for turn in turns if len(turn) and not turn.label_.startswith(UNKNOWN)]
    if len(real) == len(turns):
        return
    doc.spans[key] = real
    run = last_run(doc)
    chains = [stored_chain(chain) for chain in read_chains(doc, run.prefix)]
    write_chains(
        doc,
        [c._replace(speaker=None) if (c.speaker or "").startswith(UNKNOWN) else c for c in chains],
        *run,
    )
