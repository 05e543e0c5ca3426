"""What English adds to a name, and what its words say of the bearer."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Token

from ...hints.reading import Key, Spelling
from ...weights import Tables, load_weights
from ..naming import Name, Naming
from .analysis import wordlists
from .analysis.lexicon import CATEGORIES, NAME_GENDERS, Meanings, look_up


def _words(text: str) -> frozenset[str]:
    return frozenset(text.replace(".", "").split())


def _table(**lists: str) -> dict[str, str]:
    return {word: value for value, text in lists.items() for word in _words(text)}


_PRONOUNS = _table(**{base: wordlists.PRONOUNS[base] for base in ("he", "she", "it")})
_GENDERS = _table(
    he=f"{wordlists.MALE_TITLES} king prince pope",
    she=f"{wordlists.FEMALE_TITLES} lady queen princess",
)
_RANKS = _words("mr sir lord miss mrs lady king queen prince princess")
# These also open the names of things, and end those of people.
_WEAK_TITLES = _words("king queen prince princess pope lord lady general justice bishop captain")
_TITLES = (
    _words(f"{wordlists.TITLES} secretary speaker chairman chairwoman premier ambassador ceo")
    | _WEAK_TITLES
)
_HONOURS = _words(wordlists.HONOURS)
_LEGAL_FORMS = {form: form for form in _words(f"{wordlists.COMPANY_SUFFIXES} ag sa nv bv asa ab")}
_LEGAL_FORMS |= {"limited": "ltd", "corporation": "corp", "incorporated": "inc"}
_SUFFIXES = _LEGAL_FORMS.keys() | _words(wordlists.NAME_SUFFIXES)
_LABELS = _table(
    ORG="academy agency airline army assembly association authority band bank board bureau cabinet "
    "charity club parliament "
    "college commission committee company corporation council court department federation firm "
    "foundation fund government group hospital institute league ministry museum navy newspaper "
    "office organisation organization party school society team union university",
    GPE="borough city country county district kingdom municipality province republic state town "
    "village",
    LOC="bay canyon desert island islands lake mount mountain mountains ocean river sea valley",
    FAC="abbey airport avenue bridge building castle cathedral center centre dam highway hotel "
    "library palace road square stadium station street theater theatre tower",
    WORK_OF_ART="album award awards book film medal movie novel prize scholarship song trophy",
    EVENT="championship championships conference cup festival games olympics summit tournament war",
    LAW="act agreement constitution treaty",
    PRODUCT="aircraft app boat car device rocket ship spacecraft vessel",
)
# "State Department" is "Department of State", but "China Bank" is not "Bank of China".
_OFFICES = _words("department ministry")
# Texts use these without ever defining them.
_US, _UK = ("united", "states"), ("united", "kingdom")
_ACRONYMS = {"US": _US, "USA": _US, "UK": _UK, "UN": ("united", "nations")}
_ACRONYMS |= {"EU": ("european", "union"), "USSR": ("soviet", "union")}
_SYNONYMS = {("america",): _US, (*_US, "of", "america"): _US}
_SYNONYMS |= {("britain",): _UK, ("great", "britain"): _UK}
# Each document has its own "Figure 1" and "Exhibit A".
_PARTS = _words("annex appendix article chapter clause exhibit fig figure part section step table")
# What spaCy's English pipelines call a person or a firm whose name they do not know.
_GUESSES = _words("PERSON ORG GPE LOC NORP FAC WORK_OF_ART PRODUCT")
_INVERTED = re.compile(r"([\w'’-]+), ([\w'’-]+(?: [A-Z]\.?)?)")


class _Word(NamedTuple):
    usual_gender: str
    category: str
    is_firm_noun: bool  # "giant", "supplier"
    is_firm_word: bool  # "holdings", "robotics"


@cache
def _tables() -> Tables:
    # A stored Doc has no pipe whose lexicon could be asked.
    return load_weights("en_max_margin").tables


@lru_cache(maxsize=2**16)
def _word(word: str) -> _Word:
    lower, row = np.array([get_string_id(word)], np.uint64), np.zeros(1, np.intp)
    entry, meanings = look_up(_tables(), lower), Meanings(_tables(), lower)
    gender = NAME_GENDERS.names[entry.name_gender[0]]
    return _Word(
        {"male": "he", "female": "she", "no first name": ""}.get(gender, "either"),
        CATEGORIES.names[entry.category[0]],
        meanings.in_class(row, "firm-noun")[0],
        meanings.in_class(row, "firm-word")[0],
    )


class EnglishNaming(Naming):
    """`Naming` describes the methods."""

    spelling = Spelling(articles=_words("the"), possessive=re.compile(r"['’]s\b"))
    small_words = _words("of for and the on in at to")

    def _read(self, text: str) -> Name:
        parts = text.replace(" & ", " and ").split()
        while len(parts) > 2 and parts[-1].strip(".,").replace(".", "") in _HONOURS:
            parts.pop()
        text = " ".join(parts).rstrip(",")
        if (inverted := _INVERTED.fullmatch(text)) and inverted[2].lower() not in _SUFFIXES:
            text = f"{inverted[2]} {inverted[1]}"
        name = super()._read(text)
        words, has_article = name.words, text.lower().startswith("the ")
        if not words:
            return name
        if (first := words[0].upper()) in _ACRONYMS and first in text.replace(".", ""):
            words = _ACRONYMS[first] + words[1:]
        if words[-4:] == ("of", "the", *_US) and words[0] not in _TITLES:
            words = _US + words[:-4]
        words = _SYNONYMS.get(words, words)
        name = Name(words, name.is_acronym and len(words) == 1)
        if self._is_role(words):
            return name._replace(is_role=True)

        legal_form = ""
        while len(words) > 1 and words[-1] in _LEGAL_FORMS and words[-2] != "and":
            if len(words) == 2 and _word(words[0]).category == "place":  # "Halifax plc"
                return name._replace(legal_form=_LEGAL_FORMS[words[1]], label="ORG", stem=words[:1])
            words, legal_form = words[:-1], legal_form or _LEGAL_FORMS[words[-1]]
        label = "ORG" if legal_form else self._label_of(words)
        titles = [
            i
            for i, word in enumerate(words[:-1])
            if word in _TITLES and not (word in _WEAK_TITLES and (i or label))
        ]
        is_office = has_article or not self.small_words.isdisjoint(words)
        if titles and not is_office and not legal_form:
            title, words = words[titles[-1]], words[titles[-1] + 1 :]
            rank, gender = title * (title in _RANKS), _GENDERS.get(title, "")
            return Name(words, is_titled=True, rank=rank, gender=gender)._replace(
                usual_gender=_word(words[0]).usual_gender * (len(words) > 1)
            )
        stem = words
        while len(stem) > 1 and (_word(stem[-1]).is_firm_word or _LABELS.get(stem[-1]) == "ORG"):
            stem = stem[:-1]
        return name._replace(
            words=self._in_order(words),
            usual_gender="" if has_article or label else _word(words[0]).usual_gender,
            legal_form=legal_form,
            label=label,
            stem=stem,
        )

    def _is_role(self, words: Key) -> bool:
        """Say whether the name is like "the Supplier", "the Prime Minister" or "Figure 1"."""
        head = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]
        if len(words) == 1:
            return head in _LABELS or head in _TITLES or len(head) == 1 or _word(head).is_firm_noun
        if words[0] in _PARTS and (Name(words).version or len(words[1]) == 1):
            return True
        if head in _WEAK_TITLES:  # "Ada King" is a name.
            return words[0] in {"chief", "attorney", "secretary", "first"} or "of" in words
        return head in _TITLES and not _word(words[0]).usual_gender

    def _label_of(self, words: Key) -> str:
        """Return the type of the noun that ends the name, comes before its "of", or opens it."""
        end = next((i for i, word in enumerate(words) if i and word in {"of", "for"}), len(words))
        if len(words) == 1:
            return ""
        if _word(words[end - 1]).is_firm_word:
            return "ORG"
        opens = "ORG" if _word(words[0]).is_firm_word else _LABELS.get(words[0], "")
        return _LABELS.get(words[end - 1]) or (opens if len(words) == 2 else "")

    def _in_order(self, words: Key) -> Key:
        """Move the noun of "Hotel Astoria" to the end, where "Astoria Hotel" has it."""
        if len(words) > 2 and words[0] in _OFFICES and words[1] == "of":
            return (*words[2:], words[0])
        opens = words[0] in _LABELS or _word(words[0]).is_firm_word
        ends = words[-1] in _LABELS or _word(words[-1]).is_firm_word
        is_plain = self.small_words.isdisjoint(words) and not Name(words).version
        return (*words[1:], words[0]) if opens and not ends and is_plain else words

    def pronoun_of(self, mentions: Iterable[str]) -> str:
        counts = Counter(filter(None, (_PRONOUNS.get(mention.lower()) for mention in mentions)))
        return next((base for base, n in counts.items() if 2 * n > counts.total()), "")

    def entity_type(self, label: str, name: str, mentions: list[str], nouns: list[str]) -> str:
        if label and label not in _GUESSES:
            return label
        read, pronoun = self.read(name), self.pronoun_of(mentions)
        described = Counter(filter(None, map(_LABELS.get, nouns)))
        if pronoun == "it":  # A "giant" or a "maker" could else be a person.
            described.update("ORG" for n in nouns if n not in _LABELS and _word(n).is_firm_noun)
        if read.legal_form:
            return "ORG"
        if pronoun in {"he", "she"} and described.total() == 0:
            # Ships and countries are "she" too, but their names have an article or a noun.
            is_thing = label != "PERSON" and name.lower().startswith("the ")
            return label if is_thing else "PERSON"
        if read.is_titled and (read.gender or label == "PERSON") and pronoun != "it":
            return "PERSON"
        is_honoured = len(name.split()) > 2 and name.split()[-1] in _HONOURS - {"MD"}  # Maryland
        if is_honoured and not read.label and pronoun != "it":
            return "PERSON"
        if read.label and label in {"PERSON", "NORP", ""}:
            is_surname = len(read.words) == 2 and _word(read.words[0]).usual_gender in {"he", "she"}
            if pronoun == "it" or not is_surname:  # "Sara Bridge"
                return read.label
        if described and not read.label and pronoun not in {"he", "she"} and label not in described:
            return described.most_common(1)[0][0]
        return "ORG" if label == "PERSON" and pronoun == "it" else label

    def category_of(self, noun: str) -> str:
        return _word(noun).category

    def is_honour(self, token: Token) -> bool:
        before = [t for t in token.doc[max(token.i - 2, 0) : token.i] if t.text != ","]
        if token.text.replace(".", "") not in _HONOURS or not before:
            return False
        return before[-1].ent_type_ == "PERSON" or before[-1].text in _HONOURS

    def is_place(self, first: Token) -> bool:
        is_located = first.i > 0 and first.nbor(-1).lower_ in {"in", "at", "near", "to", "from"}
        return is_located and super().is_place(first)
