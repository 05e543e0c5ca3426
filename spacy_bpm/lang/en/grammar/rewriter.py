"""Rewrite one mention at a time, with the changes that its verbs need."""

from collections.abc import Callable, Set
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from . import verbs, word_forms
from .heads import POSSESSIVE_MARKS
from .main_mention import name_words
from .short_phrase import Kind, Phrase, phrase_of, tidy
from .word_classes import (
    DETERMINERS,
    PRONOUNS,
    TITLES,
    opens_sentence,
    plain,
    rights_of,
    word_before,
)


class Referent(NamedTuple):
    """What to call an entity inside a sentence."""

    text: str
    is_plural: bool = False
    pronouns: Set[str] = frozenset()
    confidence: float | None = None


class Change(NamedTuple):
    """New text for the tokens from `start` to `end`."""

    start: int
    end: int
    text: str
    confidence: float | None = None


class Slot(NamedTuple):
    """A pronoun as a mention."""

    pronoun: Token
    last: Token  # The "she" of "he or she"; otherwise the pronoun itself.
    # True if the chains make a "her" possessive: it opens a longer mention, or it refers to the
    # subject of its verb, whose object would be "herself". False if it has another subject.
    is_owner: bool | None


def pronoun_form(slot: Slot, referent: Referent, apostrophe: str) -> str:
    if plain(slot.last) == "his" or word_forms.is_possessive(slot.pronoun, slot.is_owner):
        return word_forms.possessive_of(referent.text, referent.is_plural, apostrophe)
    return referent.text


def without_owner(slot: Slot) -> str | None:
    """Return the article that makes "the car" of "his car", or None if none can stand there."""
    following = slot.last.doc[slot.last.i + 1 : slot.last.i + 2].text.lower()
    return "the" if slot.pronoun.dep_ == "poss" and following != "own" else None


def replace_pronoun(slot: Slot, referent: Referent, apostrophe: str) -> list[Change]:
    """The changes that put `referent` in the pronoun's place; none if it has to stay."""
    pronoun, last, _ = slot
    person, base, case = PRONOUNS[plain(pronoun)]
    if case == "reflexive" or word_forms.is_fixed(pronoun):
        return []
    if person == 3 and verbs.is_question_tag(pronoun):
        return []
    text = word_forms.cased_like(pronoun_form(slot, referent, apostrophe), pronoun)
    if pronoun.i and pronoun.nbor(-1).is_alpha and not pronoun.nbor(-1).whitespace_:
        text = " " + text  # "get'em"
    changes = [Change(pronoun.i, last.i + 1, text)]
    if case not in {"subject", "either"}:
        return changes
    becomes_singular = base in {"they", "i", "you", "we"} and not referent.is_plural
    agreeing = verbs.agreeing_verbs(pronoun, case == "subject") if becomes_singular else []
    if agreeing is None:
        return []
    clitic = verbs.clitic_after(last)
    if clitic is not None:
        agreeing = [verb for verb in agreeing if verb != clitic]
        word = verbs.spell_out(clitic)
        changes.append(_verb_change(clitic, verbs.singular_of(word) if becomes_singular else word))
    for verb in agreeing:
        word = verbs.CLITICS.get(plain(verb), plain(verb))
        if verbs.singular_of(word) != word:
            changes.append(_verb_change(verb, verbs.singular_of(word)))
    return changes


def _verb_change(verb: Token, word: str) -> Change:
    if verb.text.isupper():
        word = word.upper()
    elif verb.text[0].isupper():
        word = word.capitalize()
    is_attached = plain(verb) in verbs.CLITICS and verb.i and not verb.nbor(-1).whitespace_
    return Change(verb.i, verb.i + 1, " " + word if is_attached else word)


def replace_reflexive(pronoun: Token, referent: Referent) -> list[Change]:
    """Put "myself" in the third person, once its "I" has become a name."""
    known = [form for base, form in word_forms.REFLEXIVES.items() if base in referent.pronouns]
    word = known[0] if len(known) == 1 and not referent.is_plural else "themselves"
    return [Change(pronoun.i, pronoun.i + 1, word_forms.cased_like(word, pronoun))]


def says_name(mention: Span, name: Phrase) -> bool:
    """Whether the mention already has every word of the name."""
    return name_words(name.text) - TITLES <= name_words(mention.text)


def replace_description(mention: Span, referent: Referent, apostrophe: str) -> list[Change]:
    """The changes that turn "the company" or "Marsh" into the full name."""
    doc = mention.doc
    phrase = phrase_of(mention, referent.pronouns)
    part = phrase.parts[0]
    head = doc[part.head]
    if len(phrase.parts) > 1 or phrase.kind < Kind.DESCRIPTION:
        return []
    rest = [token for token in doc[part.end : mention.end] if not token.is_space]
    has_mark = bool(rest) and plain(rest[0]) in POSSESSIVE_MARKS
    if phrase.kind < Kind.NAME:
        is_restricted = bool(rest) and not has_mark and not rest[0].is_punct
        disagrees = head.dep_ in verbs.SUBJECTS and phrase.is_plural != referent.is_plural
        is_indefinite = plain(doc[part.start]) in {"a", "an"}
        is_named_here = any(child.dep_ == "appos" for child in rights_of(head))
        if is_restricted or disagrees or is_indefinite or is_named_here:
            return []
        if word_forms.is_predicate(head):
            return []
    text = referent.text
    before = word_before(doc[part.start])
    is_modifier = before is not None and before.dep_ in {"det", "amod", "poss"}
    if is_modifier or (before is not None and not before.dep and plain(before) in DETERMINERS):
        text = text.removeprefix("the ")  # "the US economy"
    end = part.end
    is_merged_possessive = not phrase.text.endswith(doc[end - 1].text.split()[-1])
    if has_mark or is_merged_possessive:
        text = word_forms.possessive_of(text, referent.is_plural, apostrophe)
        end = rest[0].i + 1 if has_mark else end
    first = doc[part.start]
    if phrase.kind < Kind.NAME and doc[part.start : end].text.isupper() and len(mention) > 1:
        text = text.upper()
    elif opens_sentence(first) and not first.is_lower and not text[1:2].isupper():
        text = text[0].upper() + text[1:]
    return [Change(part.start, end, text)]


def phrase_text(doc: Doc, phrase: Phrase, inner: Callable[[Token], str | None]) -> str | None:
    """The phrase inside a sentence, with `inner(pronoun)` in the place of each pronoun.

    None if `inner` gives None: the phrase would then mean something else where it is wanted.
    """
    text = ""
    for part in phrase.parts:
        words = ""
        for token in doc[part.start : part.end]:
            word = inner(token) if plain(token) in PRONOUNS else token.text
            if word is None:
                return None
            words += word + token.whitespace_
        words = tidy(words, doc[part.end - 1])
        text += part.joint + word_forms.running_form(words, doc, part)
    return text
