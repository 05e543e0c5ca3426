"""The features of en.3: the hashed ones, and the codes that its encoder reads beside the text."""

from functools import partial

import numpy as np

from ....encoder.sheets import N_RELATION_VALUES, Codes
from ....linker.pair_table import PairTable
from ....util.arrays import Ints
from ..analysis.profile import Profile
from .columns import FEW, guess_chains, mention_columns
from .relations import noun_meanings, pronoun_meanings
from .templates import MEANING_TEMPLATES, SURFACE_TEMPLATES, pair_scopes, template_sets

_TEMPLATE_SETS = template_sets(SURFACE_TEMPLATES, MEANING_TEMPLATES)

# An encoder knows these by their places, so the order never changes.
_COLUMNS = """
    kind form case plural person category sense entity role dep tag casing governor_tag verb_dep
    verb_sense complements modifiers embedding length nested place quoted question set_off
    heads_before heads_after cores_before cores_after dummy titled being entity_being entity_kind
    entity_uses use expected may_be_firm relational predicate_being fronted talk
    """
_OF_ANY_PAIR = "sentences mentions agreement syntax quoting same_verb same_governor is_latest"
_OF_PRONOUNS = f"{_OF_ANY_PAIR} rank subjects_between same_between words number guessed habit"
_OF_NOUNS = f"""
    {_OF_ANY_PAIR} match heads_between cores_between premodifiers postmodifiers all_modifiers names
    numbers possessors same_sense namesake kinship
    """
_N_RELATIONS = 1 + len(_OF_NOUNS.split())  # The first counts the paragraphs between the two.


class TunedFeatures(PairTable):
    """Computes the hashed features of a batch's pairs, and the encoder's codes."""

    def __init__(self, profile: Profile) -> None:
        self._profile = p = profile
        guess = guess_chains(p)
        self._known = mention_columns(p, guess)
        self._pronouns = partial(pronoun_meanings, p, guess, self._known)
        self._nouns = partial(noun_meanings, p, guess, self._known)
        super().__init__(self._known, pair_scopes(p, _TEMPLATE_SETS, self._pronouns, self._nouns))

    def codes(self) -> Codes:
        """Return what the encoder is told."""
        p, m = self._profile, self._profile.mentions
        sentence = p.tokens.sentence
        sentences_before = FEW(sentence[m.head] - sentence[p.tokens.doc_start[p.doc]])
        columns = [*(self._known[name] for name in _COLUMNS.split()), sentences_before]
        name_start = np.where(p.names.is_name, p.names.first.clip(m.start, m.head), m.head)
        return Codes(np.array(columns, dtype=np.int8).T, name_start, self._relate)

    def _relate(self, a: Ints, b: Ints) -> Ints:
        p = self._profile
        codes = np.zeros((len(a), _N_RELATIONS), dtype=np.int16)
        paragraph = p.tokens.paragraph[p.mentions.head]
        codes[:, 0] = np.minimum(paragraph[a] - paragraph[b], 3).clip(min=0)
        is_noun = p.family[a] == 0
        for own, relate, names in [
            (~is_noun, self._pronouns, _OF_PRONOUNS.split()),
            (is_noun, self._nouns, _OF_NOUNS.split()),
        ]:
            if own.any():
                relations = relate(a[own], b[own])
                codes[own, 1 : 1 + len(names)] = np.array([relations[name] for name in names]).T
        codes[is_noun] += _N_RELATIONS * N_RELATION_VALUES  # Nouns have vectors of their own.
        return codes
