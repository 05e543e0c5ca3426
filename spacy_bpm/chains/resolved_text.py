"""Resolved text: which mentions to replace, and with what."""

from bisect import bisect_left
from collections.abc import Iterable
from numbers import Real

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
from .edits import Edit, Resolved
from .index import Entry, Place, index_of
from .turns import speaker_at, voice_at

# "Her dentist's son's dog" is about as deep as a reader can follow.
DEEPEST_NESTING = 3
STYLES = ("replace", "bracket")


def resolve(
    doc_or_span: Doc | Span,
    *,
    min_confidence: float | None = None,
    descriptions: bool = False,
    speakers: bool = False,
    pronouns: Iterable[str] | None = None,
    style: str = "replace",
) -> Resolved:
    """Replace third-person pronouns with the main mention of their chain.

    doc_or_span: The text. A Span is resolved with the chains of its whole Doc.
    min_confidence: Make only the edits whose confidence is at least this. None takes the
        threshold that came with the weights, and 0 replaces everything.
    descriptions: Where the text first mentions an entity as "the company" or "Marsh", give
        its full name.
    speakers: Replace "I", "you" and "we" too, where it is known who they are.
    pronouns: Replace only these, such as ["he", "she"]. "he" covers "him" and "his".
    style: "replace" writes "Anna", and "bracket" writes "she [Anna]".
    """
    if not isinstance(doc_or_span, Doc | Span):
        raise BpmError(
            f"resolve takes a Doc or a Span, not {type(doc_or_span).__name__}. "
            "Run the pipeline first: resolve(nlp(text))."
        )
    if min_confidence is not None and not (
        isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
    ):
        raise BpmError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}.")
    if style not in STYLES:
        raise BpmError(f"style must be 'replace' or 'bracket', not {style!r}.")
    chunk = doc_or_span[:]
    resolver = _Resolver(chunk.doc, isinstance(doc_or_span, Doc), min_confidence, speakers)
    resolver.wanted = _wanted(pronouns, speakers)
    resolver.is_bracketed = style == "bracket"
    changes = resolver.changes(chunk, descriptions)
    return _apply(chunk, doc_or_span.text, changes)


def _wanted(pronouns: Iterable[str] | None, speakers: bool) -> set[str]:
    if pronouns is None:
        return {p.base for p in PRONOUNS.values() if p.person == 3 or speakers}
    words = [pronouns] if isinstance(pronouns, str) else list(pronouns)
    if unknown := [word for word in words if str(word).lower() not in PRONOUNS]:
        raise BpmError(f"pronouns takes personal pronouns such as 'she', not {unknown[0]!r}.")
    return {PRONOUNS[word.lower()].base for word in words}


def _apply(chunk: Span, source: str, changes: list[Change]) -> Resolved:
    pieces = []
    edits: list[Edit] = []
    offset = position = chunk.start_char
    size = 0
    for start, end, new, confidence in sorted(changes, key=lambda change: change[:3]):
        old = chunk.doc[start:end]
        if old.start_char < position or end > chunk.end or old.text == new:
            continue
        pieces += [source[position - offset : old.start_char - offset], new]
        size += old.start_char - position
        bounds = (old.start_char, old.end_char, size, size + len(new))
        edits.append(Edit(*bounds, old.text, new, confidence))
        position, size = old.end_char, size + len(new)
    return Resolved("".join(pieces) + source[position - offset :], edits)


class _Resolver:
    def __init__(
        self, doc: Doc, thorough: bool, min_confidence: float | None, speakers: bool
    ) -> None:
        self.doc = doc
        self.index = index_of(doc, thorough=thorough)
        self.min_confidence = min_confidence
        self.speakers = speakers
        self.wanted: set[str] = set()
        self.is_bracketed = False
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
                if pronoun.person < 3 and pronoun.base in said and not self.is_bracketed:
                    owner = said[pronoun.base]
                    changes += _rated(rewriter.replace_reflexive(token, owner), owner)
                continue
            if pronoun.base not in self.wanted:
                continue
            slot, place = self._slot(token)
            referent = self._referent(token, place, token, ())
            found = rewriter.replace_pronoun(slot, referent, self.apostrophe) if referent else []
            if referent and found:
                if self.is_bracketed:
                    words = self.doc[token.i : slot.last.i + 1]
                    found = [Change(words.start, words.end, f"{words.text} [{referent.text}]")]
                changes += _rated(found, referent)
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

    def _is_sure(self, place: Place, confidence: float | None, target: int | None = None) -> bool:
        """Whether a name with this confidence may be put in for the mention at `place`."""
        entry, i = place
        if confidence is not None:
            least = entry.chain.threshold if self.min_confidence is None else self.min_confidence
            return confidence >= (least or 0.0)
        if not self.min_confidence:
            return True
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
            elif referent := self._main_of(place, head_of(mention), ()):
                changes = rewriter.replace_description(mention, referent, self.apostrophe)
                if changes:
                    named.add(entry)
                    if self.is_bracketed:
                        words = self.doc[changes[0].start : changes[0].end]
                        changes = [changes[0]._replace(text=f"{words.text} [{referent.text}]")]
                    return _rated(changes, referent)
        return []

    def _referent(
        self, pronoun: Token, place: Place | None, site: Token, outer: tuple[Entry, ...]
    ) -> Referent | None:
        """What `pronoun` stands for, worded for `site`, inside the main mentions of `outer`."""
        person, base, _ = PRONOUNS[plain(pronoun)]
        speaker = speaker_at(self.doc, pronoun.i) if base == "i" else None
        if place is None:
            return Referent(speaker, confidence=1.0) if speaker else None
        entry, i = place
        confidence: float | None = 1.0
        if not speaker and base != "we" and (person < 3 or self.speakers):
            confidence = entry.chain.name_confidences[i]
            if person < 3 and entry.chain.threshold is not None:
                confidence = 1.0
            if self._is_sure(place, confidence, entry.pronouns(self.doc).get("i")):
                speaker = Chain(self.doc, entry).speaker
        referent = None if speaker and person < 3 else self._main_of(place, site, outer)
        if speaker and not referent:
            confidence = 1.0 if person < 3 else confidence
            return Referent(speaker, False, entry.pronouns(self.doc).keys(), confidence)
        return referent

    def _is_circular(self, entry: Entry, site: Token, outer: tuple[Entry, ...]) -> bool:
        phrase = entry.main(self.doc)[1]
        is_inside = any(part.start <= site.i < part.end for part in phrase.parts)
        return entry in outer or (is_inside and phrase.kind > Kind.PRONOUN)

    def _main_of(self, place: Place, site: Token, outer: tuple[Entry, ...]) -> Referent | None:
        doc, entry = self.doc, place[0]
        own = confidence = entry.chain.name_confidences[place[1]]
        # A name inside another counts towards the confidence of the whole.
        if (own is None or not outer) and not self._is_sure(place, own):
            return None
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
            nonlocal confidence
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
            if own is not None and referent.confidence is not None:
                is_doubtful = referent.confidence < min(own, entry.chain.threshold or 0.0)
                if is_doubtful and (article := rewriter.without_owner(slot)):
                    return article
                confidence = min(confidence or 0.0, referent.confidence)
            return rewriter.pronoun_form(slot, referent, self.apostrophe)

        text = rewriter.phrase_text(doc, phrase, inner)
        if not text or not (outer or self._is_sure(place, confidence)):
            return None
        return Referent(text, phrase.is_plural, entry.pronouns(doc).keys(), confidence)


def _rated(changes: list[Change], referent: Referent) -> list[Change]:
    return [change._replace(confidence=referent.confidence) for change in changes]
