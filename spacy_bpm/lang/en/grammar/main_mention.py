"""Which mention names a chain best."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ...grammars import Kind, Phrase, Referent
from ..naming import EnglishNaming
from .heads import is_modifier, name_beside
from .proper_names import is_cut
from .short_phrase import NAME_SUFFIXES, POSSESSIVE_END, is_bare, phrase_of
from .word_classes import DETERMINERS, PREPOSITIONS, TITLES, plain, word_set

RAREST_NAME = 20  # A fuller name that comes late must be used at least once in this many.
_NAMING = EnglishNaming()
_OWNERS = word_set("my your his her its our their")
_DEFINITE = word_set("the this that these those") | _OWNERS
_INDEFINITE = word_set("a an some more other this that these those")
_PARTICLES = word_set("of for and the on de la le du da di del van von der den al el bin ibn")
_BEFORE_ALIAS = re.compile(
    r"\b((known|referred to) as|nicknamed|dubbed|a\.?k\.?a|alias|formerly|call\w* (it|him|her|them)"
    r"|(also|often|once|sometimes|locally) (called|named|spel\w+))\W*(the )?$"
)


class _Option(NamedTuple):
    """A mention that may be the main one."""

    place: int
    phrase: Phrase
    mention: Span

    @property
    def head(self) -> Token:
        return self.mention.doc[self.phrase.parts[0].head]


def choose_main(mentions: Iterable[Span], pronouns: Set[str]) -> tuple[int, Phrase]:
    """Return the place and the phrase of the mention that names a chain best."""
    phrases: dict[str, Phrase] = {}
    options = []
    for i, mention in enumerate(mentions):
        text = mention.text
        # A long chain is mostly pronouns and one name. A description needs its own offsets.
        phrase = phrases.get(text)
        if phrase is None or phrase.kind == Kind.DESCRIPTION or not phrase.is_sure:
            phrase = phrases[text] = phrase_of(mention, pronouns)
            if phrase.kind >= Kind.ROLE and _is_alias(mention.doc[phrase.parts[0].start]):
                phrase = phrases[text] = phrase._replace(kind=Kind.CLAUSE, is_sure=False)
        options.append(_Option(i, phrase, mention))
    # "Princess" is no name in a chain that also says "the princess".
    nouns = {o.head.text for o in options if o.phrase.kind == Kind.DESCRIPTION and o.phrase.is_sure}
    options = [
        o for o in options if o.phrase.kind < Kind.ROLE or o.phrase.text.lower() not in nouns
    ]
    best, is_sure = max((option.phrase.kind, option.phrase.is_sure) for option in options)
    rivals = [o for o in options if (o.phrase.kind, o.phrase.is_sure) == (best, is_sure)]
    if best == Kind.NAME:
        chosen = _with_article(_choose_name(rivals, pronouns), options)
    elif best == Kind.DESCRIPTION:
        later = (o for o in options if o.place > rivals[0].place and o.phrase.kind == Kind.PRONOUN)
        chosen = _choose_description(rivals, next(later, rivals[0]))
    else:
        chosen = rivals[0]
    if POSSESSIVE_END.search(chosen.mention.text):  # "Ivo" is taken before "Ivo's".
        same = (option for option in rivals if option.phrase.text == chosen.phrase.text)
        chosen = next((o for o in same if not POSSESSIVE_END.search(o.mention.text)), chosen)
    if Kind.DESCRIPTION <= best < Kind.NAME:
        return chosen.place, _name_beside(chosen, pronouns) or chosen.phrase
    return chosen.place, chosen.phrase


def _is_alias(first: Token) -> bool:
    """Say whether the name that starts here is given in passing: "also known as the Rock"."""
    return bool(_BEFORE_ALIAS.search(first.doc[max(first.i - 5, 0) : first.i].text_with_ws))


def _choose_name(options: list[_Option], pronouns: Set[str]) -> _Option:
    """Return the fullest form of the commonest name, so one wrong link cannot rename a chain."""
    # "Our United Kingdom" is a name only in one mouth.
    options = [o for o in options if o.phrase.text.split()[0].lower() not in _OWNERS] or options
    counts = Counter(option.phrase.text for option in options)
    names = list({option.phrase.text: option for option in reversed(options)}.values())
    names.sort(key=lambda name: name.place)
    usual = max(names, key=lambda name: counts[name.phrase.text])
    text = usual.phrase.text
    labels = [option.mention[-1].ent_type_ for option in options if option.phrase.text == text]
    is_place = labels.count("GPE") > max(len(labels) / 2, 1)

    def is_same(name: _Option) -> bool:
        """A thing's full name comes first. "Oslo Airport" and a later "Falcon Heavy" are others."""
        longer = name.phrase.text
        is_first_name = longer.lower().endswith(text.lower()) and "it" not in pronouns
        is_person = {usual.head.ent_type_, name.head.ent_type_} == {"PERSON"} and not pronouns
        is_person = bool(pronouns & {"he", "she"}) or is_person or (is_first_name and not is_place)
        is_other = not is_person or re.search(r"\w (the|of) ", longer)
        is_longer = name_words(text) < name_words(longer) - NAME_SUFFIXES
        if is_longer and is_other and (is_place or name.place > usual.place):
            return False
        # Only a headline comes before a full name. One late "Off Tom" has taken in a stray word.
        is_late = sum(o.phrase.text == text and o.place < name.place for o in options) > 1
        if is_longer and is_late and counts[longer] == 1:
            read = _NAMING.read(longer)
            if not (read.usual_gender or read.is_titled or longer.startswith(text)):
                return False
        return name.place <= usual.place or counts[name.phrase.text] * RAREST_NAME >= counts[text]

    fuller = [
        name
        for name in names
        if _spells_out(name.phrase.text, text)
        and len(name.phrase.parts) == len(usual.phrase.parts)
        and not (name.phrase.text.isupper() and not text.isupper())  # A heading or a signature.
        and is_same(name)
    ]
    return max(fuller, key=lambda name: _fullness(name.phrase.text), default=usual)


def _with_article(name: _Option, options: list[_Option]) -> _Option:
    """Give a name the article that its chain mostly gives it.

    A modifier shows nothing, so that in "a United States subsidiary" gets the article of "the US".
    """
    first, *rest = name.phrase.parts
    uses = Counter(o.phrase.text.lower() for o in options if not is_modifier(o.head))
    bare, word = name.phrase.text.lower(), name.mention.doc[first.start]
    if uses[bare] > uses[f"the {bare}"] or plain(word) == "the":
        return name
    texts = [o.phrase.text for o in options if o.phrase.kind >= Kind.ROLE]
    if word.ent_iob_ == "I":  # "the Panama Canal treaties"
        texts.append(f"{word.nbor(-1).text} {name.phrase.text}")
    if any(t.lower().startswith("the ") and _spells_out(name.phrase.text, t) for t in texts):
        parts, text = [first._replace(joint="the "), *rest], f"the {name.phrase.text}"
        return name._replace(phrase=name.phrase._replace(parts=parts, text=text))
    return name


def _choose_description(options: list[_Option], pronoun: _Option) -> _Option:
    """Return the first description, or a repetition that says as much.

    Two mentions of "a joke" may be two jokes, so the last before the first `pronoun` is safest.
    """
    first = options[0]
    doc, head = first.mention.doc, first.head
    if len(first.phrase.parts) > 1:
        return first
    needed = name_words(first.phrase.text) - _INDEFINITE
    # In the pronoun's own sentence, the reader needs no adjective to know what is meant.
    adjectives = {t.lower_ for t in first.mention if t.tag_.startswith("JJ") and not t.ent_type}

    def keeps_words(option: _Option) -> bool:
        missing = needed - name_words(option.phrase.text)
        if not missing or not missing <= adjectives or option.place > pronoun.place:
            return not missing
        return not any(t.is_sent_start for t in doc[option.mention.end : pronoun.mention.end])

    repeated = [
        option
        for option in options[1:]
        if option.head.lower == head.lower
        and len(option.phrase.parts) == 1
        and plain(option.mention[0]) in _DEFINITE
        and keeps_words(option)
    ]
    if before := [option for option in repeated if option.place < pronoun.place]:
        return before[-1]
    return repeated[0] if repeated and is_bare(doc, first.phrase.parts[0]) else first


def _name_beside(option: _Option, pronouns: Set[str]) -> Phrase | None:
    """Return the name that the sentence gives to a description, though the chain lacks it."""
    if option.phrase.is_plural or len(option.phrase.parts) > 1 or not option.head.dep:
        return None
    name = name_beside(option.head)
    if name is None or ("it" in pronouns and name.ent_type_ == "PERSON"):
        return None
    phrase = phrase_of(name.doc[name.left_edge.i : name.right_edge.i + 1], pronouns)
    first = name.doc[phrase.parts[0].start]
    is_name = phrase.kind == Kind.NAME and (name.ent_type or plain(first) not in DETERMINERS)
    return phrase if is_name and phrase.is_sure and not _is_alias(first) else None


def may_become(doc: Doc, short: Phrase, full: Referent) -> bool:
    """Say whether a name is surely short for another, as "Google" is not for "Google Maps"."""
    part, words = short.parts[0], name_words(full.text)
    if is_cut(doc[part.start : part.end]) or _adds_number(full.text, short.text):
        return False
    is_person = doc[part.head].ent_type_ == "PERSON" and "it" not in full.pronouns
    is_plain = is_person or full.pronouns & {"he", "she"} or short.text.lower().startswith("the ")
    is_plain = is_plain or words & NAME_SUFFIXES or not name_words(short.text) <= words
    return short.kind == Kind.ROLE or bool(is_plain and _spells_out(full.text, short.text))


def _adds_number(full: str, short: str) -> bool:
    """Say whether `full` is one version of `short`, as "Perl 5" is of "Perl"."""
    words, own = name_words(full), name_words(short)
    return own < words and any(word[0].isdigit() for word in words - own)


def name_words(name: str) -> set[str]:
    """Return the words of a name in lower case, without its article."""
    return set(re.findall(r"\w+", name.lower())) - {"the"}


def _fullness(name: str) -> tuple[int, int, bool, int]:
    words = name_words(name)
    return len(words - TITLES), len(words), not name.isupper(), sum(map(len, words - TITLES))


def _spells_out(full: str, short: str) -> bool:
    """Say whether `full` is `short` or a longer form of it."""
    full_words, short_words = name_words(full), name_words(short)
    titles = full_words & TITLES, short_words & TITLES
    if (all(titles) and titles[0] != titles[1]) or _adds_number(full, short):
        return False
    if len(short_words) > 1 and (full_words - short_words) & PREPOSITIONS:
        return False  # "Ada Roy of Leeds" describes; it does not spell out.
    if len(re.findall("['’]s ", full)) > len(re.findall("['’]s ", short)):
        return False  # "Ada's Diner" is not Ada.
    added = [word for word in full.split() if not name_words(word) <= short_words]
    if any(word.islower() and word not in _PARTICLES for word in added):
        return False  # So does "rich old Mr. Dunn".
    initials = "".join(word[0] for word in full.split() if word[0].isupper() and word != "The")
    letters = re.sub(r"^[Tt]he |\.", "", short)
    return short_words - TITLES <= full_words or (len(letters) > 1 and initials.startswith(letters))
