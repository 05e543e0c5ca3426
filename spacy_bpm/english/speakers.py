"""Make "I" and "you" follow the turns that the user has marked."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Span

from ..constraints import Tie
from ..errors import BpmError
from ..mentions import token_rows
from .lookup import NameIndex, name_key
from .profile import Profile
from .wordlists import FAMILIES

_GREETINGS = ("hi", "hello", "hey", "dear", "thanks", "sorry", "morning", "bye", "welcome", "okay")
_GREETING_IDS = [get_string_id(word) for word in _GREETINGS]


def speaker_ties(
    p: Profile, doc: int, spans: Iterable[Span], index: NameIndex, aliases: Sequence[Sequence[str]]
) -> list[Tie]:
    turns = sorted((span.start, span.end, span.label_) for span in spans)
    if not all(speaker for *_, speaker in turns):
        raise BpmError(
            "A speaker's turn has no label. Label each span with its speaker's name, as in "
            "Span(doc, start, end, label='Ana'), or set the config `speakers_key` to None."
        )
    speakers = [speaker for *_, speaker in turns]
    t, m = p.tokens, p.mentions
    rows = token_rows(t, doc, np.array([turn[:2] for turn in turns]))
    called = {speaker: _named(speaker, index, aliases) for speaker in dict.fromkeys(speakers)}
    for speaker, bounds in zip(speakers, rows, strict=True):
        # Tom does not mean himself in "I met Tom Hanks".
        inside = range(*m.start.searchsorted(bounds))
        called[speaker] -= {i for i in inside if p.disjoint[i]}
    owner: dict[int, str | None] = {}
    for speaker, mentions in called.items():
        for mention in mentions:
            owner[mention] = None if mention in owner else speaker
    members = {speaker: [i for i in called[speaker] if owner[i] == speaker] for speaker in called}
    first_named = {speaker: min(named, default=-1) for speaker, named in members.items()}

    pause = t.tag_in(", . :") | (t.position < 0)
    for speaker, other, (first, stop) in zip(speakers, _partners(speakers), rows, strict=True):
        inside = range(*m.start.searchsorted([first, stop]))
        # "Raj, did you...?" picks the addressee, among three speakers or more.
        hailed = [
            (i, owner.get(i))
            for i in inside
            if owner.get(i) not in (None, speaker)
            and (m.start[i] == first or pause[m.start[i] - 1] or _is_greeted(p, i))
            and (m.end[i] == stop or pause[m.end[i]])
        ]
        for i in inside:
            # Words that the speaker quotes are someone else's, unless the whole turn is quoted.
            if p.quotes.opening[m.head[i]] > first:
                continue
            if p.family[i] == FAMILIES["I"]:
                members[speaker].append(i)
            elif p.family[i] == FAMILIES["you"]:
                so_far = [
                    name for j, name in hailed if t.sentence[m.head[j]] <= t.sentence[m.head[i]]
                ]
                if addressee := (so_far[-1] if so_far else other):
                    members[addressee].append(i)
    return [
        Tie(sorted(set(found)), "speaker", True, first_named[speaker], speaker)
        for speaker, found in members.items()
        if found
    ]


def _named(speaker: str, index: NameIndex, aliases: Sequence[Sequence[str]]) -> set[int]:
    names = [n for group in aliases if name_key(speaker) in map(name_key, group) for n in group]
    return index.people_called(speaker).union(*map(index.alias_forms, names))


def _is_greeted(p: Profile, mention: int) -> bool:
    return int(p.tokens.lower[p.mentions.head[mention] - 1]) in _GREETING_IDS


def _partners(speakers: list[str]) -> list[str | None]:
    """Whom each turn is said to: the last other speaker, or for the first turns the next."""
    partner = next((speaker for speaker in speakers if speaker != speakers[0]), None)
    partners = []
    for previous, speaker in zip(speakers[:1] + speakers, speakers, strict=False):
        if speaker != previous:
            partner = previous
        partners.append(partner)
    return partners
