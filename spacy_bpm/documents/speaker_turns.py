"""Name the speakers of a document and hand their turns to the pipe, known or unknown."""

import re
from collections.abc import Sequence

from spacy.tokens import Doc, Span

from ..hints.turns import Turn, addressees
from ..spans.store import last_run, read_own_chains, write_chains
from .prose import Voice
from .transfer import stored_chain

ADDRESSEES_KEY = "addressees"
WORD = re.compile(r"[^\W\d_]+")

# While the pipe runs, an unknown speaker has a name that begins so. Otherwise their "I" would
# be linked to someone else's, and a "you" said to them would go to the speaker before.
UNKNOWN = "\ufffc"

# What follows a name: an address, an aside, an employer, or the service that sent the message.
AFTER_NAME = re.compile(r"[<\[(|]| (?:via|[-–]) ")
# After a comma, these are a firm's legal form, a generation or a department.
NO_GIVEN_NAME = re.compile(
    r"(?:Inc|Incorporated|Ltd|Limited|Llc|Llp|Plc|Gmbh|Co|Corp|Corporation|Company|Jr|Sr|Esq|Phd"
    r"|Support|Sales|Billing|Customer|Marketing|Team)\b"
)


def turns_of_voices(voices: Sequence[Voice], bounds: Sequence[tuple[int, int]]) -> list[Turn]:
    """Return a turn for each voice that says something within its bounds.

    The pipe takes "you" for whoever spoke before, so an addressee gets an empty turn there.
    """
    turns = []
    for voice, (start, end) in zip(voices, bounds, strict=True):
        if start < end:
            if voice.addressee is not None:
                turns.append(Turn(start, start, voice.addressee))
            turns.append(Turn(start, end, voice.speaker))
    return turns


def as_spelled_in(text: str, turns: list[Turn]) -> list[Turn]:
    """Return the turns with "Ana" for the label "ANA", if that is how the text spells it."""
    capitals = {name for _, _, name in turns if name.isupper()}
    words = WORD.findall(text) if capitals else []
    spellings = {word.upper(): word for word in words if word[0].isupper() and not word.isupper()}
    names = {
        name: WORD.sub(lambda word: spellings.get(word[0], word[0].title()), name)
        for name in capitals
        if not spellings.keys().isdisjoint(WORD.findall(name))
    }
    return [Turn(start, end, names.get(name, name)) for start, end, name in turns]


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


def finish_turns(doc: Doc, key: str) -> None:
    """Once the pipe has run, note whom each turn is said to, and remove what only stood in."""
    if key not in doc.spans:
        return
    turns = list(doc.spans[key])
    # A lone "you" is in no chain, so no chain can say who it is.
    doc.spans[ADDRESSEES_KEY] = [
        Span(doc, turn.start, turn.end, addressee)
        for turn, addressee in zip(turns, addressees([turn.label_ for turn in turns]), strict=True)
        if len(turn) and addressee and not addressee.startswith(UNKNOWN)
    ]
    doc.spans[key] = [turn for turn in turns if len(turn) and not turn.label_.startswith(UNKNOWN)]
    run = last_run(doc)
    chains = [stored_chain(chain) for chain in read_own_chains(doc, run.prefix)]
    write_chains(
        doc,
        [c._replace(speaker=None) if (c.speaker or "").startswith(UNKNOWN) else c for c in chains],
        *run,
    )


def personal_name(written: str) -> str:
    """Return "Dana Cole" for '"Cole, Dana" <dana@example.org>', and nothing for an address."""
    name = AFTER_NAME.split(" ".join(written.split()), maxsplit=1)[0].strip("\"'*, ")
    name, _, given = name.partition(", ")
    if given.istitle() and "." not in given and " " not in name and not NO_GIVEN_NAME.match(given):
        name = f"{given} {name}"
    return "" if "@" in name or not name.isprintable() else name
