"""Work out what to call the entity behind a mention, and how sure that name is."""

from bisect import bisect_left
from collections.abc import Callable, Set

from spacy.tokens import Doc, Token

from ..lang.grammars import Kind, Phrase, Pronoun, Referent, Slot, grammar_of
from ..spans.members import StoredPlural
from ..spans.store import UNCALIBRATED
from .chain import Chain
from .index import Entry, Index, Place
from .speech import HEARER_THRESHOLD, SPEAKER_THRESHOLD, Party, Speech, is_organisation, speech_at
from .turns import addressee_at, speaker_at, voice_at

# "Her dentist's son's dog" is about as deep as a reader can follow.
DEEPEST_NESTING = 3
SURE = 1.0

# The chains whose names are being worded, from the outermost inwards.
Outer = tuple[Entry | None, ...]


class Referents:
    """Names the mentions of one Doc, and gives None for a name that is not sure enough."""

    def __init__(
        self, doc: Doc, index: Index, min_confidence: float | None, speakers: bool
    ) -> None:
        self.doc = doc
        self.index = index
        self.grammar = grammar_of(doc)
        self.rewriter = index.derive(doc, self.grammar.rewriter)
        self.min_confidence = min_confidence
        self.speakers = speakers

    def ends_from(self, start: int) -> list[int]:
        """Return the ends of the mentions that start at this token, longest first."""
        bounds = self.index.ordered_bounds
        first, last = (bisect_left(bounds, i, key=lambda b: b[0]) for i in (start, start + 1))
        return [end for _, end in bounds[first:last]]

    def slot(self, pronoun: Token) -> tuple[Slot, Place | None]:
        """Return what the chains say about a pronoun, and its place in them if it has one."""
        places = self.index.by_bounds
        i, last = pronoun.i, self.rewriter.last_of_pair(pronoun)
        first, second = places.get((i, i + 1)), places.get((last.i, last.i + 1))
        if first and second and first[0] is not second[0]:
            last = pronoun  # "Either he or she" is two people.
        place = places.get((i, last.i + 1)) or first or second
        is_owner = None
        if place is None and (i, i + 2) in places and self._stands_alone(pronoun):
            place = places[i, i + 2]
        elif any(end > last.i + 1 for end in self.ends_from(i)):
            is_owner = True
        elif place and (subject := self.rewriter.subject_over(pronoun)) is not None:
            doer = self.index.find(self.doc, subject.i, subject.i + 1)
            is_owner = doer is not None and doer[0] is place[0]
        return Slot(pronoun, last, is_owner), place

    def _stands_alone(self, pronoun: Token) -> bool:
        """Say whether the next word only goes with the pronoun, as in "they all"."""
        phrase = self.grammar.phrase_of(self.doc[pronoun.i : pronoun.i + 2], frozenset())
        return phrase.kind == Kind.PRONOUN and phrase.parts[0].head == pronoun.i

    def of_pronoun(
        self, token: Token, pronoun: Pronoun, place: Place | None, site: Token, outer: Outer = ()
    ) -> Referent | None:
        """Return what the pronoun at `token` stands for, worded for use at `site`."""
        quotation = voice_at(self.doc, token.i)[1]
        speech = speech_at(self.doc, token.i) if quotation else None
        if speech is None:
            return self._of_linked(token, pronoun, place, site, outer)
        if pronoun.person == 3:
            named = self._of_linked(token, pronoun, place, site, outer)
            return None if named and self._names_speaker(named, token, place, speech) else named
        is_labelled = place is not None and not place[0].chain.is_predicted
        if is_labelled and (named := self._of_linked(token, pronoun, place, site, outer)):
            return named
        if quotation != voice_at(self.doc, speech.quoted.start)[1]:
            return None  # The speaker quotes someone else.
        party, threshold = speech.speaker, SPEAKER_THRESHOLD
        if pronoun.person == 2:
            party, threshold = speech.hearer, HEARER_THRESHOLD
        elif not pronoun.is_speaker and not (party and is_organisation(self.doc, party)):
            named = self._of_linked(token, pronoun, place, site, outer)
            is_one = (
                named and not named.is_plural and self._names_speaker(named, token, place, speech)
            )
            return None if is_one else named
        if party is None or not self._passes(party.confidence, threshold):
            return None
        named = self.of_party(party, site, outer)
        return named and named._replace(confidence=_lower(party.confidence, named.confidence))

    def of_demonstrative(self, token: Token) -> Referent | None:
        """Return what the token stands for if it is a bare "that". Only a chat names one."""
        return None

    def _names_speaker(
        self, named: Referent, token: Token, place: Place | None, speech: Speech
    ) -> bool:
        """Say whether a quoted "he" or "they" would become the one who says it."""
        party = speech.speaker
        if party is None:
            return False
        own = party.place(self.doc)
        plural = self._plural_at(token)
        places = [place, *map(self.index.by_bounds.get, plural.members if plural else ())]
        if own and any(other and other[0] is own[0] for other in places):
            return True
        phrase = own[0].main(self.doc)[1] if own else party.phrase(self.doc)
        words, said = self.grammar.name_words(phrase.text), self.grammar.name_words(named.text)
        return words == said or (phrase.kind == Kind.NAME and said <= words)

    def of_party(self, party: Party, site: Token, outer: Outer = ()) -> Referent | None:
        """Return the name of a quotation's speaker or hearer, worded for use at `site`."""
        head, place = self.doc[party.end - 1], party.place(self.doc)
        if len(outer) > DEEPEST_NESTING:
            return None
        if pronoun := self.grammar.pronoun_of(head):
            return self.of_pronoun(head, pronoun, place, site, outer)
        own, bases = party.phrase(self.doc), place[0].pronouns(self.doc).keys() if place else set()
        named = self.of_chain(place, site, outer) if place else None
        words = self.grammar.name_words
        # A doubtful link must not turn "said Tom" into someone else.
        if named and (own.kind < Kind.NAME or words(own.text) <= words(named.text)):
            return named
        phrase = own if site == head else self._fitted(own, bases, site)
        named = phrase and self._worded(phrase, SURE, None, site, (*outer, None))
        return named._replace(pronouns=bases) if named else None

    def _of_linked(
        self, token: Token, pronoun: Pronoun, place: Place | None, site: Token, outer: Outer
    ) -> Referent | None:
        """Return what the turns and the chains say of a pronoun."""
        bases = place[0].pronouns(self.doc).keys() if place else frozenset[str]()
        speaker = speaker_at(self.doc, token.i) if pronoun.is_speaker else None
        if speaker:
            return Referent(speaker, False, bases, SURE)
        plural = self._plural_at(token)
        if plural and not (place and _is_doubtful(plural) and self._has_name(place[0])):
            return self._of_members(plural, site, outer)
        if pronoun.person == 2 and not (place and Chain(self.doc, place[0]).speaker):
            addressee = addressee_at(self.doc, token.i)
            if addressee:
                return Referent(addressee, False, bases, SURE)
        if place is None:
            return None
        if pronoun.person == 3:
            named = self.of_chain(place, site, outer)
            return named or (self._of_speaker(place, False) if self.speakers else None)
        is_one_person = pronoun.is_speaker or pronoun.person == 2
        is_quoted = bool(voice_at(self.doc, token.i)[1])  # Then only a link says who it is.
        spoken = self._of_speaker(place, not is_quoted) if is_one_person else None
        return spoken or self.of_chain(place, site, outer)

    def of_chain(self, place: Place, site: Token, outer: Outer = ()) -> Referent | None:
        """Return the main mention of the chain at `place`, worded for use at `site`."""
        entry, i = place
        confidence, threshold = entry.name_confidence(self.doc, i), entry.chain.threshold
        # A name inside another is judged with the whole, whose confidence it may lower.
        if (confidence is None or not outer) and not self._is_sure(place, confidence):
            return None
        if len(outer) > DEEPEST_NESTING or self._is_circular(entry, site, outer):
            return None
        bases = entry.pronouns(self.doc).keys()
        phrase = self._fitted(entry.main(self.doc)[1], bases, site)
        if phrase is None:
            return None
        named = self._worded(phrase, confidence, threshold, site, (*outer, entry))
        if named is None or not (outer or self._is_sure(place, named.confidence)):
            return None
        return named._replace(pronouns=bases)

    def _fitted(self, phrase: Phrase, bases: Set[str], site: Token) -> Phrase | None:
        return self.rewriter.fitted(phrase, bases, site)

    def _of_speaker(self, place: Place, is_stated: bool) -> Referent | None:
        """Return the speaker of the chain at `place`, which is sure if the turns state it."""
        doc, (entry, i) = self.doc, place
        speaker = Chain(doc, entry).speaker
        if not speaker:
            return None
        confidence = entry.chain.name_confidences[i]
        if is_stated and entry.chain.threshold is not None:
            confidence = SURE
        pronouns = entry.pronouns(doc)
        own = (i for i in pronouns.values() if self._pronoun_at(entry.chain.starts[i]).is_speaker)
        if not self._is_sure(place, confidence, next(own, None)):
            return None
        return Referent(speaker, False, pronouns.keys(), SURE if is_stated else confidence)

    def _plural_at(self, token: Token) -> StoredPlural | None:
        plurals = self.index.plural_by_bounds
        if (token.i, token.i + 2) in plurals and self._stands_alone(token):
            return plurals[token.i, token.i + 2]
        return plurals.get((token.i, token.i + 1))

    def _has_name(self, entry: Entry) -> bool:
        return entry.main(self.doc)[1].kind >= Kind.DESCRIPTION

    def _of_members(self, plural: StoredPlural, site: Token, outer: Outer) -> Referent | None:
        """Return "Anna and Tom" for a plural with several antecedents."""
        if len(outer) > DEEPEST_NESTING:
            return None
        confidence = plural.confidence
        names = []
        for start, end in sorted(plural.members, key=self._main_start):
            if place := self.index.by_bounds.get((start, end)):
                member = self.of_chain(place, site, outer)
            else:
                phrase = self.grammar.phrase_of(self.doc[start:end], frozenset())
                member = self._worded(phrase, confidence, plural.threshold, site, (*outer, None))
            if member is None:
                speaker = self._pronoun_at(start).is_speaker and speaker_at(self.doc, start)
                if not (speaker and self.speakers and end == start + 1):
                    return None
                member = Referent(speaker)
            confidence = _lower(confidence, member.confidence)
            names.append(member.text)
        is_sure = bool(outer) or self._passes(confidence, plural.threshold)
        if len(set(names)) < len(names) or not is_sure:
            return None
        return Referent(self.grammar.list_text(names), True, frozenset(), confidence)

    def _main_start(self, bounds: tuple[int, int]) -> int:
        place = self.index.by_bounds.get(bounds)
        return place[0].chain.starts[place[0].main(self.doc)[0]] if place else bounds[0]

    def _worded(
        self,
        phrase: Phrase,
        own: float | None,
        threshold: float | None,
        site: Token,
        outer: Outer,
    ) -> Referent | None:
        """Word a phrase whose confidence is `own`, with a name for each pronoun inside it."""
        if phrase.kind < Kind.DESCRIPTION:
            return None
        doc, rewriter, confidence = self.doc, self.rewriter, own

        def inner(token: Token) -> str | None:
            nonlocal confidence
            pronoun = self._pronoun_at(token.i)
            # "My sister" is someone else in another mouth.
            is_moved = pronoun.person < 3 and voice_at(doc, token.i) != voice_at(doc, site.i)
            is_wanted = pronoun.person == 3 or is_moved or self.speakers
            if pronoun.case == "reflexive" or not is_wanted or rewriter.is_fixed(token):
                return token.text
            slot, place = self.slot(token)
            if place and self._is_circular(place[0], site, outer[:-1]):
                return None
            named = self.of_pronoun(token, pronoun, place, site, outer)
            if named is None or slot.last != token:
                return None if is_moved and phrase.kind < Kind.NAME else token.text
            if own is not None and named.confidence is not None:
                is_doubtful = named.confidence < min(own, threshold or 0.0)
                if is_doubtful and (article := rewriter.without_owner(slot)):
                    return article
            confidence = _lower(confidence, named.confidence)
            return rewriter.pronoun_form(slot, named)

        text = rewriter.phrase_text(doc, phrase, inner)
        return Referent(text, phrase.is_plural, frozenset(), confidence) if text else None

    def _pronoun_at(self, i: int) -> Pronoun:
        return self.grammar.pronoun_of(self.doc[i]) or Pronoun(3, "", "")

    def _is_circular(self, entry: Entry, site: Token, outer: Outer) -> bool:
        """Say whether the chain's name would end up inside itself."""
        phrase = entry.main(self.doc)[1]
        is_inside = any(part.start <= site.i < part.end for part in phrase.parts)
        return entry in outer or (is_inside and phrase.kind > Kind.PRONOUN)

    def _passes(self, confidence: float | None, threshold: float | None) -> bool:
        least = threshold if self.min_confidence is None else self.min_confidence
        if confidence is None:
            return not self.min_confidence and least != UNCALIBRATED
        return confidence >= (least or 0.0)

    def _is_sure(self, place: Place, confidence: float | None, target: int | None = None) -> bool:
        """Say whether a name may be put in at `place`.

        Where its confidence is unknown, the weakest link on the way to the mention `target`, by
        default the main one, stands in for it.
        """
        entry, i = place
        if confidence is None and self.min_confidence:
            confidence = entry.weakest_link(
                i, entry.main(self.doc)[0] if target is None else target
            )
        return self._passes(confidence, entry.threshold(self.doc, i))


MakeReferents = Callable[[Doc, Index, float | None, bool], Referents]


def _is_doubtful(plural: StoredPlural) -> bool:
    """Say whether a chain's own description, such as "the two firms", is the safer name."""
    return plural.confidence is not None and plural.confidence < (plural.threshold or 0.0)


def _lower(confidence: float | None, other: float | None) -> float | None:
    return confidence if confidence is None or other is None else min(confidence, other)
