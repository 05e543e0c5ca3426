"""Closed word classes, and steps from one word to the next."""

import re
from unicodedata import category
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Token

from ...grammars import Pronoun
from ..analysis import wordlists


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _case_of(form: str, base: str) -> str:
    if form in wordlists.REFLEXIVES.split():
        return "reflexive"
    if form == "her":
        return "her"
    if form == base:
        return "either" if base in {"you", "it"} else "subject"
    is_object = form in wordlists.OBJECT_FORMS.split() or form.endswith("em")
    return "object" if is_object else "possessive"


# Their verbs ("thou hast") could not be made to agree with a name.
_DIALECT = word_set("ya thou thee thy thyself")
_PERSONS = {"I": 1, "we": 1, "you": 2}
PRONOUNS = {
    form: Pronoun(_PERSONS.get(base, 3), base.lower(), _case_of(form, base.lower()), base == "I")
    for base in wordlists.PERSONAL.split()
    for form in word_set(wordlists.PRONOUNS[base]) - _DIALECT
}
# Words that cannot name a chain, although they are not personal pronouns.
NAMELESS = _DIALECT | word_set(
    f"{wordlists.INDEFINITE_PEOPLE} {wordlists.INDEFINITE_THINGS} "
    "this that these those one ones oneself who whom whose which what whoever whatever here there "
    "none both all each either neither some any other others another such many few "
    "thine ye y'all u 's 't em s/he"
)
# The words that open a noun phrase in the place of an article.
DETERMINERS = word_set(
    " ".join([*wordlists.DETERMINERS.values(), wordlists.POSSESSIVES, "her one"])
) - word_set("much more other which what whose")
PREPOSITIONS = word_set(
    "of in on at by for from to with without about against among around as before behind below "
    "beside between during into like near off onto out over through toward towards under until "
    "up down upon after across along above since than within"
)
RELATIVES = word_set("who whom whose which that where when")
CONJUNCTIONS = word_set("and or & nor")
TITLES = word_set(f"{wordlists.TITLES} lady st".replace(".", ""))
# Unicode categories. Emoji are joined and varied by marks and invisible characters.
_SYMBOLS = word_set("So Sk Mn Me Cf Cn")
APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_INNER_WORD = re.compile(r"\b[a-z]+,? (?=([Tt]he \w+|\w+\b(?! [A-Z])))")
_INNER_WORDS: "WeakKeyDictionary[Doc, set[str]]" = WeakKeyDictionary()


def plain(token: Token) -> str:
    """Return the token in lower case, with a straight apostrophe."""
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
    """Say whether any word in this place would have a capital letter."""
    before = word_before(token)
    if before is None or token.doc[before.i : token.i + 1].text.count("\n") > 1:
        return True
    if before.is_quote or before.is_left_punct:
        is_opening = not before.whitespace_
        return (is_opening and before.is_quote) or opens_sentence(before)
    if before.is_alpha or before.text in {",", ";"}:
        return bool(token.is_sent_start) and before.text not in {",", ";"}
    return before.text[-1] in ".!?…" or bool(token.is_sent_start)


def is_shouted(token: Token) -> bool:
    """Say whether a pronoun is in capitals. "IT" and "US" count only among other such words."""
    if not token.text.isupper():
        return False
    if token.text not in {"IT", "US"}:
        return True
    near = [t.text for t in token.doc[max(token.i - 2, 0) : token.i + 3] if t != token]
    words = [text for text in near if text.isupper() != text.islower() or text.istitle()]
    return sum(text.isupper() and text != "I" for text in words) * 2 > len(words)


def is_symbol(token: Token) -> bool:
    """Say whether the token is an emoji, a piece of one, or a sign such as "®"."""
    return all(category(character) in _SYMBOLS for character in token.text)


def is_hyphen(doc: Doc, i: int) -> bool:
    """Say whether token `i` joins the pieces of one word, as in "e-mail"."""
    if not 0 < i < len(doc) - 1 or doc[i].text not in "-‐‑":
        return False
    return not (doc[i - 1].whitespace_ or doc[i].whitespace_ or doc[i - 1].is_space)


def has_own_capital(token: Token) -> bool | None:
    """Say whether the word keeps its capital inside a sentence, or None if the text never shows."""
    doc, word = token.doc, token.text
    if word[1:] != word[1:].lower() or not opens_sentence(token):
        return True
    if doc not in _INNER_WORDS:
        _INNER_WORDS[doc] = set(_INNER_WORD.findall(doc.text))
    word += f" {word_after(token)}" if word == "The" else ""
    is_kept, is_lost = (form in _INNER_WORDS[doc] for form in (word, word[0].lower() + word[1:]))
    return is_kept if is_kept != is_lost else None
