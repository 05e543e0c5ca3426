"""How plurals with several antecedents are laid out in `doc.spans`.

One group holds them all: each plural, followed by one mention of each of its members. The
spans carry everything, because `to_json` and `Doc.from_docs` keep a label and a kb_id but no attrs.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BpmError
from .keys import DEFAULT_PREFIX
from .store import figures_in, given_spans, last_run, read_group, set_aside

PLURAL_LABEL, MEMBER_LABEL = "plural", "member"
_CONFIDENCE, _THRESHOLD = "confidence", "threshold"


class StoredPlural(NamedTuple):
    """A mention that stands for several others together, as token offsets."""

    start: int
    end: int
    members: Sequence[tuple[int, int]]  # The bounds of one mention of each, in a chain or not.
    confidence: float | None = None  # The probability that exactly these are its members.
    threshold: float | None = None  # The least confidence that resolved text accepts by default.


def members_key(prefix: str) -> str:
    """Return the key of the group that goes with the chains under `prefix`."""
    # The prefix comes last, since other tools take every key that starts with it for a chain.
    return f"members_of_{prefix}"


def write_plurals(doc: Doc, plurals: Iterable[StoredPlural], prefix: str = DEFAULT_PREFIX) -> None:
    """Replace our plurals that go with `prefix`. A Doc without any gets no group.

    Call this before `write_chains`, which notes in the last group which prefix is in use.
    """
    spans = []
    for start, end, members, confidence, threshold in plurals:
        if not all(0 <= low < high <= len(doc) for low, high in [(start, end), *members]):
            raise BpmError(
                f"The plural at tokens {(start, end)} or one of its members {list(members)} is "
                f"empty or lies outside the Doc's {len(doc)} tokens. Give (start, end) of each."
            )
        figures = {_CONFIDENCE: confidence, _THRESHOLD: threshold}
        note = " ".join(f"{name}={float(x)}" for name, x in figures.items() if x is not None)
        spans.append(Span(doc, start, end, PLURAL_LABEL, kb_id=note))
        spans += [Span(doc, low, high, MEMBER_LABEL) for low, high in members]
    key = members_key(prefix)
    if key in doc.spans.data:
        if any(_figures(span)[0] is not None for span in given_spans(doc, key)):
            del doc.spans[key]
        else:
            set_aside(doc, key)
    if spans:
        doc.spans[key] = SpanGroup(doc, name=key, spans=spans)


def read_plurals(doc: Doc, prefix: str | None = None) -> list[StoredPlural]:
    """Return the plurals that go with `prefix`, by default those of the last run.

    Plurals and members come in text order. A plural with fewer than two members is left out.
    """
    key = members_key(last_run(doc).prefix if prefix is None else prefix)
    if key not in doc.spans.data:
        return []
    found: list[tuple[Span, set[tuple[int, int]]]] = []
    for span in read_group(doc, key):
        if span.label_ == PLURAL_LABEL:
            found.append((span, set()))
        elif found:
            found[-1][1].add((span.start, span.end))
    return [
        StoredPlural(span.start, span.end, sorted(members), *_figures(span))
        for span, members in sorted(found, key=lambda entry: (entry[0].start, -entry[0].end))
        if len(members) > 1
    ]


def _figures(plural: Span) -> list[float | None]:
    noted = figures_in(plural.kb_id_ or plural.id_)  # Release 0.2.0 used the id.
    return [noted.get(_CONFIDENCE), noted.get(_THRESHOLD)]
