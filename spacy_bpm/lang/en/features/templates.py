"""The feature templates of English, and which pairs each set of them scores.

`a.` is a column of the anaphor, `b.` of the candidate antecedent, and a bare name of the pair.
"""

from collections.abc import Callable, Mapping

from ....linker.pair_table import PairTable, Scope
from ....ml.templates import Templates
from ....util.arrays import Ints
from ..analysis.profile import Profile
from .columns import guess_chains, mention_columns
from .cues import noun_cues, pronoun_cues
from .relations import noun_meanings, pronoun_meanings

# These read the words, the parse and the lexicon.
SURFACE_TEMPLATES = {
    "new pronoun": """
        a.form a.form+a.case a.form+a.dep a.form+a.word_before a.form+a.word_after
        a.form+a.tag_before+a.tag_after a.form+a.governor+a.role a.form+a.role+a.complements
        a.form+a.predicate a.form+a.predicate_tag+a.complements a.form+a.verb+a.complements
        a.form+a.word_after+a.second_word_after
        a.form+a.heads_before a.form+a.quoted
        a.form+a.verb_dep+a.role a.form+a.place a.form+a.verb_sense+a.role
        a.dummy
        """,
    "new noun": """
        a.form+a.plural a.form+a.dep a.kind+a.word a.first_word a.last_word a.kind+a.word_before
        a.kind+a.word_after a.kind+a.tag_before+a.tag_after a.kind+a.governor+a.role
        a.form+a.modifiers a.form+a.length a.form+a.category a.kind+a.sense a.kind+a.entity
        a.form+a.heads_before a.form+a.cores_before a.kind+a.heads_after a.kind+a.cores_after
        a.kind+a.nested+a.role a.kind+a.tag+a.casing
        a.kind+a.role+a.governor_tag a.kind+a.place
        """,
    "pronoun link": """
        a.form+b.form+b.plural a.form+agreement+b.kind a.form+b.category+b.kind+b.plural
        a.form+b.sense a.form+b.entity a.form+b.word a.form+b.dep a.form+a.role+b.role
        a.form+sentences+b.kind a.case+sentences+b.role a.form+b.form+sentences
        mentions+a.case a.form+mentions a.form+rank+b.kind rank+b.role+a.role
        a.form+subjects_between+b.role a.form+same_between+b.form a.person+same_between+sentences
        syntax+a.case+a.person syntax+a.form syntax+a.role+b.role syntax+a.verb_dep+a.role
        a.form+b.form+quoting a.person+b.person+quoting+b.kind
        a.person+b.kind+b.nested+b.role a.person+b.embedding+b.role a.person+b.place+sentences
        a.form+b.heads_before+b.kind a.form+b.heads_after+b.kind
        a.form+same_verb+a.role+b.role a.form+same_governor
        a.person+b.governor a.person+b.word_before a.person+b.word_after
        a.form+b.form+b.complements+b.role a.form+b.verb_dep+b.role a.form+b.modifiers
        a.form+b.set_off+b.category+sentences a.form+b.form+a.question+b.question
        a.verb_sense+a.role+b.category a.form+b.length b.verb_sense+b.role+a.form
        agreement+b.kind agreement+b.plural a.dummy+same_governor
        a.form+b.form+b.dummy
        """,
    "noun link": """
        match+a.kind+b.kind match+a.form+b.form match+a.form+a.plural+b.plural
        match+a.kind+sentences match+a.form+mentions match+a.kind+heads_between+cores_between
        match+a.kind+premodifiers match+a.kind+postmodifiers match+a.form+all_modifiers
        match+a.kind+names match+numbers match+possessors match+a.kind+agreement
        match+a.kind+b.kind+a.category+b.category match+a.entity+b.entity match+a.kind+a.sense
        match+a.kind+syntax syntax+a.form+b.form a.kind+b.form+quoting
        match+a.role+b.role match+b.kind+b.dep match+b.nested+b.kind
        match+a.word a.word+b.word a.word+b.entity+b.kind match+b.heads_before+b.kind
        match+same_governor+same_verb match+same_sense+a.form match+a.length+b.length
        b.first_word b.kind+b.word_before b.kind+b.word_after match+a.titled+b.titled+premodifiers
        a.kind+b.form+agreement+syntax match+b.kind+b.modifiers
        match+a.word_before+sentences all_modifiers+sentences a.dep+syntax agreement+heads_between
        """,
}
# These also read the meanings of words, and whole entities.
MEANING_TEMPLATES = {
    "new pronoun": """
        a.use a.form+a.expected a.form+a.predicate_being a.form+a.fronted
        a.form+a.grandparent+a.governor
        """,
    "new noun": """
        a.form+a.relational+a.heads_before a.form+a.may_be_firm+a.heads_before
        a.form+a.being+a.role+a.heads_before
        """,
    "pronoun link": """
        a.form+a.expected+b.being a.form+a.expected+b.expected+b.kind
        a.form+a.predicate_being+b.being a.form+b.being+b.role a.form+words
        a.form+a.fronted+sentences
        a.form+guessed+b.kind a.form+is_latest+b.kind a.form+habit+b.kind
        a.form+b.entity_uses+b.kind
        number+sentences+b.role number+syntax number+b.being+b.form number+mentions
        a.person+b.person+a.talk+sentences a.form+b.form+a.talk
        """,
    "noun link": """
        namesake+match kinship kinship+sentences kinship+a.being+b.kind
        match+is_latest+a.kind match+a.kind+b.entity_uses match+a.may_be_firm+b.being+b.kind
        match+a.being+b.entity_being+b.entity_kind+a.role
        """,
}
# Weights with a fine-tuned encoder have no need of these.
CUE_TEMPLATES = {
    "pronoun link": "verdict cue cue+a.form",
    "noun link": "noun_cue noun_cue+sentences",
}

Relate = Callable[[Ints, Ints], dict[str, Ints]]


def template_sets(*tables: Mapping[str, str]) -> list[Templates]:
    """Return the four sets of templates, each with what all these tables list for it."""
    return [
        Templates(name, " ".join(table.get(name, "") for table in tables)) for name in tables[0]
    ]


TEMPLATE_SETS = template_sets(SURFACE_TEMPLATES, MEANING_TEMPLATES, CUE_TEMPLATES)


def pair_features(p: Profile) -> PairTable:
    """Return what computes the features of any block of pairs."""
    guess = guess_chains(p)
    columns = mention_columns(p, guess)

    def pronouns(a: Ints, b: Ints) -> dict[str, Ints]:
        known = pronoun_meanings(p, guess, columns, a, b)
        return known | pronoun_cues(p, columns, known, a, b)

    def nouns(a: Ints, b: Ints) -> dict[str, Ints]:
        known = noun_meanings(p, guess, columns, a, b)
        return known | noun_cues(p, columns, known, a, b)

    return PairTable(columns, pair_scopes(p, TEMPLATE_SETS, pronouns, nouns))


def pair_scopes(p: Profile, sets: list[Templates], pronouns: Relate, nouns: Relate) -> list[Scope]:
    """Let the four sets score the null and other antecedents of pronouns and of nouns."""
    pronoun = p.family > 0
    return list(map(Scope, sets, (pronoun, ~pronoun) * 2, (None, None, pronouns, nouns)))
