"""`resolve`: a text with names in the place of its pronouns."""

import warnings
from collections.abc import Iterable, Iterator, Set
from numbers import Real
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..documents.prose_view import ProseView
from ..errors import BpmError
from ..lang.grammars import Change, Kind, Phrase, Pronoun, Referent, grammar_of
from .edits import Edit, Resolved
from .index import Entry, Index, Place, find_mention, index_of
from .referents import MakeReferents, Referents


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
            elif found is None and (self.bases is None or "it" in self.bases):
                found = self._replace_demonstrative(token)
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

    def _replace_demonstrative(self, token: Token) -> Replacement | None:
        referent = self.referents.of_demonstrative(token)
        if referent is None:
            return None
        text = referent.text
        if token.is_title and not text[1:2].isupper():
            text = text[0].upper() + text[1:]
        return self._styled([Change(token.i, token.i + 1, text)], referent)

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
    """Replace third-person pronouns with the name of their chain, and return text and edits.

    doc_or_span: The text. A Span is resolved with the chains of its whole Doc.
    min_confidence: Make only the edits whose confidence is at least this. None takes the
        threshold that came with the weights, and 0 replaces everything.
    descriptions: Where the text first mentions an entity as "the company" or "Marsh", give
        its full name.
    speakers: Replace "I", "you" and "we" too, where it is known who they are.
    pronouns: Replace only these, such as ["he", "she"]. "he" covers "him" and "his".
    style: "replace" writes "Anna", and "bracket" writes "she [Anna]". A language that has no
        grammar of its own always gets brackets.
    """
    return resolve_with(
        Referents, doc_or_span, min_confidence, descriptions, speakers, pronouns, style
    )


def resolve_with(
    make_referents: MakeReferents,
    doc_or_span: Doc | Span,
    min_confidence: float | None = None,
    descriptions: bool = False,
    speakers: bool = False,
    pronouns: Iterable[str] | None = None,
    style: str = "replace",
) -> Resolved:
    """Do what `resolve` does, with the names that these referents give."""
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
    doc = chunk.doc
    grammar = grammar_of(doc)
    bases = None if pronouns is None else grammar.bases_of(_listed(pronouns))
    index = index_of(doc, thorough=isinstance(doc_or_span, Doc))
    if min_confidence is None:
        _warn_if_unrated(index)
    view = index.view
    prose = view.inner(chunk) if view else chunk
    referents = make_referents(prose.doc, index_of(prose.doc), min_confidence, speakers)
    brackets = style == "bracket" or not grammar.can_replace
    replacements = Replacer(referents, bases, descriptions, brackets)(prose)
    if view:
        replacements = _in_markup(view, replacements)
    return _apply(chunk, doc_or_span.text, replacements)


def _warn_if_unrated(index: Index) -> None:
    if index.lacks_confidences:
        warnings.warn(
            "It is unknown how sure some of this Doc's chains are, so their names are not put in. "
            "If the weights are your own, run `spacy-bpm calibrate` on them. If the Doc is a copy "
            "of an old or edited one, run the pipe on it again. To replace everything anyway, "
            "pass min_confidence=0.",
            stacklevel=3,
        )


class _Namer(Referents):
    """Names a mention on its own, where no name has to fit into the sentence."""

    def name(self, words: Span) -> str | None:
        place, head = self.index.find(self.doc, words.start, words.end), self.grammar.head_of(words)
        if pronoun := self.grammar.pronoun_of(head):
            self.speakers = pronoun.person < 3
            named = self.of_pronoun(head, pronoun, place or self.slot(head)[1], head)
        elif place:
            named = self._of_noun(place, head)
        else:
            return self._lone_name(words, head)
        return named.text if named else None

    def _of_noun(self, place: Place, head: Token) -> Referent | None:
        entry, i = place
        main_place, main = entry.main(self.doc)
        own = self.grammar.phrase_of(entry.span(self.doc, i), entry.pronouns(self.doc).keys())
        is_main = i == main_place or own.text == main.text
        named = None if is_main else self.of_chain(place, head)
        if named or not (is_main or own.kind == Kind.NAME):
            return named
        # A name whose link is doubtful still names its own entity.
        threshold = entry.chain.threshold
        return self._worded(main if is_main else own, 1.0, threshold, head, (entry,))

    def _lone_name(self, words: Span, head: Token) -> str | None:
        """Return the name that `head` is the head of, though it is in no chain."""
        if len(words) == 1:
            if head.dep_.startswith(("compound", "flat")):
                return None
            end = head.i + 1
            while end < len(self.doc) and self.doc[end].ent_iob_ == "I":
                end += 1
            words = self.doc[head.left_edge.i : end]
        phrase = self.grammar.phrase_of(words, frozenset())
        return phrase.text if head.pos_ == "PROPN" and phrase.kind == Kind.NAME else None

    def _fitted(self, phrase: Phrase, bases: Set[str], site: Token) -> Phrase:
        return super()._fitted(phrase, bases, site) or phrase


def name_of(words: Span) -> str | None:
    """Return the name of what a mention refers to, or None if it has none that is sure enough."""
    find_mention(words.doc, words.start, words.end)  # This notices a hand edit.
    index = index_of(words.doc)
    _warn_if_unrated(index)
    if index.view and words.start in index.view.foreign:
        return None
    prose = index.view.inner(words) if index.view else words
    return _Namer(prose.doc, index_of(prose.doc), None, False).name(prose) if len(prose) else None


def _in_markup(view: ProseView, replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    """Carry replacements from the prose to its document, but for those that would break it."""
    for changes, confidence in replacements:
        if all(view.allows(*change) for change in changes):
            moved = [
                Change(*change)
                for start, end, text in changes
                if text != view.doc[start:end].text
                for change in view.written(start, end, text)
            ]
            yield Replacement(moved, confidence)


def _listed(pronouns: Iterable[str]) -> list[str]:
    is_one = isinstance(pronouns, str) or not isinstance(pronouns, Iterable)
    words = [pronouns] if is_one else list(pronouns)
    if not all(isinstance(word, str) for word in words):
        raise BpmError(f"pronouns takes a list of words such as ['he', 'she'], not {pronouns!r}.")
    return [str(word).strip() for word in words]


def _apply(chunk: Span, source: str, replacements: Iterable[Replacement]) -> Resolved:
    """Make the replacements in `source`, which is the text of `chunk`."""
    changes = [(change, found.confidence) for found in replacements for change in found.changes]
    pieces = []
    edits: list[Edit] = []
    offset = position = chunk.start_char
    size = 0
    for (start, end, new), confidence in sorted(changes, key=lambda rated: rated[0]):
        old = chunk.doc[start:end]
        if old.start_char < position or end > chunk.end or old.text == new:
            continue
        pieces += [source[position - offset : old.start_char - offset], new]
        size += old.start_char - position
        bounds = (old.start_char, old.end_char, size, size + len(new))
        edits.append(Edit(*bounds, old.text, new, confidence))
        position, size = old.end_char, size + len(new)
    return Resolved("".join(pieces) + source[position - offset :], edits)
