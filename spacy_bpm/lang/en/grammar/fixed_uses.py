"""Uses of a pronoun in which no name can stand: compounds, paths, set phrases, general truths."""

from spacy.tokens import Token

from .word_classes import (
    PRONOUNS,
    is_shouted,
    lefts_of,
    plain,
    rights_of,
    word_after,
    word_before,
    word_set,
)

ALTERNATIVES = {"he": "she", "him": "her", "his": "her", "she": "he", "her": "his"}
_GLUE = frozenset("/\\@#=$")
_CONDITIONS = word_set("when whenever if once unless as until")
_HABITS = word_set("never always usually normally generally typically sometimes often")
# Words that tie a sentence to the people who are talking, or to the time of their talk.
_ANCHORS = word_set(
    "i me my mine we us our ours please today tomorrow tonight yesterday now here want like mind"
)
_PARTICULAR = word_set("the this that these those it them him her")
_LONGEST_SENTENCE = 60  # In tokens. Further from a "you", words say nothing about it.


def last_of_pair(pronoun: Token) -> Token:
    """Return the "she" of "he or she", which is one mention, or else the pronoun itself."""
    joint = word_after(pronoun)
    other = word_after(joint) if joint is not None and plain(joint) in {"or", "/"} else None
    if other is not None and plain(other) == ALTERNATIVES.get(plain(pronoun)):
        return other
    return pronoun


def is_half_of_pair(pronoun: Token, last: Token) -> bool:
    """Say whether the words from `pronoun` to `last` are only one side of "he or she"."""
    others = pronoun.doc[max(pronoun.i - 3, 0) : pronoun.i]
    return last_of_pair(pronoun) != last or any(last_of_pair(t) == pronoun for t in others)


def is_fixed(pronoun: Token) -> bool:
    """Say whether the word must stay, whatever chain it is in."""
    if _is_other_word(pronoun) or _is_glued(pronoun) or _is_cited(pronoun):
        return True
    own = word_after(pronoun)
    if own is not None and plain(own) == "own" and own.dep_ not in {"", "amod"}:
        return True  # "on its own"
    person = PRONOUNS[plain(pronoun)].person
    if person == 3:
        return False
    return _is_set_phrase(pronoun) or (person == 2 and is_general(pronoun))


def _is_other_word(pronoun: Token) -> bool:
    """Say whether this is "the US", "call IT", "a mine", "World War I" or "Let It Be"."""
    if pronoun.text in {"US", "IT"}:
        return not is_shouted(pronoun) or pronoun.tag_.startswith("NN")
    if plain(pronoun) == "mine":
        return pronoun.tag_.startswith("VB") or any(t.dep_ == "det" for t in lefts_of(pronoun))
    before = word_before(pronoun)
    if pronoun.is_title and pronoun.text != "I" and not pronoun.is_sent_start:
        return pronoun.i > 0 and pronoun.nbor(-1).is_alpha
    is_numeral = plain(pronoun) == "i" and pronoun.dep_ in {"compound", "nummod", "appos"}
    return is_numeral and not (before is not None and before.is_punct)


def _is_glued(pronoun: Token) -> bool:
    """Say whether the word is a piece of "she-wolf", "she/her" or "/usr/it/bin"."""
    doc, first, last = pronoun.doc, pronoun, last_of_pair(pronoun)
    if first.i and not doc[first.i - 1].whitespace_ and doc[first.i - 1].text[-1] in _GLUE:
        return True
    if last.whitespace_ or last.i + 1 == len(doc):
        return False
    mark = doc[last.i + 1]
    if mark.text == "-":
        return not mark.whitespace_ and mark.i + 1 < len(doc)
    return mark.text[0] in _GLUE


def _is_cited(pronoun: Token) -> bool:
    """Say whether the word is talked about, as in 'the word "it"' or "Anna (she, her)"."""
    before, after = word_before(pronoun), word_after(pronoun)
    if before is None or after is None:
        return False
    if before.is_quote and after.is_quote and not before.whitespace_ and not pronoun.whitespace_:
        return True
    for mark, other in ((after, word_after(after)), (before, word_before(before))):
        if other is not None and plain(other) in PRONOUNS and plain(other) != plain(pronoun):
            is_pair = ALTERNATIVES.get(plain(pronoun)) == plain(other)
            is_listed = {before.text, after.text} <= {"(", ",", ")"} and mark.text == ","
            if is_listed or (mark.text == "/" and not is_pair):
                return True
    return False


def _is_set_phrase(pronoun: Token) -> bool:
    word, before, after = plain(pronoun), word_before(pronoun), word_after(pronoun)
    if before is not None and plain(before) in {
        "thank",
        "bless",
        "excuse",
        "pardon",
        "mind",
        "see",
    }:
        return not any(t.dep_ in {"nsubj", "aux"} for t in lefts_of(before)) and (
            plain(before) not in {"mind", "see"} or before.dep_ in {"ROOT", "intj", "parataxis"}
        )
    if after is None:
        return False
    if word == "you" and (plain(after) in {"guys", "two", "all", "people"} or _is_ordered(pronoun)):
        return True
    end = word_after(after)
    if word == "you" and end is not None and plain(end) == "welcome":
        end = word_after(end)
        return end is None or end.is_punct
    is_aside = (end is None or end.is_punct) and (before is None or before.is_punct)
    return is_aside and (word, plain(after)) in {("you", "know"), ("you", "see"), ("i", "mean")}


def _is_ordered(you: Token) -> bool:
    """Say whether this is the "you" of a command such as "Don't you worry"."""
    negation = word_before(you)
    if negation is None or plain(negation) not in {"n't", "nt"}:
        return False
    auxiliary = word_before(negation)
    is_question = any("?" in token.text for token in _sentence_of(you) if token.i > you.i)
    return auxiliary is not None and plain(auxiliary) == "do" and not is_question


def is_general(you: Token) -> bool:
    """Say whether "you" means anyone, as in "When you heat water, you get steam".

    Such a sentence is in the present, states a condition or a habit, and neither asks nor orders.
    """
    words = _sentence_of(you)
    verbs = [t.head for t in words if plain(t) == "you" and t.dep_ in {"nsubj", "nsubjpass"}]
    if not verbs or any(plain(t) in _ANCHORS or t.ent_type_ == "PERSON" for t in words):
        return False
    if any(t.tag_ == "VBD" or _is_command(t) for t in words):
        return False
    helpers = [
        {plain(t) for t in lefts_of(verb) if not t.dep_.startswith("nsubj")} for verb in verbs
    ]
    is_particular = any(plain(t) in _PARTICULAR for t in words)
    if any("?" in t.text for t in words):
        has_object = any(t.dep_ == "dobj" for t in rights_of(verbs[0]))
        return {"how", "do"} <= helpers[0] and has_object and not is_particular
    for verb, before in zip(verbs, helpers, strict=True):
        if verb.tag_ in {"VBG", "VBN"} and verb.dep_ != "advcl":
            continue  # "you are leaving", "you have won"
        has_purpose = plain(verb) == "need" and any(
            t.tag_ == "TO" for t in words if t.i > verb.i + 1
        )
        has_condition = any(
            t.dep_ == "advcl" and plain(t.left_edge) in _CONDITIONS for t in rights_of(verb)
        )
        is_maxim = has_purpose or has_condition or before & (_HABITS | {"ca"})
        if before & _CONDITIONS or (is_maxim and not is_particular):
            return True
    return False


def _is_command(token: Token) -> bool:
    has_subject = any(t.dep_.startswith(("nsubj", "csubj", "expl")) for t in lefts_of(token))
    return token.dep_ == "ROOT" and token.tag_ == "VB" and not has_subject


def _sentence_of(token: Token) -> list[Token]:
    doc, start, end = token.doc, token.i, token.i + 1
    while start > max(token.i - _LONGEST_SENTENCE, 0) and not doc[start].is_sent_start:
        start -= 1
    limit = min(token.i + _LONGEST_SENTENCE, len(doc))
    while end < limit and not doc[end].is_sent_start and doc[end - 1].text not in {".", "?", "!"}:
        end += 1
    return list(doc[start:end])
