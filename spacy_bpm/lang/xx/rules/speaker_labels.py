"""Find the turns of a play, a script or a record of debate, whose speakers stand in capitals."""

from collections import Counter
from collections.abc import Container

import numpy as np

from ....linker.tokens import NO_LETTERS, UPPER_CASE
from ....linker.turn_taking import Turns
from ....util.arrays import upcoming
from ..analysis.syntax import Words

_ENDS = ".!?…–—)]"
_LONGEST_LABEL = 3  # in words
_FEWEST_TURNS = 2  # of a speaker; a script has at least two such speakers


def read_scripts(t: Words, marked: Container[int]) -> dict[int, Turns]:
    """Return the turns of each Doc that is a script, unless the user has `marked` its turns."""
    found = {doc: _labelled_turns(t, doc) for doc in range(len(t.docs)) if doc not in marked}
    return {doc: turns for doc, turns in found.items() if turns is not None}


def _labelled_turns(t: Words, doc: int) -> Turns | None:
    """Return the turns of a Doc in which names such as "HAMLET." begin them, or else None.

    A name counts as a speaker's if it stands alone before a full stop or colon several times.
    """
    low, high = t.doc_start[doc], t.doc.searchsorted(doc + 1)
    before = slice(low - 1, high - 1)
    capitals = t.casing[low:high] == UPPER_CASE
    opens = (t.casing[before] == NO_LETTERS) | (t.sentence[before] != t.sentence[low:high])
    starts = (capitals & opens & (t.casing[before] != UPPER_CASE)).nonzero()[0]
    starts, stops = low + starts, low + upcoming(~capitals)[starts]
    runs = [
        (start, stop, t.text(start, stop).rstrip("."))
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        if stop - start <= _LONGEST_LABEL
    ]
    alone = Counter(name for start, stop, name in runs if _stands_alone(t, start, stop))
    speakers = {name for name, count in alone.items() if count >= _FEWEST_TURNS}
    if len(speakers) < 2:
        return None
    labels = [(start, name) for start, _, name in runs if name in speakers]
    edges = [*(start for start, _ in labels), high]
    return Turns([name for _, name in labels], np.array([edges[:-1], edges[1:]]).T)


def _stands_alone(t: Words, start: int, stop: int) -> bool:
    """Say whether the words have a sentence's end before them, and a full stop or colon after."""
    follows_end = t.position[start - 1] < 0 or t.text(start - 1, start)[-1] in _ENDS
    following = t.text(stop, stop + 1) if t.position[stop] >= 0 else ""
    return follows_end and (following in (".", ":") or t.text(start, stop).endswith("."))
