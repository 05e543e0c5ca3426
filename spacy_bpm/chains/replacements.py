"""Go through a stretch of text and choose the mentions to replace."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from spacy.tokens import Span, Token

from ..lang.grammar_types import Change, Kind, Pronoun, Referent
from .index import Entry
from .referents import Referents


class Replacement(NamedTuple):
    """The change to one mention and then those to its verbs, which are made all or not at all."""

    changes: list[Change]
    confidence: float | None


class Replacer:
    """Finds the replacements in one stretch of text.

    bases: The pronouns to replace, or None for those of the third person, and for the others
        too if `referents` names speakers.
    """

    def __init__(
        self, referents: Referents, bases: Set[str] | None, descriptions: bool, brackets: bool
    ) -> None:
        self.referents = referents
        self.bases = bases
        self.descriptions = descriptions
        self.brackets = brackets
        self._named: set[Entry] = set()  # The chains whose full name the reader has seen.
        self._said: dict[str, Referent] = {}  # What "I" or "you" last became in this sentence.

    def __call__(self, chunk: Span) -> Iterator[Replacement]:
        grammar, rewriter = self.referents.grammar, self.referents.rewriter
        done = chunk.start
        for token in chunk:
            if self._said and rewriter.opens_sentence(token):
                self._said.clear()
            if token.i < done:
                continue
            found = self._name_in_full(token, chunk.end) if self.descriptions else None
            if found is None and (pronoun := grammar.pronoun_of(token)):
                found = self._replace_pronoun(token, pronoun)
            if found:
                done = found.changes[0].end
                yield found

    def _replace_pronoun(self, token: Token, pronoun: Pronoun) -> Replacement | None:
        referents, rewriter = self.referents, self.referents.rewriter
        if pronoun.case == "reflexive":
            referent = self._said.get(pronoun.base)
            if referent is None or self.brackets:
                return None
            return Replacement(rewriter.replace_reflexive(token, referent), referent.confidence)
        if not self._is_wanted(pronoun):
            return None
        slot, place = referents.slot(token)
        referent = referents.of_pronoun(token, pronoun, place, token)
        if referent and self.brackets:
            referent = referent._replace(is_plural=True)  # No verb has to agree with the name.
        changes = rewriter.replace_pronoun(slot, referent) if referent else []
        if not (referent and changes):
            return None
        if pronoun.person < 3:
            self._said[pronoun.base] = referent
        if place:
            self._named.add(place[0])
        return self._styled(changes, referent)

    def _is_wanted(self, pronoun: Pronoun) -> bool:
        if self.bases is None:
            return pronoun.person == 3 or self.referents.speakers
        return pronoun.base in self.bases

    def _name_in_full(self, first: Token, limit: int) -> Replacement | None:
        """Give the full name for a mention that starts at `first`, if the reader lacks it."""
        referents, grammar, doc = self.referents, self.referents.grammar, first.doc
        for end in referents.ends_from(first.i):
            entry, i = place = referents.index.by_bounds[first.i, end]
            if entry in self._named or end > limit:
                continue
            mention, phrase = entry.span(doc, i), entry.main(doc)[1]
            if phrase.kind < Kind.ROLE:
                continue
            if grammar.name_words(phrase.text) <= grammar.name_words(mention.text):
                self._named.add(entry)
                continue
            referent = referents.of_chain(place, grammar.head_of(mention))
            if referent and (changes := referents.rewriter.replace_description(mention, referent)):
                self._named.add(entry)
                return self._styled(changes, referent)
        return None

    def _styled(self, changes: list[Change], referent: Referent) -> Replacement:
        if self.brackets:
            start, end, _ = changes[0]
            words = self.referents.doc[start:end].text
            changes = [Change(start, end, f"{words} [{referent.text}]")]
        return Replacement(changes, referent.confidence)
