"""Rewrite one mention at a time, with the changes that its verbs need."""

import re
from collections.abc import Callable, Set

from spacy.tokens import Doc, Span, Token

from ...grammars import Change, Kind, Phrase, Referent, Slot
from ...quote_edges import quotation_numbers
from . import fixed_uses, verbs, word_forms
from .heads import POSSESSIVE_MARKS, is_modifier
from .main_mention import may_become
from .short_phrase import PLURAL_END, is_bare, phrase_of, tidy, without_tail
from .word_classes import (
    DETERMINERS,
    PRONOUNS,
    has_own_capital,
    opens_sentence,
    plain,
    rights_of,
    word_before,
)

_BARE_NAME = re.compile(r"(?!The )[A-Z]\S*(?: [A-Z]\S*)+")


class EnglishRewriter:
    """Puts names into one English Doc. The `Rewriter` protocol describes the methods."""

    opens_sentence = staticmethod(opens_sentence)
    last_of_pair = staticmethod(fixed_uses.last_of_pair)
    subject_over = staticmethod(word_forms.subject_over)
    is_fixed = staticmethod(fixed_uses.is_fixed)

    def __init__(self, doc: Doc) -> None:
        self.apostrophe = word_forms.apostrophe_of(doc)
        self.quotations = quotation_numbers(doc)

    def fitted(self, phrase: Phrase, pronouns: Set[str], site: Token) -> Phrase | None:
        doc, part = site.doc, phrase.parts[0]
        head = doc[part.head]
        if site.dep_ == "nsubj" and head.dep_ == "attr" and head.head == site.head:
            return None  # "Anna is Anna"
        if "you" in pronouns and phrase.kind < Kind.NAME and head.dep_ in {"npadvmod", "intj"}:
            return None  # "Sir" or "dear" is no name for whoever is addressed.
        has_article = phrase.kind == Kind.DESCRIPTION and not is_bare(doc, part)
        if word_forms.is_partitive(site) and (len(phrase.parts) > 1 or is_bare(doc, part)):
            return None  # "one of people"
        if plain(site) == "it" and "it" in pronouns and phrase.is_plural and has_article:
            return None  # "the players is"
        if plain(site) in word_forms.THEY and "they" in pronouns and not phrase.is_plural:
            quotation, own = self.quotations[site.i], self.quotations[head.i]
            partners = head.conjuncts if head.dep and len(phrase.parts) == 1 else ()
            if quotation not in {0, own} or any(not part.start <= t.i < part.end for t in partners):
                return None  # More likely "they" are not the one who is quoted, or are both.
        is_lone = part.start == head.i and is_bare(doc, part) and "they" not in pronouns
        if is_lone and head.is_title and has_own_capital(head) is None and not site.is_title:
            return None  # "Rust" may be a language or a stain.
        # In "the police in Belgium's raid", the raid would seem to be Belgium's.
        is_owner = plain(site) in PRONOUNS and word_forms.is_possessive(site, None)
        return without_tail(doc, phrase) if is_owner else phrase

    def phrase_text(
        self, doc: Doc, phrase: Phrase, inner: Callable[[Token], str | None]
    ) -> str | None:
        if not phrase.is_sure:
            return None
        text = ""
        for part in phrase.parts:
            words = ""
            for token in doc[part.start : part.end]:
                word = inner(token) if plain(token) in PRONOUNS else token.text
                if word is None:
                    return None
                words += word + token.whitespace_
            words = tidy(doc[part.start : part.end], words)
            text += part.joint + word_forms.running_form(words, doc, part)
        return text

    def pronoun_form(self, slot: Slot, referent: Referent) -> str:
        text = self._in_form(slot, referent)
        return (self.without_owner(slot) or text) if word_forms.is_clumsy(text) else text

    def _in_form(self, slot: Slot, referent: Referent) -> str:
        if plain(slot.last) == "his" or word_forms.is_possessive(slot.pronoun, slot.is_owner):
            return word_forms.possessive_of(referent.text, referent.is_plural, self.apostrophe)
        return referent.text

    def without_owner(self, slot: Slot) -> str | None:
        following = slot.last.doc[slot.last.i + 1 : slot.last.i + 2].text.lower()
        return "the" if slot.pronoun.dep_ == "poss" and following != "own" else None

    def replace_pronoun(self, slot: Slot, referent: Referent) -> list[Change]:
        pronoun, last, _ = slot
        person, base, case, _ = PRONOUNS[plain(pronoun)]
        if case == "reflexive" or fixed_uses.is_fixed(pronoun):
            return []
        if person == 3 and verbs.is_question_tag(pronoun):
            return []
        text = self._in_form(slot, referent)
        if word_forms.is_clumsy(text) or fixed_uses.is_half_of_pair(pronoun, last):
            return []
        is_caused = plain(word_before(pronoun) or pronoun) in word_forms.CAUSING
        if case == "her" and is_caused and not slot.is_owner and text != referent.text:
            return []  # "Tom made her smile"
        text = word_forms.cased_like(text, pronoun)
        if last.doc[last.i + 1 : last.i + 2].text == ".":
            text = text.removesuffix(".")  # "Acme Inc."
        if pronoun.i and pronoun.nbor(-1).is_alpha and not pronoun.nbor(-1).whitespace_:
            text = " " + text  # "get'em"
        changes = [Change(pronoun.i, last.i + 1, text)]
        if word_forms.is_quantified(pronoun) and (case == "object" or not referent.is_plural):
            return []
        if case not in {"subject", "either"}:
            return changes
        becomes_singular = base in {"they", "i", "you", "we"} and not referent.is_plural
        agreeing = verbs.agreeing_verbs(pronoun, case == "subject") if becomes_singular else []
        may_be_plural = referent.pronouns == {"they"} and PLURAL_END.search(referent.text)
        if agreeing is None or (agreeing and may_be_plural):
            return []
        clitic = verbs.clitic_after(last)
        if clitic is not None:
            agreeing = [verb for verb in agreeing if verb != clitic]
            if (word := verbs.spell_out(clitic)) is None:
                return []
            changes.append(
                _verb_change(clitic, verbs.singular_of(word) if becomes_singular else word)
            )
        for verb in agreeing:
            word = verbs.CLITICS.get(plain(verb), plain(verb))
            if verbs.singular_of(word) != word:
                changes.append(_verb_change(verb, verbs.singular_of(word)))
        return changes

    def replace_reflexive(self, pronoun: Token, referent: Referent) -> list[Change]:
        known = [form for base, form in word_forms.REFLEXIVES.items() if base in referent.pronouns]
        word = known[0] if len(known) == 1 and not referent.is_plural else "themselves"
        return [Change(pronoun.i, pronoun.i + 1, word_forms.cased_like(word, pronoun))]

    def replace_description(self, mention: Span, referent: Referent) -> list[Change]:
        doc = mention.doc
        phrase = phrase_of(mention, referent.pronouns)
        part = phrase.parts[0]
        head = doc[part.head]
        if len(phrase.parts) > 1 or phrase.kind < Kind.DESCRIPTION or not phrase.is_sure:
            return []
        rest = [token for token in doc[part.end : mention.end] if not token.is_space]
        has_mark = bool(rest) and plain(rest[0]) in POSSESSIVE_MARKS
        if phrase.kind < Kind.NAME:
            is_restricted = bool(rest) and not has_mark and not rest[0].is_punct
            # "The firm was" can become "General Motors was", though not "The Beatles was".
            is_one = not phrase.is_plural and _BARE_NAME.fullmatch(referent.text)
            is_plural = referent.is_plural and not is_one
            disagrees = head.dep_ in verbs.SUBJECTS and phrase.is_plural != is_plural
            is_indefinite = plain(doc[part.start]) in {"a", "an"}
            is_named_here = any(child.dep_ == "appos" for child in rights_of(head))
            is_predicate = head.dep_ in {"attr", "appos", "oprd"} or plain(head.head) == "as"
            if is_restricted or disagrees or is_indefinite or is_named_here or is_predicate:
                return []
            if any(token.ent_type_ == "ORDINAL" for token in doc[part.start : part.head]):
                return []  # "The first cup" is one of many.
        if phrase.kind >= Kind.ROLE and not may_become(doc, phrase, referent):
            return []
        text = referent.text
        before = word_before(doc[part.start])
        is_modified = before is not None and (
            before.dep_ in {"det", "amod", "poss"} if before.dep else plain(before) in DETERMINERS
        )
        if is_modified or (is_modifier(head) and plain(doc[part.start]) not in DETERMINERS):
            text = text.removeprefix("the ")  # "the US economy", "US states"
        end = part.end
        is_merged_possessive = not phrase.text.endswith(doc[end - 1].text.split()[-1])
        if has_mark or is_merged_possessive:
            text = word_forms.possessive_of(text, referent.is_plural, self.apostrophe)
            end = rest[0].i + 1 if has_mark else end
        first = doc[part.start]
        if phrase.kind < Kind.NAME and doc[part.start : end].text.isupper() and len(mention) > 1:
            text = text.upper()
        elif opens_sentence(first) and not first.is_lower and not text[1:2].isupper():
            text = text[0].upper() + text[1:]
        return [Change(part.start, end, text)]


def _verb_change(verb: Token, word: str) -> Change:
    if verb.text.isupper():
        word = word.upper()
    elif verb.text[0].isupper():
        word = word.capitalize()
    is_attached = plain(verb) in verbs.CLITICS and verb.i and not verb.nbor(-1).whitespace_
    return Change(verb.i, verb.i + 1, " " + word if is_attached else word)
