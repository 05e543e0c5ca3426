"""Closed word classes, and steps from one word to the next."""

from typing import NamedTuple

from spacy.tokens import Token


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Pronoun(NamedTuple):
    person: int
    base: str
    # "subject", "object", "either" of those, "possessive", "reflexive", or "her", which may be
    # an object or a possessive.
    case: str


PRONOUNS = {
    form: Pronoun(person, base, case)
    for person, base, cases in [
        (1, "i", {"subject": "i", "object": "me", "possessive": "my mine", "reflexive": "myself"}),
        (1, "we", {"subject": "we", "object": "us", "possessive": "our ours"}),
        (1, "we", {"reflexive": "ourselves"}),
        (2, "you", {"either": "you", "possessive": "your yours"}),
        (2, "you", {"reflexive": "yourself yourselves"}),
        (3, "he", {"subject": "he", "object": "him", "possessive": "his", "reflexive": "himself"}),
        (3, "she", {"subject": "she", "her": "her", "possessive": "hers", "reflexive": "herself"}),
        (3, "it", {"either": "it", "possessive": "its", "reflexive": "itself"}),
        (3, "they", {"subject": "they", "object": "them 'em", "possessive": "their theirs"}),
        (3, "they", {"reflexive": "themselves themself"}),
    ]
    for case, forms in cases.items()
    for form in forms.split()
}
# Words that cannot name a chain, although they are not personal pronouns.
NAMELESS = word_set(
    "this that these those one ones oneself who whom whose which what whoever whatever here there "
    "someone somebody something anyone anybody anything everyone everybody everything nobody "
    "nothing none both all each either neither some any other others another such many few "
    "thou thee thy thine thyself ye y'all ya u 's 't em s/he"
)
DETERMINERS = word_set(
    "the a an this that these those some any each every no another both all many several few "
    "most such one my your his her its our their"
)
PREPOSITIONS = word_set(
    "of in on at by for from to with without about against among around as before behind below "
    "beside between during into like near off onto out over through toward towards under until "
    "up down upon after across along above since than within"
)
RELATIVES = word_set("who whom whose which that where when")
CONJUNCTIONS = word_set("and or & nor")
TITLES = word_set("mr mrs ms miss mx dr doctor prof professor sir lady lord dame madam rev st")
APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")


def plain(token: Token) -> str:
    """The token in lower case, with a straight apostrophe."""
    return token.lower_.translate(APOSTROPHES)


def lefts_of(token: Token) -> list[Token]:
    return list(token.lefts) if token.dep else []


def rights_of(token: Token) -> list[Token]:
    # Without a parse the tokenizer can leave a token's edges at 0, and `rights` then reads
    # outside the Doc and crashes the interpreter.
    return list(token.rights) if token.dep else []


def word_after(token: Token) -> Token | None:
    return _neighbour(token, 1)


def word_before(token: Token) -> Token | None:
    return _neighbour(token, -1)


def _neighbour(token: Token, step: int) -> Token | None:
    doc = token.doc
    i = token.i + step
    while 0 <= i < len(doc):
        # Plain-text books mark italics with underscores.
        if not doc[i].is_space and doc[i].text != "_":
            return doc[i]
        i += step
    return None


def opens_sentence(token: Token) -> bool:
    """Whether any word in this place would have a capital letter."""
    before = word_before(token)
    if before is None or token.doc[before.i : token.i + 1].text.count("\n") > 1:
        return True
    if before.is_quote or before.is_left_punct:
        is_opening = not before.whitespace_
        return (is_opening and before.is_quote) or opens_sentence(before)
    if before.is_alpha or before.text in {",", ";"}:
        return bool(token.is_sent_start) and before.text not in {",", ";"}
    return before.text[-1] in ".!?…" or bool(token.is_sent_start)
