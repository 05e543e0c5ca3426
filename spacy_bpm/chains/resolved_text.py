"""Resolved text: which mentions to replace, and with what."""

from bisect import bisect_left
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..errors import BpmError
from ..lang.en.grammar import rewriter
from ..lang.en.grammar.heads import head_of
from ..lang.en.grammar.rewriter import Change, Referent, Slot
from ..lang.en.grammar.short_phrase import Kind
from ..lang.en.grammar.word_classes import PRONOUNS, opens_sentence, plain
from ..lang.en.grammar.word_forms import (
    apostrophe_of,
    is_fixed,
    is_identified_as,
    is_vocative,
    last_of_pair,
    subject_over,
)
from .chain import Chain
from .index import Entry, Place, index_of
from .turns import speaker_at, voice_at

# "Her dentist's son's dog" is about as deep as a reader can follow.
DEEPEST_NESTING = 3


class Edit(NamedTuple):
    """One replacement: `doc.text[start:end]` became `resolved.text[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int
    old: str
    new: str


@dataclass(frozen=True)
class Resolved:
    """A resolved text, and the edits that made it, in text order."""

    text: str
    edits: list[Edit]

    def __str__(self) -> str:
        return self.text


def resolve(
    doc_or_span: Doc | Span,
    *,
    min_confidence: float | None = 0.0,
    descriptions: bool = False,
    speakers: bool = False,
) -> Resolved:
    """Replace third-person pronouns with the main mention of their chain.

    doc_or_span: The text. A Span is resolved with the chains of its whole Doc.
    min_confidence: Leave a mention alone if any link on the way to the main mention is less
        sure than this. A link of unknown confidence passes only 0.
    descriptions: Where the text first mentions an entity as "the company" or "Marsh", give
        its full name.
    speakers: Replace "I", "you" and "we" too, where it is known who they are.
    """
    if not isinstance(doc_or_span, Doc | Span):
        raise BpmError(
            f"resolve takes a Doc or a Span, not {type(doc_or_span).__name__}. "
            "Run the pipeline first: resolve(nlp(text))."
        )
    threshold = 0.0 if min_confidence is None else min_confidence
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise BpmError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}.")
    chunk = doc_or_span[:]
    resolver = _Resolver(chunk.doc, isinstance(doc_or_span, Doc), float(threshold), speakers)
    changes = resolver.changes(chunk, descriptions)
    return _apply(chunk, doc_or_span.text, changes)


def _apply(chunk: Span, source: str, changes: list[Change]) -> Resolved:
    pieces = []
    edits: list[Edit] = []
    offset = position = chunk.start_char
    size = 0
    for start, end, new in sorted(changes):
        old = chunk.doc[start:end]
        if old.start_char < position or end > chunk.end or old.text == new:
            continue
        pieces += [source[position - offset : old.start_char - offset], new]
        size += old.start_char - position
        edits.append(Edit(old.start_char, old.end_char, size, size + len(new), old.text, new))
        position, size = old.end_char, size + len(new)
    return Resolved("".join(pieces) + source[position - offset :], edits)


class _Resolver:
    def __init__(self, doc: Doc, thorough: bool, min_confidence: float, speakers: bool) -> None:
        self.doc = doc
        self.index = index_of(doc, thorough=thorough)
        self.min_confidence = min_confidence
        self.speakers = speakers
        self.apostrophe = self.index.derive(doc, apostrophe_of)

    def changes(self, chunk: Span, descriptions: bool) -> list[Change]:
        changes: list[Change] = []
        named: set[Entry] = set()  # Chains whose full name the reader of the chunk has seen.
        said: dict[str, Referent] = {}  # What "I" or "you" last became in this sentence.
        done = chunk.start
        for token in chunk:
            if said and opens_sentence(token):
                said.clear()
            if descriptions and token.i >= done:
                found = self._name_in_full(token, chunk.end, named)
                changes += found
                done = found[0].end if found else done
            pronoun = PRONOUNS.get(plain(token))
            if pronoun is None or token.i < done:
                continue
            if pronoun.case == "reflexive":
                if pronoun.person < 3 and pronoun.base in said:
                    changes += rewriter.replace_reflexive(token, said[pronoun.base])
                continue
            if pronoun.person < 3 and not self.speakers:
                continue
            slot, place = self._slot(token)
            referent = self._referent(token, place, token, ())
            found = rewriter.replace_pronoun(slot, referent, self.apostrophe) if referent else []
            if referent and found:
                changes += found
                done = found[0].end
                said[pronoun.base] = referent
                if place:
                    named.add(place[0])
        return changes

    def _ends_from(self, start: int) -> list[int]:
        """The ends of the mentions that start here, longest first."""
        bounds = self.index.ordered_bounds
        first, last = (bisect_left(bounds, i, key=lambda b: b[0]) for i in (start, start + 1))
        return [end for _, end in bounds[first:last]]

    def _slot(self, pronoun: Token) -> tuple[Slot, Place | None]:
        places = self.index.by_bounds
        i, last = pronoun.i, last_of_pair(pronoun)
        first, second = places.get((i, i + 1)), places.get((last.i, last.i + 1))
        if first and second and first[0] is not second[0]:
            last = pronoun  # "Either he or she" is two people.
        place = places.get((i, last.i + 1)) or first or second
        is_owner = None
        if any(end > last.i + 1 for end in self._ends_from(i)):
            is_owner = True
        elif place and (subject := subject_over(pronoun)) is not None:
            doer = self.index.find(self.doc, subject.i, subject.i + 1)
            is_owner = doer is not None and doer[0] is place[0]
        return Slot(pronoun, last, is_owner), place

    def _is_sure(self, place: Place, target: int | None = None) -> bool:
        """Whether the links from a mention to `target`, by default the main one, all pass."""
        if not self.min_confidence:
            return True
        entry, i = place
        target = entry.main(self.doc)[0] if target is None else target
        return entry.weakest_link(i, target) >= self.min_confidence

    def _name_in_full(self, first: Token, limit: int, named: set[Entry]) -> list[Change]:
        for end in self._ends_from(first.i):
            place = self.index.by_bounds[first.i, end]
            entry = place[0]
            if entry in named or end > limit:
                continue
            mention, phrase = entry.span(self.doc, place[1]), entry.main(self.doc)[1]
            if phrase.kind < Kind.ROLE:
                continue
            if rewriter.says_name(mention, phrase):
                named.add(entry)
            elif self._is_sure(place) and (referent := self._main_of(entry, head_of(mention), ())):
                changes = rewriter.replace_description(mention, referent, self.apostrophe)
                if changes:
                    named.add(entry)
                    return changes
        return []

    def _referent(
        self, pronoun: Token, place: Place | None, site: Token, outer: tuple[Entry, ...]
    ) -> Referent | None:
        """What `pronoun` stands for, worded for `site`, inside the main mentions of `outer`."""
        person, base, _ = PRONOUNS[plain(pronoun)]
        speaker = speaker_at(self.doc, pronoun.i) if base == "i" else None
        if place is None:
            return Referent(speaker) if speaker else None
        entry = place[0]
        is_speaker = base != "we" and (person < 3 or self.speakers)
        if is_speaker and not speaker and self._is_sure(place, entry.pronouns(self.doc).get("i")):
            speaker = Chain(self.doc, entry).speaker
        referent = None
        if not (speaker and person < 3) and self._is_sure(place):
            referent = self._main_of(entry, site, outer)
        if speaker and not referent:
            return Referent(speaker, False, entry.pronouns(self.doc).keys())
        return referent

    def _is_circular(self, entry: Entry, site: Token, outer: tuple[Entry, ...]) -> bool:
        phrase = entry.main(self.doc)[1]
        is_inside = any(part.start <= site.i < part.end for part in phrase.parts)
        return entry in outer or (is_inside and phrase.kind > Kind.PRONOUN)

    def _main_of(self, entry: Entry, site: Token, outer: tuple[Entry, ...]) -> Referent | None:
        doc = self.doc
        phrase = entry.main(doc)[1]
        if phrase.kind < Kind.DESCRIPTION or len(outer) > DEEPEST_NESTING:
            return None
        if self._is_circular(entry, site, outer):
            return None
        head = doc[phrase.parts[0].head]
        if not outer and is_identified_as(site, head):
            return None
        if "you" in entry.pronouns(doc) and phrase.kind < Kind.NAME and is_vocative(head):
            return None  # "Sir" or "dear" is no name for whoever is addressed.

        def inner(pronoun: Token) -> str | None:
            person, _, case = PRONOUNS[plain(pronoun)]
            # "My sister" is someone else in another mouth.
            is_moved = person < 3 and voice_at(doc, pronoun.i) != voice_at(doc, site.i)
            is_wanted = person == 3 or is_moved or self.speakers
            if case == "reflexive" or not is_wanted or is_fixed(pronoun):
                return pronoun.text
            slot, place = self._slot(pronoun)
            if place and self._is_circular(place[0], site, outer):
                return None
            referent = self._referent(pronoun, place, site, (*outer, entry))
            if referent is None or slot.last != pronoun:
                return None if is_moved and phrase.kind < Kind.NAME else pronoun.text
            return rewriter.pronoun_form(slot, referent, self.apostrophe)

        text = rewriter.phrase_text(doc, phrase, inner)
        return Referent(text, phrase.is_plural, entry.pronouns(doc).keys()) if text else None
