"""Speakers' turns, and who "I" and "you" are in each, in any language."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..ml.chain_builder import Tie
from ..spans.store import given_spans
from ..util.arrays import Bools, Ints


class Turn(NamedTuple):
    """What one speaker says. The offsets count characters, tokens or rows, as its holder says."""

    start: int
    end: int
    speaker: str


class Voices(NamedTuple):
    """What a language knows of each mention that bears on who speaks, and to whom."""

    start: Ints  # a row, as is the end
    end: Ints
    sentence: Ints
    is_i: Bools
    is_you: Bools
    quotation: Ints  # the row at which the mention's quotation opens, or 0
    not_speaker: Bools  # a name that the speaker uses of someone else: "I met Tom Hanks"
    pause_before: Bools  # a name between two pauses is called out: "Raj, did you...?"
    pause_after: Bools


def marked_turns(doc: Doc, key: str | None) -> list[Turn]:
    """Return the spans in `doc.spans[key]` as turns, in order and in tokens."""
    if not key or key not in doc.spans:
        return []
    return sorted(Turn(span.start, span.end, span.label_) for span in given_spans(doc, key))


def addressees(speakers: Sequence[str]) -> list[str | None]:
    """Return whom each turn is said to: the last other speaker, or for the first turns the next."""
    partner = next((speaker for speaker in speakers if speaker != speakers[0]), None)
    partners = []
    for previous, speaker in zip([*speakers[:1], *speakers], speakers, strict=False):
        if speaker != previous:
            partner = previous
        partners.append(partner)
    return partners


def turn_numbers(rows: Ints, turns: Mapping[int, Sequence[Turn]]) -> Ints:
    """Return, for each of these rows, a number that changes wherever a turn begins or ends."""
    edges = np.sort([row for own in turns.values() for turn in own for row in turn[:2]])
    return edges.searchsorted(rows, side="right")


def tie_speakers(
    turns: Sequence[Turn], voices: Voices, called: Mapping[str, set[int]]
) -> list[Tie]:
    """Return a tie for each speaker: their names, their "I", and the "you" that is said to them.

    The turns count rows. `called` holds, for each speaker, the mentions that have their name.
    """
    speakers, sentence = [turn.speaker for turn in turns], voices.sentence
    insides = [range(*voices.start.searchsorted(turn[:2])) for turn in turns]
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

    for (first, stop, speaker), partner, inside in zip(
        turns, addressees(speakers), insides, strict=True
    ):
        # A name that is called out picks the addressee, among three speakers or more.
        hailed = [
            i
            for i in inside
            if owner.get(i) not in (None, speaker)
            and (voices.start[i] == first or voices.pause_before[i])
            and (voices.end[i] == stop or voices.pause_after[i])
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
