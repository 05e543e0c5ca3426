"""What tells whether an English chain's name is the right one for a mention."""

import numpy as np

from ....linker.pair_table import repeats
from ....ml.confidence import DESCRIPTION, NAME, NO_NAME, NamingCues
from ....util.arrays import first_match
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import FAMILIES, INDEFINITE_PEOPLE, INDEFINITE_THINGS
from .columns import FEW, ROLE_OF_DEP, ROLES

# Nouns take the kinds below these, by their category.
_COORDINATION, _PLURAL, _HE_OR_SHE, _IT, _THEY, _OTHER_PRONOUN = range(
    len(CATEGORIES.names), len(CATEGORIES.names) + 6
)
_KIND_OF_FAMILY = FAMILIES.table(
    {_HE_OR_SHE: "he she", _IT: "it", _THEY: "they"}, default=_OTHER_PRONOUN
)
_COARSE_FAMILY = FAMILIES.table({1: "he she I", 2: "it you", 3: "they we"})
_FIRST_CODES = np.cumsum([0, len(FORMS.names), len(ROLES.names)])


def naming_cues(p: Profile) -> NamingCues:
    """Return each mention's worth as a name, its head word, its kind and its traits."""
    t, m, size = p.tokens, p.mentions, len(p)
    pronoun = p.family > 0
    vague = (t.word_in(f"{INDEFINITE_PEOPLE} {INDEFINITE_THINGS}") | t.tag_in("DT PRP"))[m.head]
    rank = first_match(
        size,
        (pronoun | vague & ~m.coordination, NO_NAME),
        (p.names.is_name, NAME),
        default=DESCRIPTION,
    )
    kind = first_match(
        size,
        (pronoun, _KIND_OF_FAMILY[p.family]),
        (m.coordination, _COORDINATION),
        (p.plural, _PLURAL),
        default=p.category,
    )
    later_uses = FEW(repeats(p.wording.head, p.doc)[1])
    traits = np.stack([p.form, ROLE_OF_DEP[t.dep[m.head]], later_uses], axis=1) + _FIRST_CODES
    family = np.where(pronoun, _COARSE_FAMILY[p.family], p.may_be_person() + 2 * p.plural)
    return NamingCues(rank, p.wording.head, kind, family, traits)
