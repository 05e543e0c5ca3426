"""What tells whether an English chain's name is the right one for a mention."""

from ....ml.confidence import DESCRIPTION, NAME, NO_NAME, NamingCues
from ....util.arrays import first_match
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import Profile
from ..analysis.wordlists import FAMILIES, INDEFINITE_PEOPLE, INDEFINITE_THINGS

# Nouns take the kinds below these, by their category.
_COORDINATION, _PLURAL, _HE_OR_SHE, _IT, _THEY, _OTHER_PRONOUN = range(
    len(CATEGORIES.names), len(CATEGORIES.names) + 6
)
_KIND_OF_FAMILY = FAMILIES.table(
    {_HE_OR_SHE: "he she", _IT: "it", _THEY: "they"}, default=_OTHER_PRONOUN
)


def naming_cues(p: Profile) -> NamingCues:
    """Return each mention's worth as a name, its head word and its kind."""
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
    return NamingCues(rank, p.wording.head, kind)
