"""What reading and writing had to leave out, so that nothing is lost silently."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..errors import BpmError
from ..util.text import counted, printable, some_of

_DROP_REASONS = {
    "zero": "zero (no words)",
    "discontinuous": "discontinuous",
    "off_token": "off a token boundary",
    "repeated": "listed twice in one chain",
    "crossing": "crossing another of the same chain, which brackets cannot express",
    "shared": "also in another chain, which CorefUD forbids",
    "across": "across a sentence end, which CorefUD forbids",
    "plural": "a plural's link to its antecedents, which this output cannot hold",
}
_PLACES_SHOWN = 20


@dataclass
class Report:
    """Pass one to the readers and writers to collect what they leave out."""

    # Mentions that could not be kept, by reason: the keys of _DROP_REASONS.
    dropped: Counter[str] = field(default_factory=Counter)
    # For the same reasons, the name of each such mention's document, and its first character.
    places: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    # The error of each bad document that was skipped.
    errors: list[str] = field(default_factory=list)
    # The names of the documents skipped for having underscores in place of words.
    masked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # brat's relations that are not coreference, by their type.
    unread_relations: Counter[str] = field(default_factory=Counter)
    # The names of the documents written as CoNLL-U without a real tree. Nothing of them is lost.
    treeless: list[str] = field(default_factory=list)

    def drop(self, reason: str, document: str, offset: int) -> None:
        """Note that the mention at this character of the document is left out."""
        self.dropped[reason] += 1
        self.places.setdefault(reason, []).append((document, offset))

    def include(self, other: "Report") -> None:
        """Add what reading one document left out."""
        self.dropped += other.dropped
        self.unread_relations += other.unread_relations
        for reason, places in other.places.items():
            self.places.setdefault(reason, []).extend(places)

    def messages(self) -> list[str]:
        """Return one line for each thing that the user should know."""
        lines = [f"Skipped: {error}" for error in self.errors]
        if self.masked:
            lines.append(
                f"Skipped {counted(len(self.masked), 'document')} with underscores in place of "
                f"words: {some_of(self.masked)}."
            )
        lines += [
            f"Left out {counted(count, 'mention')}: {_DROP_REASONS[reason]}."
            + _listed(self.places.get(reason, []))
            for reason, count in self.dropped.items()
            if count > 0
        ]
        if unread := self.unread_relations:
            lines.append(
                f"Left out {counted(unread.total(), 'relation')} of a type other than Coref and "
                f"Split_antecedent: {some_of(list(unread))}."
            )
        return [printable(line) for line in lines + self.notes]


def _listed(places: list[tuple[str, int]]) -> str:
    shown = [f"{name}, character {offset}" for name, offset in places[:_PLACES_SHOWN]]
    if len(places) > len(shown):
        shown.append(f"and {len(places) - len(shown):,} more")
    return f" See {'; '.join(shown)}." if shown else ""


@contextmanager
def reporting(report: Report | None) -> Iterator[Report]:
    """Yield the caller's report, or else a new one whose messages become warnings."""
    own = Report()
    yield own if report is None else report
    for message in own.messages():
        warnings.warn(message, stacklevel=4)


def error_at(source: str, line: int, problem: str) -> BpmError:
    return BpmError(printable(f"{source}, line {line}: {problem}"))
