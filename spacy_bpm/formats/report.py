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
}
_PLACES_SHOWN = 20

# The names of documents, each with the characters at which something stood, if it had a place.
Places = dict[str, list[int]]


@dataclass
class Report:
    """Pass one to the readers and writers to collect what they leave out."""

    # Mentions that could not be kept, by reason: the keys of _DROP_REASONS.
    dropped: Counter[str] = field(default_factory=Counter)
    # For the same reasons, where those mentions are.
    places: dict[str, Places] = field(default_factory=dict)
    # What else is not in the output, in words such as "entity types".
    left_out: dict[str, Places] = field(default_factory=dict)
    # The user's fields whose keys the output needs, as the old key and the new.
    renamed: dict[tuple[str, str], Places] = field(default_factory=dict)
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
        self.places.setdefault(reason, {}).setdefault(document, []).append(offset)

    def restore(self, document: str) -> None:
        """Note that the document's zero and discontinuous mentions are used after all."""
        for reason in ("zero", "discontinuous"):
            self.dropped[reason] -= len(self.places.get(reason, {}).pop(document, ()))

    def leave(self, what: str, document: str, *offsets: int) -> None:
        """Note that something of the document other than a mention is left out."""
        self.left_out.setdefault(what, {}).setdefault(document, []).extend(offsets)

    def rename(self, old: str, new: str, document: str) -> None:
        """Note that a field of the document is written under another key."""
        self.renamed.setdefault((old, new), {})[document] = []

    def include(self, other: "Report") -> None:
        """Add what reading one document left out."""
        self.dropped.update(other.dropped)
        self.unread_relations.update(other.unread_relations)
        for own, others in ((self.places, other.places), (self.left_out, other.left_out)):
            for what, places in others.items():
                for document, offsets in places.items():
                    own.setdefault(what, {}).setdefault(document, []).extend(offsets)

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
            + _listed(self.places.get(reason, {}))
            for reason, count in self.dropped.items()
            if count > 0
        ]
        if unread := self.unread_relations:
            lines.append(
                f"Left out {counted(unread.total(), 'relation')} of a type other than Coref and "
                f"Split_antecedent: {some_of(list(unread))}."
                + _listed(self.places.get("relation", {}))
            )
        alike: dict[str, list[str]] = {}
        for what, places in self.left_out.items():
            alike.setdefault(_listed(places), []).append(what)
        lines += [f"Not in the output: {'; '.join(some)}.{where}" for where, some in alike.items()]
        lines += [
            f'The output needs the field "{old}", so yours is now "{new}".{_listed(places)}'
            for (old, new), places in self.renamed.items()
        ]
        return [printable(line) for line in lines + self.notes]


def _listed(places: Places) -> str:
    named = [
        place
        for document, offsets in places.items()
        for place in [f"{document}, character {offset}" for offset in offsets] or [document]
    ]
    shown = named[:_PLACES_SHOWN]
    if len(named) > len(shown):
        shown.append(f"and {len(named) - len(shown):,} more")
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
