"""A grammar for any language. It reads parts of speech, morphology, entities and the tree.

Labels of dependencies differ by language, and are never read. Names only go in brackets.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from spacy.tokens import Doc, Span, Token

from ..grammars import Change, Grammar, Kind, Part, Phrase, Pronoun, Referent, Slot
from ..naming import Naming
from .persons import listed_person

NOUNS = frozenset({"NOUN", "PROPN"})
_NOT_PERSONAL = frozenset({"Rel", "Int", "Ind", "Neg", "Tot"})


def base_of(word: str) -> str:
    """Return the form by which a pronoun is listed. Each form is its own."""
    return word.lower().replace("’", "'").lstrip("-")


def pronoun_of(token: Token) -> Pronoun | None:
    """Return what pronoun the token would be as a mention of its own, or None if it is none."""
    if not token.pos:
        is_stop_word = token.is_stop and not token.ent_type
        return _pronoun(token, {}) if is_stop_word else None
    # Taggers often take a clitic such as "la" for the article, which is never a mention alone.
    is_clitic_host = token.pos_ in {"VERB", "AUX"} and "Prs" in token.morph.get("PronType", [])
    if token.pos_ not in {"PRON", "DET"} and not is_clitic_host:
        return None
    features = token.morph.to_dict()
    if _NOT_PERSONAL.intersection(token.morph.get("PronType", [])) and "Poss" not in features:
        return None
    return _pronoun(token, features)


def _pronoun(token: Token, features: dict[str, str]) -> Pronoun:
    base, is_possessive = base_of(token.text), "Poss" in features
    marked = features.get("Person[psor]") or features.get("Person", "")
    # The number of a possessive may be that of the thing owned.
    number = features.get("Number[psor]" if is_possessive else "Number")
    person, is_speaker = listed_person(token.doc.lang_, base) or (
        int(marked) if marked in {"1", "2"} else 2 if _is_polite(token) else 3,
        marked == "1" and number == "Sing",
    )
    case = "reflexive" if "Reflex" in features and not is_possessive else ""
    return Pronoun(person, base, case, is_speaker)


def _is_polite(token: Token) -> bool:
    """A capital within a sentence marks polite address, as in German "Sie" and Italian "Lei"."""
    if not (token.i and token.is_title) or token.is_sent_start:
        return False
    return is_word(token.nbor(-1)) or token.nbor(-1).text == ","


def is_name(token: Token) -> bool:
    """Say whether the token is a word of a name."""
    if token.pos:
        is_marked = token.pos_ in {"NOUN", "ADJ", "X"} and bool(token.ent_type)
        return token.pos_ == "PROPN" or (is_marked and token.text[0].isupper())
    return bool(token.ent_type) or (token.text[0].isupper() and not token.is_stop)


def is_word(token: Token) -> bool:
    """Say whether the token has a letter or a digit."""
    return any(character.isalnum() for character in token.text)


def head_of(span: Span) -> Token:
    """Return the word that a phrase is about. Without a parse, that is its first noun."""
    if len(span) == 1:
        return span[0]
    if span[0].dep and span.root.pos_ in {*NOUNS, "PRON", "NUM", "ADJ", "VERB"}:
        return span.root
    words = [token for token in span if is_word(token)] or [span[0]]
    return next((token for token in words if token.pos_ in NOUNS), words[-1])


def conjunction_of(span: Span, head: Token) -> Token | None:
    """Return the word that joins the phrase's head to a last conjunct, or None."""
    for token in reversed(list(span.doc[head.i + 1 : span.end - 1])):
        if token.pos_ != "CCONJ" or token.ent_iob_ == "I":
            continue
        # Some parsers hang it from the conjunct before, and others from the one after.
        conjunct = token.head
        if not span.start <= conjunct.i < span.end:  # The parser has cut the phrase in two.
            return token
        if conjunct.i > token.i and conjunct.pos_ in {*NOUNS, "PRON"}:
            conjunct = conjunct.head
        while conjunct.i > head.i and conjunct.head.i < conjunct.i and _is_listed(conjunct):
            conjunct = conjunct.head
        if conjunct == head or not token.dep:
            return token
    # In Chinese the last conjunct is the head.
    before = (t for t in head.lefts if t.pos_ == "CCONJ" and t.i > span.start)
    return next((t for t in before if t.nbor(-1).pos_ in NOUNS and t.nbor(-1).head == head), None)


def _is_listed(token: Token) -> bool:
    before = token.doc[token.left_edge.i - 1]
    return token.pos_ in NOUNS and "," in {before.text, token.left_edge.text}


def is_coordination(span: Span, head: Token) -> bool:
    """Say whether the phrase lists several things."""
    return conjunction_of(span, head) is not None


def name_in_apposition(span: Span, head: Token) -> Token | None:
    """Return the name that follows the noun in "le président Macron" or "mon frère, Tom"."""
    if head.pos_ != "NOUN" or is_name(head):
        return None
    for token in span.doc[head.i + 1 : span.end]:
        if is_name(token):
            is_owner = token.morph.get("Case", []) == ["Gen"] != head.morph.get("Case", [])
            return None if is_owner else token
        if token.text != "," and token.pos_ != "ADJ":
            break
    return None


LONGEST_PHRASE = 8  # In tokens. A longer description ends before its first preposition.
_BREAKS = frozenset(",;:([—–")
_DANGLING = frozenset({"ADP", "CCONJ", "SCONJ", "DET", "PRON", "AUX", "PART"})


def phrase_of(mention: Span, pronouns: Set[str]) -> Phrase:
    """Return a mention without its clauses and asides. The chain's pronouns are not needed."""
    doc, head = mention.doc, head_of(mention)
    conjunction = conjunction_of(mention, head)
    if conjunction is None:
        parts = [_part("", mention, head)]
    else:
        listed = doc[head.i + 1 if head.i < conjunction.i else mention.start : conjunction.i]
        commas = [t.i for t in listed if t.text in {",", "、"}]
        gap = " " if conjunction.whitespace_ or conjunction.nbor().is_space else ""
        starts = [mention.start, *(i + 1 for i in commas), conjunction.i + 1]
        ends = [*commas, conjunction.i, mention.end]
        joints = ["", *(doc[i].text + gap for i in commas), gap + conjunction.text + gap]
        items = zip(joints, map(doc.__getitem__, map(slice, starts, ends)), strict=True)
        parts = [_part(joint, item, head_of(item)) for joint, item in items if len(item)]
        parts = [part for part in parts if part.kind != Kind.CLAUSE] or parts
    text = "".join(part.joint + " ".join(doc[part.start : part.end].text.split()) for part in parts)
    kinds = [part.kind for part in parts]
    kind = max(min(kinds), min(max(kinds), Kind.DESCRIPTION))
    return Phrase(parts, text, kind, len(parts) > 1 or head.morph.get("Number", []) == ["Plur"])


def _part(joint: str, span: Span, head: Token) -> Part:
    if len(span) == 1 and (pronoun_of(head) or head.pos_ in {"PRON", "DET"} or not is_word(head)):
        return Part(joint, span.start, span.end, head.i, Kind.PRONOUN)
    name = head if is_name(head) else name_in_apposition(span, head)
    # Without tags a capital may be a German noun's, so every word must have one.
    if name is not None and (name.pos or name.ent_type or all(map(is_name, span))):
        return Part(joint, *_name_bounds(span, name), name.i, Kind.NAME)
    if head.pos_ in {"VERB", "AUX"} and span[0].pos_ != "DET":
        kind = Kind.CLAUSE
    else:
        kind = Kind.PRONOUN if head.pos_ == "PRON" else Kind.DESCRIPTION
    return Part(joint, *_description_bounds(span, head), head.i, kind)


def _name_bounds(span: Span, name: Token) -> tuple[int, int]:
    """Widen a word of a name to its entity and to the words of names beside it."""
    doc, start, end = span.doc, name.i, name.i + 1

    def is_joined(left: Token, right: Token) -> bool:
        is_hyphen = "-" in {left.text, right.text} and not left.whitespace_
        is_pair = is_name(left) and is_name(right) and right.ent_iob_ != "B"
        return right.ent_iob_ == "I" or is_hyphen or is_pair

    while start > span.start and is_joined(doc[start - 1], doc[start]):
        start -= 1
    while end < span.end and is_joined(doc[end - 1], doc[end]):
        end += 1
    return _trimmed(doc[start:end], name)


def _description_bounds(span: Span, head: Token) -> tuple[int, int]:
    doc = span.doc
    rest = doc[head.i + 1 : span.end]
    clauses = (max(t.left_edge.i, head.i + 1) for t in rest if t.dep and t.pos_ in {"VERB", "AUX"})
    breaks = (t.i for t in rest if t.text in _BREAKS or "Rel" in t.morph.get("PronType", []))
    end = min([span.end, *clauses, *breaks])
    if end - span.start > LONGEST_PHRASE:
        end = next((t.i for t in doc[head.i + 1 : end] if t.pos_ == "ADP"), end)
    return _trimmed(doc[span.start : end], head)


def _trimmed(span: Span, head: Token) -> tuple[int, int]:
    doc, start, end = span.doc, span.start, span.end
    while start < head.i and (not is_word(doc[start]) or doc[start].pos_ in {"ADP", "CCONJ"}):
        start += 1
    while end - 1 > head.i and (not is_word(doc[end - 1]) or doc[end - 1].pos_ in _DANGLING):
        end -= 1
    return start, end


def choose_main(mentions: Iterable[Span], pronouns: Set[str]) -> tuple[int, Phrase]:
    """Return the place and phrase of the fullest form of the commonest name.

    A chain without a name takes its first description.
    """
    phrases = list(enumerate(phrase_of(mention, pronouns) for mention in mentions))
    best = max(phrase.kind for _, phrase in phrases)
    chosen = [(i, phrase) for i, phrase in phrases if phrase.kind == best]
    if best < Kind.NAME:
        return chosen[0]
    usual = name_words(Counter(phrase.text for _, phrase in chosen).most_common(1)[0][0])
    fuller = [(i, phrase) for i, phrase in chosen if usual <= name_words(phrase.text)]
    return max(fuller, key=lambda name: len(name_words(name[1].text)))


def name_words(name: str) -> set[str]:
    """Return the words of a name in lower case."""
    return set(re.findall(r"\w+", name.lower()))


class BracketRewriter:
    """The `Rewriter` protocol describes the methods. Only the bounds of the changes are used."""

    def __init__(self, doc: Doc) -> None:
        pass

    def opens_sentence(self, token: Token) -> bool:
        return bool(token.is_sent_start)

    def last_of_pair(self, pronoun: Token) -> Token:
        return pronoun

    def subject_over(self, pronoun: Token) -> Token | None:
        return None

    def is_fixed(self, pronoun: Token) -> bool:
        return False

    def fitted(self, phrase: Phrase, pronouns: Set[str], site: Token) -> Phrase | None:
        return phrase

    def phrase_text(
        self, doc: Doc, phrase: Phrase, inner: Callable[[Token], str | None]
    ) -> str | None:
        words = (token for part in phrase.parts for token in doc[part.start : part.end])
        if any(inner(token) is None for token in words if pronoun_of(token)):
            return None
        return phrase.text

    def pronoun_form(self, slot: Slot, referent: Referent) -> str:
        return slot.pronoun.text

    def without_owner(self, slot: Slot) -> str | None:
        return slot.pronoun.text  # The phrase stays as written, so its owner is no risk.

    def replace_pronoun(self, slot: Slot, referent: Referent) -> list[Change]:
        return [Change(slot.pronoun.i, slot.last.i + 1, referent.text)]

    def replace_reflexive(self, pronoun: Token, referent: Referent) -> list[Change]:
        return []

    def replace_description(self, mention: Span, referent: Referent) -> list[Change]:
        phrase = phrase_of(mention, referent.pronouns)
        if len(phrase.parts) > 1 or phrase.kind < Kind.DESCRIPTION:
            return []
        return [Change(phrase.parts[0].start, phrase.parts[0].end, referent.text)]


class AnyLanguageGrammar:
    """The `Grammar` protocol describes the methods."""

    can_replace = False
    naming = Naming()
    pronoun_of = staticmethod(pronoun_of)
    head_of = staticmethod(head_of)
    is_coordination = staticmethod(is_coordination)
    name_in_apposition = staticmethod(name_in_apposition)
    phrase_of = staticmethod(phrase_of)
    choose_main = staticmethod(choose_main)
    name_words = staticmethod(name_words)
    rewriter = staticmethod(BracketRewriter)

    def bases_of(self, words: Iterable[str]) -> set[str]:
        return set(map(base_of, words))

    def list_text(self, names: Sequence[str]) -> str:
        return " + ".join(names)


GRAMMAR: Grammar = AnyLanguageGrammar()
