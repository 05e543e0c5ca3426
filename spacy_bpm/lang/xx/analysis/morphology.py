"""Each word's part of speech, lemma and morphology, in Universal Dependencies' terms."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from spacy import attrs
from spacy.morphology import Morphology

from ....errors import BpmError
from ....linker.tokens import Tokens
from ....ml.codes import Codebook
from ....util.arrays import Bools, Hashes, Ints

PARTS_OF_SPEECH = Codebook(
    "NOUN PROPN PRON DET ADJ NUM VERB AUX ADV ADP PART CCONJ SCONJ PUNCT SYM INTJ X", other="none"
)
# Genders and numbers are bits, since a form may fit several. 0 stands for unknown.
MASCULINE, FEMININE, NEUTER = 1, 2, 4
SINGULAR, PLURAL = 1, 2
CASES = Codebook("nominative genitive oblique", other="unknown")
DEFINITENESS = Codebook("definite indefinite demonstrative quantified", other="unknown")
PRONOUN_TYPES = Codebook("personal demonstrative relative other", other="unknown")

_GENDERS = {"Masc": MASCULINE, "Fem": FEMININE, "Com": MASCULINE | FEMININE, "Neut": NEUTER}
_NUMBERS = {"Sing": SINGULAR, "Plur": PLURAL, "Dual": PLURAL, "Ptan": PLURAL}
_ATTRS: list[Any] = [attrs.POS, attrs.LEMMA, attrs.MORPH]


class Inflection(NamedTuple):
    """The features that bear on reference: of one word, or as arrays for every word."""

    person: Any  # 1 to 3, or 0
    number: Any
    gender: Any
    owner_number: Any  # of a possessive's owner
    owner_gender: Any
    case: Any
    definiteness: Any
    pronoun_type: Any
    possessive: Any
    reflexive: Any
    human: Any


@dataclass
class Morphemes:
    """For each word."""

    pos: Ints
    lemma: Hashes  # the lower-case form, where the pipeline has no lemmatizer
    inflection: Inflection

    def pos_in(self, names: str) -> Bools:
        """Mark the words that have one of these parts of speech."""
        return PARTS_OF_SPEECH.among(self.pos, names)


def read_morphemes(tokens: Tokens) -> Morphemes:
    """Read the columns that `Tokens` lacks from its Docs."""
    pos, lemma = np.zeros((2, len(tokens)), dtype=np.uint64)
    inflection = np.zeros((len(tokens), len(Inflection._fields)), dtype=np.intp)
    bounds = tokens.doc.searchsorted(np.arange(len(tokens.docs) + 1))
    for doc, low, high in zip(tokens.docs, bounds, bounds[1:], strict=False):
        rows = low + (tokens.position[low:high] >= 0).nonzero()[0]
        if not len(rows):
            continue
        pos[rows], lemma[rows], morph = doc.to_array(_ATTRS)[tokens.position[rows]].T
        if not pos[rows].any():  # A tagger of the user's may give universal tags itself.
            pos[rows] = tokens.tag_id[rows]
            if not PARTS_OF_SPEECH.encode(pos[rows]).any():
                raise BpmError(
                    "These weights need parts of speech (token.pos_), and this Doc has none. "
                    "Enable the pipeline's morphologizer, or its tagger and attribute_ruler, and "
                    "put bpm_coref after them."
                )
        keys, which = np.unique(morph, return_inverse=True)
        analyses = [_inflection(doc.vocab.strings[key]) for key in keys.tolist()]
        inflection[rows] = np.array(analyses)[which]
    lemma = np.where((lemma == 0) | tokens.merged, tokens.lower, lemma)
    return Morphemes(PARTS_OF_SPEECH.encode(pos), lemma, Inflection(*inflection.T))


@lru_cache(maxsize=4096)
def _inflection(features: str) -> Inflection:
    given = Morphology.feats_to_dict(features) if "=" in features else {}

    def values(name: str) -> list[str]:
        return given[name].split(",") if name in given else []

    def bits(name: str, bit_of: dict[str, int]) -> int:
        return int(np.bitwise_or.reduce([0, *(bit_of.get(value, 0) for value in values(name))]))

    def code(book: Codebook, **tests: object) -> int:
        return next((book[name] for name, holds in tests.items() if holds), 0)

    types, cases, definite = values("PronType"), values("Case"), values("Definite")
    quantifies = {"Ind", "Neg", "Tot"} & set(types)
    return Inflection(
        person={"1": 1, "2": 2, "3": 3}.get(given.get("Person", ""), 0),
        number=bits("Number", _NUMBERS),
        gender=bits("Gender", _GENDERS),
        owner_number=bits("Number[psor]", _NUMBERS),
        owner_gender=bits("Gender[psor]", _GENDERS),
        case=code(CASES, nominative="Nom" in cases, genitive="Gen" in cases, oblique=cases),
        definiteness=code(
            DEFINITENESS,
            demonstrative="Dem" in types,
            definite="Def" in definite,
            indefinite="Ind" in definite,
            quantified=quantifies or "Int" in types,
        ),
        pronoun_type=code(
            PRONOUN_TYPES,
            personal="Prs" in types and not quantifies,
            relative={"Rel", "Int"} & set(types),
            demonstrative="Dem" in types,
            other=types,
        ),
        possessive=given.get("Poss") == "Yes",
        reflexive=given.get("Reflex") == "Yes",
        human=given.get("Animacy") == "Hum",
    )
