"""Make "I" and "you" follow the turns that the user has marked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ....errors import BpmError
from ....linker.mentions import token_rows
from ....linker.tokens import Tokens
from ....ml.constraints import Tie
from ....spans.given import given_spans
from ....util.arrays import Ints
from ..analysis.profile import Profile
from ..analysis.wordlists import FAMILIES
from .name_index import NameIndex, name_key

_GREETINGS = ("hi", "hello", "hey", "dear", "thanks", "sorry", "morning", "bye", "welcome", "okay")
_GREETING_IDS = [get_string_id(word) for word in _GREETINGS]


class Turns(NamedTuple):
    """Those of one Doc, in order."""

    speakers: list[str]
    rows: Ints  # a start and an end for each


def read_turns(tokens: Tokens, key: str | None) -> dict[int, Turns]:
    """For each Doc that has any."""
    found = {}
    for number, doc in enumerate(tokens.docs):
        if key and key in doc.spans and (spans := given_spans(doc, key)):
            turns = sorted((span.start, span.end, span.label_) for span in spans)
            speakers = [speaker for *_, speaker in turns]
            if not all(speakers):
                raise BpmError(
                    "A speaker's turn has no label. Label each span with its speaker's name, as in "
                    "Span(doc, start, end, label='Ana'), or set the config `speakers_key` to None."
                )
            bounds = np.array([turn[:2] for turn in turns])
            found[number] = Turns(speakers, token_rows(tokens, number, bounds))
    return found


def turn_numbers(p: Profile, turns: Iterable[Turns]) -> Ints:
    """For each mention, a number that changes wherever a turn begins or ends."""
    edges = np.sort([row for own in turns for row in own.rows.flat])
    return edges.searchsorted(p.mentions.head, side="right")


def speaker_ties(
    p: Profile, turns: Turns, index: NameIndex, aliases: Sequence[Sequence[str]]
) -> list[Tie]:
    speakers, rows = turns
    t, m = p.tokens, p.mentions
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
