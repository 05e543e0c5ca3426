"""Feature set 1: the templates, and which pairs each set of them scores.

`a.` is a column of the anaphor, `b.` of the candidate antecedent, and a bare name of the pair.
"""

import numpy as np

from ....ml.candidates import NULL, Pairs
from ....ml.templates import FeatureBlock, Templates
from ..analysis.profile import Profile
from .columns import mention_columns
from .relations import noun_relations, pronoun_relations

_NEW_PRONOUN = Templates(
    "new pronoun",
    """
    a.form a.form+a.case a.form+a.dep a.form+a.word_before a.form+a.word_after
    a.form+a.tag_before+a.tag_after a.form+a.governor+a.role a.form+a.role+a.complements
    a.form+a.predicate a.form+a.predicate_tag+a.complements a.form+a.verb+a.complements
    a.form+a.word_after+a.second_word_after
    a.form+a.heads_before a.form+a.quoted
    a.form+a.verb_dep+a.role a.form+a.place a.form+a.verb_sense+a.role
    a.dummy
    """,
)
_NEW_NOUN = Templates(
    "new noun",
    """
    a.form+a.plural a.form+a.dep a.kind+a.word a.first_word a.last_word a.kind+a.word_before
    a.kind+a.word_after a.kind+a.tag_before+a.tag_after a.kind+a.governor+a.role
    a.form+a.modifiers a.form+a.length a.form+a.category a.kind+a.sense a.kind+a.entity
    a.form+a.heads_before a.form+a.cores_before a.kind+a.heads_after a.kind+a.cores_after
    a.kind+a.nested+a.role a.kind+a.tag+a.casing
    a.kind+a.role+a.governor_tag a.kind+a.place
    """,
)
_PRONOUN_LINK = Templates(
    "pronoun link",
    """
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
)
_NOUN_LINK = Templates(
    "noun link",
    """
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
)


class PairFeatures:
    """Reads each mention once; then computes the features of any block of pairs."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.columns = mention_columns(profile)
        self._table = np.empty((len(self.columns), len(profile)), dtype=np.uint32)
        for row, (name, column) in enumerate(self.columns.items()):
            self._table[row] = column
            self.columns[name] = self._table[row]

    def __call__(self, pairs: Pairs) -> list[FeatureBlock]:
        return [
            FeatureBlock(templates, which, templates.hashes(table))
            for templates, which, table in self.values(pairs)
        ]

    def values(self, pairs: Pairs) -> list[tuple[Templates, np.ndarray, np.ndarray]]:
        """For each set of templates: the pairs that it scores, and its table of their values."""
        null, pronoun = pairs.antecedent == NULL, self.profile.family[pairs.anaphor] > 0
        found = []
        for templates, chosen, relate in [
            (_NEW_PRONOUN, null & pronoun, None),
            (_NEW_NOUN, null & ~pronoun, None),
            (_PRONOUN_LINK, ~null & pronoun, pronoun_relations),
            (_NOUN_LINK, ~null & ~pronoun, noun_relations),
        ]:
            which = chosen.nonzero()[0]
            if not len(which):
                continue
            a, b = pairs.anaphor[which], pairs.antecedent[which]
            relations = relate(self.profile, self.columns, a, b) if relate else {}
            table = np.empty((len(templates.columns), len(which)), dtype=np.uint32)
            for row, name in enumerate(templates.columns):
                side, _, column = name.rpartition(".")
                if side:
                    self.columns[column].take(a if side == "a" else b, out=table[row], mode="clip")
                else:
                    table[row] = relations[name]
            found.append((templates, which, table))
        return found
