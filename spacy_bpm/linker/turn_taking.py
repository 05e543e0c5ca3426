"""Make "I" and "you" follow the turns that the user has marked, in any language."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ..errors import BpmError
from ..ml.constraints import Tie
from ..spans.given import given_spans
from ..util.arrays import Bools, Ints
from .mentions import token_rows
from .protocols import MentionProfile
from .tokens import Tokens


class Turns(NamedTuple):
    """The turns of one Doc, in order."""

    speakers: list[str]
    rows: Ints  # a start and an end for each


class Voices(NamedTuple):
    """What a language knows of each mention that bears on who speaks, and to whom."""

    is_i: Bools
    is_you: Bools
    quotation: Ints  # the row at which the mention's quotation opens, or 0
    not_speaker: Bools  # a name that the speaker uses of someone else: "I met Tom Hanks"
    pause_before: Bools  # a name between two pauses is called out: "Raj, did you...?"
    pause_after: Bools


def read_turns(tokens: Tokens, key: str | None) -> dict[int, Turns]:
    """Return the turns in `doc.spans[key]`, by the number of each Doc that has any."""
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


def turn_numbers(p: MentionProfile, turns: Iterable[Turns]) -> Ints:
    """Return, for each mention, a number that changes wherever a turn begins or ends."""
    edges = np.sort([row for own in turns for row in own.rows.flat])
    return edges.searchsorted(p.mentions.head, side="right")


def tie_speakers(
    p: MentionProfile, turns: Turns, voices: Voices, called: Mapping[str, set[int]]
) -> list[Tie]:
    """Return a tie for each speaker: their names, their "I", and the "you" that is said to them.

    `called` holds, for each speaker, the mentions that have the speaker's name.
    """
    speakers, rows = turns
    m, sentence = p.mentions, p.tokens.sentence[p.mentions.head]
    insides = [range(*m.start.searchsorted(bounds)) for bounds in rows]
    of_others = {
        (speaker, i)
        for speaker, inside in zip(speakers, insides, strict=True)
        for i in inside
        if voices.not_speaker[i]
    }
    owner: dict[int, str | None] = {}
    for speaker, mentions in called.items():
        for mention in mentions:
            if (speaker, mention) not in of_others:
                owner[mention] = None if mention in owner else speaker
    members = {name: [i for i in called[name] if owner.get(i) == name] for name in called}
    first_named = {speaker: min(named, default=-1) for speaker, named in members.items()}

    for speaker, partner, inside, (first, stop) in zip(
        speakers, _partners(speakers), insides, rows, strict=True
    ):
        # A name that is called out picks the addressee, among three speakers or more.
        hailed = [
            i
            for i in inside
            if owner.get(i) not in (None, speaker)
            and (m.start[i] == first or voices.pause_before[i])
            and (m.end[i] == stop or voices.pause_after[i])
        ]
        for i in inside:
            # Words that the speaker quotes are someone else's, unless the whole turn is quoted.
            if voices.quotation[i] > first:
                continue
            if voices.is_i[i]:
                members[speaker].append(i)
            elif voices.is_you[i]:
                so_far = [owner[j] for j in hailed if sentence[j] <= sentence[i]]
                if addressee := (so_far[-1] if so_far else partner):
                    members[addressee].append(i)
    return [
        Tie(sorted(set(found)), "speaker", True, first_named[speaker], speaker)
        for speaker, found in members.items()
        if found
    ]


def _partners(speakers: list[str]) -> list[str | None]:
    """Return whom each turn is said to: the last other speaker, or for the first turns the next."""
    partner = next((speaker for speaker in speakers if speaker != speakers[0]), None)
    partners = []
    for previous, speaker in zip(speakers[:1] + speakers, speakers, strict=False):
        if speaker != previous:
            partner = previous
        partners.append(partner)
    return partners
