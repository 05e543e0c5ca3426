"""Make "I" and "you" follow the turns that the user has marked."""

from collections.abc import Sequence

import numpy as np
from spacy.strings import get_string_id

from ....linker.turn_taking import Turns, Voices, tie_speakers
from ....ml.constraints import Tie
from ....util.arrays import Bools, Ints
from ..analysis.profile import Profile
from ..analysis.wordlists import FAMILIES, TAGS
from .name_index import NameIndex, name_key

_GREETINGS = ("hi", "hello", "hey", "dear", "thanks", "sorry", "morning", "bye", "welcome", "okay")
_GREETING_IDS = np.array([get_string_id(word) for word in _GREETINGS], dtype=np.uint64)


def speaker_ties(
    p: Profile, turns: Turns, index: NameIndex, aliases: Sequence[Sequence[str]]
) -> list[Tie]:
    """Return a tie for each speaker of one Doc, with their names and their "I" and "you"."""
    t, m = p.tokens, p.mentions

    def is_pause(rows: Ints) -> Bools:
        return TAGS.among(t.tag[rows], ", . :") | (t.position[rows] < 0)

    voices = Voices(
        is_i=p.family == FAMILIES["I"],
        is_you=p.family == FAMILIES["you"],
        quotation=p.quotes.opening[m.head],
        not_speaker=p.disjoint,
        pause_before=is_pause(m.start - 1) | np.isin(t.lower[m.head - 1], _GREETING_IDS),
        pause_after=is_pause(m.end),
    )
    called = {name: _named(name, index, aliases) for name in dict.fromkeys(turns.speakers)}
    return tie_speakers(p, turns, voices, called)


def _named(speaker: str, index: NameIndex, aliases: Sequence[Sequence[str]]) -> set[int]:
    names = [n for group in aliases if name_key(speaker) in map(name_key, group) for n in group]
    return index.people_called(speaker).union(*map(index.alias_forms, names))
