"""The form that a phrase takes in a pronoun's place: article, capital and possessive."""

import re

from spacy.tokens import Doc, Token

from ...grammars import Kind, Part
from .heads import QUANTIFIERS
from .short_phrase import AMOUNTS, POSSESSIVE_END
from .word_classes import (
    CONJUNCTIONS,
    DETERMINERS,
    NAMELESS,
    PREPOSITIONS,
    PRONOUNS,
    has_own_capital,
    is_shouted,
    lefts_of,
    opens_sentence,
    plain,
    rights_of,
    word_after,
    word_before,
    word_set,
)

# An entity that has been mentioned is definite: "a sailor" comes back as "the sailor".
DEFINITE = [
    (r"(an? (lot|number|couple) of|(all|both)( of)?) (?=(the|these|those|my|our|your)\b)", ""),
    (r"(an? (lot|number|couple) of|all|both) (?=\w+['’]s? )", ""),
    (r"an? (lot|number|couple) of (?!them\b|us\b)", "the "),
    (r"another (?!of\b)", "the other "),
    (r"((such|many|quite) )?(a|an) (certain )?", "the "),
    (r"(some|any|each|every|one|many|several|both) (?!of\b|hundred|thousand|million)", "the "),
    (
        r"(?=([\d.]{1,3}(,\d+)*|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen) )",
        "the ",
    ),
]
NATIONALITY = (
    r"\w+(ian|ese)|(Americ|Afric|Europe|Germ|Mexic|Kore|Rom|Cub|Keny|Republic|Morocc|Chile)an|"
    r"(Brit|Engl|Ir|Scott|Span|Swed|Dan|Finn|Pol|Turk|Jew|Kurd)ish|(Israel|Iraq|Saud|Pakistan)i|"
    r"French|Dutch|Greek|Swiss|Welsh|Czech|Thai|Arab|Arabic|Latin|Catholic|Muslim|Islamic|Hindu"
)
AFTER_OBJECT = word_set(
    "again too yesterday today tomorrow tonight now then here there so but because if when while "
    "how what why where who whether away enough anything something nothing everything is was has "
    "had will would can could not twice once well alone back home"
)
GIVING = word_set(
    "give gives gave given giving hand hands handed offer offers offered lend lends lent owe owes "
    "owed wish wishes wished award awards awarded"
)
ESCORTING = word_set(
    "drive drives drove driven walk walks walked take takes took taken bring brings brought send "
    "sends sent carry carried escort escorted accompany accompanied follow followed"
)
WORKS = word_set("film movie novel book album song single play poem series episode game show")
CAUSING = word_set("let lets letting make makes made making feed fed")
THEY = word_set("they them their theirs")
REFLEXIVES = {"he": "himself", "she": "herself", "it": "itself"}


def running_form(text: str, doc: Doc, part: Part) -> str:
    """Return the text of `part`, as it is written inside a sentence when mentioned again."""
    first = doc[part.start]
    word = text.partition(" ")[0]
    # A pronoun at the start may have been replaced already.
    is_own_word = word == first.text if plain(first) in PRONOUNS else True
    is_in_capitals = text.isupper() and not (word == "A" and doc[part.end :][:1].text.islower())
    if part.kind < Kind.ROLE and is_in_capitals and word.lower() in DETERMINERS:  # Not "A UFO".
        text = text.lower()
    elif is_own_word and _has_capital_of_sentence(word, first, part):
        text = text[0].lower() + text[1:]
    if part.kind == Kind.DESCRIPTION:
        for pattern, article in DEFINITE:
            if match := re.match(pattern, text, re.IGNORECASE):
                return article + text[match.end() :]
    return text


def _has_capital_of_sentence(word: str, first: Token, part: Part) -> bool:
    doc, head = first.doc, first.doc[part.head]
    if word == "I" or word[1:] != word[1:].lower() or word[1:2] == "-":  # "T-shirts"
        return False
    if word.lower() in DETERMINERS and (part.kind < Kind.ROLE and head.is_lower):
        return True
    if (own_capital := has_own_capital(first)) or first.ent_type_ == "WORK_OF_ART":
        return False
    if part.kind >= Kind.ROLE:
        is_quoted = first.i and first.nbor(-1).is_quote and doc[part.end :][:1].text in {'"', "”"}
        is_work = any(t.dep_ == "attr" and plain(t) in WORKS for t in rights_of(head.head))
        is_modifier = first.tag_ in {"JJ", "PRP$", "DT"} and first != head and not first.ent_type
        return (word == "The" or is_modifier) and not is_quoted and not is_work
    if word.lower() in DETERMINERS or first.lower_ in {"yesterday", "today", "tonight", "tomorrow"}:
        return True
    is_named = first.ent_type_ not in {"", "CARDINAL", "ORDINAL", "DATE", "TIME", "QUANTITY"}
    is_owner = first.tag_ != "NNS" and POSSESSIVE_END.search(word)
    is_name = (
        is_named or is_owner or first.tag_.startswith("NNP") or re.fullmatch(NATIONALITY, word)
    )
    return own_capital is False or not is_name


def cased_like(text: str, token: Token) -> str:
    """Return `text` with the capitals that it needs in the place of `token`."""
    if token.text != "I" and is_shouted(token):
        return text.upper()
    if not token.text[0].isupper():
        return text
    before = word_before(token)
    follows_word = before is not None and (before.is_lower or before.text == ",")
    if not opens_sentence(token) and (token.text == "I" or follows_word):
        return text
    is_styled = text[1:2].isupper()  # "eBay"
    return text if is_styled else text[0].upper() + text[1:]


def possessive_of(text: str, is_plural: bool, apostrophe: str) -> str:
    if text.endswith(("'s", "’s")):
        return text
    is_plural = is_plural or bool(re.search(r" of .*[^aeisu]e?s$", text))  # "the House of Lords"
    return text + apostrophe + ("" if is_plural and text[-1] in "sS" else "s")


def is_clumsy(text: str) -> bool:
    """Say whether possessives pile up, or one would mislead, as "the friends of Tom's" does."""
    joint = r"\b[a-z]\w* (of|in|at|on|for|from|with)| and (the|my|our|your|his|her|their)"
    is_misleading = re.search(rf"({joint}) .*['’]s?$", text)
    return bool(is_misleading) or len(re.findall(r"\S['’]s\b|s['’](?!\w)", text)) > 1


def apostrophe_of(doc: Doc) -> str:
    """Return the apostrophe that this text prefers."""
    text = doc.text
    return "’" if text.count("’") > text.count("'") else "'"


def is_possessive(pronoun: Token, is_owner: bool | None) -> bool:
    """Say whether a pronoun is possessive. For a "her", `is_owner` is as in `Slot`."""
    case = PRONOUNS[plain(pronoun)].case
    if case != "her":
        return case == "possessive"
    following = word_after(pronoun)
    if following is None or (following.is_punct and not following.is_left_punct):
        return False
    word = plain(following)
    is_hyphenated = following.i + 1 < len(pronoun.doc) and following.nbor().text == "-"
    is_function_word = word in PREPOSITIONS or word in CONJUNCTIONS or word in PRONOUNS
    if (is_function_word and not is_hyphenated) or word in {"the", "a", "an", "this", "that"}:
        return False
    if following.is_quote and following.whitespace_:
        return False
    can_be_owned = word in {"back", "home"} or following.tag_[:2] not in {"RB", "VB", "WR", "MD"}
    if word == "own" or (is_owner and can_be_owned and word not in AFTER_OBJECT - {"back", "home"}):
        return True
    if is_owner is False and _is_second_object(pronoun, word):
        return False
    if pronoun.tag_ and not pronoun.is_upper:  # Taggers are lost in capitals.
        return pronoun.dep_ == "poss" if pronoun.dep else pronoun.tag_ == "PRP$"
    return word not in AFTER_OBJECT and word not in DETERMINERS and not word.endswith("ly")


def _is_second_object(pronoun: Token, following: str) -> bool:
    """Parsers read a possessive in "they gave her flowers" and "we drove her home"."""
    verb = word_before(pronoun)
    if verb is None:
        return False
    if following == "home":
        return plain(verb) in ESCORTING
    phrase = pronoun.head
    rest = [*rights_of(verb), *rights_of(phrase)]
    has_receiver = any(t.dep_ in {"dative", "prt"} or plain(t) in {"to", "away"} for t in rest)
    return plain(verb) in GIVING and not has_receiver


def subject_over(pronoun: Token) -> Token | None:
    """Return the subject of the verb that stands right before the pronoun."""
    verb = word_before(pronoun)
    if verb is None or not verb.tag_.startswith("VB"):
        return None
    while True:
        subjects = [child for child in lefts_of(verb) if child.dep_ == "nsubj"]
        if subjects or verb.dep_ != "conj" or verb.head == verb:
            return subjects[-1] if subjects else None
        verb = verb.head


def is_partitive(pronoun: Token) -> bool:
    """Say whether this is the "them" of "one of them"."""
    of = word_before(pronoun)
    share = word_before(of) if of is not None and plain(of) == "of" else None
    if share is None or plain(pronoun) not in {"them", "us"}:
        return False
    return share.like_num or plain(share) in NAMELESS | DETERMINERS | AMOUNTS


def is_quantified(pronoun: Token) -> bool:
    """Say whether "all", "both" or "each" goes with the pronoun, as in "I like them all"."""
    word = word_after(pronoun)
    if word is None or plain(word) not in QUANTIFIERS:
        return False
    return plain(pronoun) != "them" or plain(word_after(word) or word) not in DETERMINERS - {"all"}
