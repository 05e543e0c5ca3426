"""Feature set 2: the templates of the first, and those that read the added values."""

from ....linker.pair_table import PairTable
from ....util.arrays import Ints
from ..analysis.revision import RevisedProfile
from .added_columns import added_columns
from .columns import mention_columns
from .discourse import guess_chains
from .noun_cues import noun_cues
from .pronoun_cues import pronoun_cues
from .relations import noun_relations, pronoun_relations
from .v1 import extended_templates, pair_table

_NEW_PRONOUN = """
    a.use a.form+a.expected a.form+a.predicate_being a.form+a.fronted
    a.form+a.grandparent+a.governor
    """
_NEW_NOUN = """
    a.form+a.relational+a.heads_before a.form+a.may_be_firm+a.heads_before
    a.form+a.being+a.role+a.heads_before
    """
_PRONOUN_LINK = """
    verdict cue cue+a.form a.form+a.expected+b.being a.form+a.expected+b.expected+b.kind
    a.form+a.predicate_being+b.being a.form+b.being+b.role a.form+words a.form+a.fronted+sentences
    a.form+guessed+b.kind a.form+is_latest+b.kind a.form+habit+b.kind a.form+b.entity_uses+b.kind
    number+sentences+b.role number+syntax number+b.being+b.form number+mentions
    a.person+b.person+a.talk+sentences a.form+b.form+a.talk
    """
_NOUN_LINK = """
    namesake+match noun_cue noun_cue+sentences kinship kinship+sentences kinship+a.being+b.kind
    match+is_latest+a.kind match+a.kind+b.entity_uses match+a.may_be_firm+b.being+b.kind
    match+a.being+b.entity_being+b.entity_kind+a.role
    """
TEMPLATE_SETS = extended_templates(_NEW_PRONOUN, _NEW_NOUN, _PRONOUN_LINK, _NOUN_LINK)


def revised_pair_features(p: RevisedProfile) -> PairTable:
    """Return what computes the features of en.2 for any block of pairs."""
    guess, columns = guess_chains(p), mention_columns(p)
    columns |= added_columns(p, guess, columns)

    def pronouns(a: Ints, b: Ints) -> dict[str, Ints]:
        known = pronoun_relations(p, columns, a, b)
        return known | pronoun_cues(p, guess, columns, known, a, b)

    def nouns(a: Ints, b: Ints) -> dict[str, Ints]:
        known = noun_relations(p, columns, a, b)
        return known | noun_cues(p, guess, columns, known, a, b)

    return pair_table(p, columns, TEMPLATE_SETS, pronouns, nouns)
