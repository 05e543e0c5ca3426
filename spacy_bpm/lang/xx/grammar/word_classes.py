"""Tell pronouns, names and nouns apart by what the pipeline says of each token."""

from spacy.tokens import Token

from ...grammar_types import Pronoun

NOUNS = frozenset({"NOUN", "PROPN"})
_NOT_PERSONAL = frozenset({"Rel", "Int", "Ind", "Neg", "Tot"})


def base_of(word: str) -> str:
    """Return the form by which a pronoun is listed. Without a word list, each is its own."""
    return word.lower().replace("’", "'").lstrip("-")


def pronoun_of(token: Token) -> Pronoun | None:
    """Return what pronoun the token would be as a mention of its own, or None if it is none."""
    if not token.pos:
        is_stop_word = token.is_stop and not token.ent_type
        return Pronoun(3, base_of(token.text), "") if is_stop_word else None
    # Taggers often take a clitic such as "la" for the article, which is never a mention alone.
    is_clitic_host = token.pos_ in {"VERB", "AUX"} and "Prs" in token.morph.get("PronType", [])
    if token.pos_ not in {"PRON", "DET"} and not is_clitic_host:
        return None
    features = token.morph.to_dict()
    is_possessive = "Poss" in features
    if _NOT_PERSONAL.intersection(token.morph.get("PronType", [])) and not is_possessive:
        return None
    person = features.get("Person[psor]") or features.get("Person", "")
    # The number of a possessive may be that of the thing owned.
    number = features.get("Number[psor]" if is_possessive else "Number")
    return Pronoun(
        int(person) if person in {"1", "2"} else 3,
        base_of(token.text),
        "reflexive" if "Reflex" in features and not is_possessive else "",
        person == "1" and number == "Sing",
    )


def is_name(token: Token) -> bool:
    """Say whether the token is a word of a name."""
    if token.pos:
        is_marked = token.pos_ in {"NOUN", "ADJ", "X"} and bool(token.ent_type)
        return token.pos_ == "PROPN" or (is_marked and token.text[0].isupper())
    return bool(token.ent_type) or (token.text[0].isupper() and not token.is_stop)


def is_word(token: Token) -> bool:
    """Say whether the token has a letter or a digit."""
    return any(character.isalnum() for character in token.text)
