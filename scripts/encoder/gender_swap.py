"""Change the gender of everyone in a text, so that an encoder ties no job or trait to one."""

import random
from typing import Any

import numpy as np

from spacy_bpm.lang.en.analysis.lexicon import NAME_GENDERS, look_up
from spacy_bpm.lang.en.analysis.profile import Profile

_COUNTERPARTS = """
    he/she himself/herself mr/ms mr./ms. mr/mrs mr./mrs. mr./miss sir/madam sir/dame lord/lady
    monsieur/madame man/woman men/women boy/girl boys/girls gentleman/lady gentlemen/ladies guy/gal
    male/female father/mother dad/mom dad/mum daddy/mommy daddy/mummy papa/mama papa/mamma
    son/daughter sons/daughters brother/sister brothers/sisters uncle/aunt uncle/auntie nephew/niece
    husband/wife husbands/wives grandfather/grandmother grandpa/grandma grandpa/granny
    grandson/granddaughter stepfather/stepmother boyfriend/girlfriend widower/widow groom/bride
    king/queen prince/princess duke/duchess earl/countess baron/baroness emperor/empress monk/nun
    actor/actress waiter/waitress god/goddess hero/heroine landlord/landlady master/mistress
    spokesman/spokeswoman chairman/chairwoman businessman/businesswoman policeman/policewoman
    congressman/congresswoman
    """
_PAIRS = [pair.split("/") for pair in reversed(_COUNTERPARTS.split())]
_OTHER = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
# These two differ by whether the word stands before a noun.
_OTHER_POSSESSOR = {"his": "her", "her": "his"}
_OTHER_ALONE = {"him": "her", "her": "him", "his": "hers", "hers": "his"}


def first_names(profile: Profile) -> dict[str, bool]:
    """Return the first names of the people in a Doc, each with whether it is a man's."""
    names, tokens = profile.names, profile.tokens
    rows = names.first[names.is_name & (profile.gender > 0) & profile.may_be_person()]
    listed = look_up(profile.tables, tokens.lower[rows]).name_gender
    is_male = NAME_GENDERS.among(listed, "male likely-male")
    known = is_male | NAME_GENDERS.among(listed, "female likely-female")
    found = (
        (tokens.text(r, r + 1), bool(m)) for r, m in zip(rows[known], is_male[known], strict=True)
    )
    return {name: male for name, male in found if name.istitle() and name.lower() not in _OTHER}


class GenderSwap:
    """Swaps pronouns, titles and kin, and gives each first name one of the other gender."""

    def __init__(self, seed: int = 0) -> None:
        self._is_male: dict[str, bool] = {}  # of the first names in the texts so far
        self._rng = random.Random(seed)

    def __call__(self, profile: Any, words: list[str]) -> list[str]:
        """Return the swapped `words` of the one Doc that the English profile describes."""
        own = first_names(profile)
        self._is_male |= own
        others = {
            male: [n for n, m in self._is_male.items() if m != male] for male in {*own.values()}
        }
        renamed = {name: self._rng.choice(others[male] or [name]) for name, male in own.items()}
        tokens = profile.tokens
        is_possessor = tokens.dep_in("poss")[np.flatnonzero(tokens.position >= 0)]
        return [
            renamed.get(word) or _counterpart(word, possessor)
            for word, possessor in zip(words, is_possessor, strict=True)
        ]


def _counterpart(word: str, is_possessor: bool) -> str:
    lower = word.lower()
    other = _OTHER.get(lower) or (_OTHER_POSSESSOR if is_possessor else _OTHER_ALONE).get(lower)
    if other is None:
        return word
    return other.capitalize() if word[0].isupper() else other
