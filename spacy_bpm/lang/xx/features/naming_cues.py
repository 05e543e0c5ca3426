"""What tells whether a chain's name is the right one for a mention."""

from ....ml.codes import Codebook
from ....ml.naming import DESCRIPTION, NAME, NO_NAME, NamingCues
from ....util.arrays import first_match
from ..analysis.morphology import PLURAL
from ..analysis.profile import FORMS, Profile

_KINDS = Codebook("possessive he/she it they pronoun coordination plural person", other="thing")


def naming_cues(p: Profile) -> NamingCues:
    """Return each mention's worth as a name, its head word and its kind."""
    size, pronoun = len(p), p.pronoun > 0
    rank = first_match(
        size,
        (pronoun | (p.form == FORMS["someone"]), NO_NAME),
        (p.names.is_name, NAME),
        default=DESCRIPTION,
    )
    kind = first_match(
        size,
        (p.pronoun_in("I we you this"), _KINDS["pronoun"]),
        (pronoun & p.tokens.pronouns.possessive[p.mentions.head], _KINDS["possessive"]),
        *((p.pronoun_in(name), _KINDS[name]) for name in ("he/she", "it", "they")),
        (p.mentions.coordination, _KINDS["coordination"]),
        (p.number == PLURAL, _KINDS["plural"]),
        (p.may_be_person, _KINDS["person"]),
    )
    return NamingCues(rank, p.wording.head, kind)
