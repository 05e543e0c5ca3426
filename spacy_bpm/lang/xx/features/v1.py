"""Feature set 1: the templates, and which pairs each set of them scores.

Templates are kept short, since a long one learns the habits of the languages trained on.
"""

from functools import partial

from ....linker.pair_table import PairTable, Scope
from ....ml.templates import Templates
from ..analysis.profile import Profile
from .columns import mention_columns
from .relations import noun_relations, pronoun_relations

_NEW_PRONOUN = Templates(
    "new pronoun",
    """
    a.form a.use a.form+a.role a.person+a.refers a.form+a.refers a.form+a.quoted a.person+a.place
    """,
)
_NEW_NOUN = Templates(
    "new noun",
    """
    a.form a.form+a.plural a.kind+a.role a.kind+a.refers a.form+a.modified a.kind+a.length
    a.kind+a.animacy a.kind+a.entity a.kind+a.pos a.kind+a.heads_before a.kind+a.wholes_before
    a.kind+a.heads_after a.kind+a.nested a.kind+a.place a.kind+a.set_off
    """,
)
_PRONOUN_LINK = Templates(
    "pronoun link",
    """
    a.person+gender a.person+number agreement+b.kind a.person+fits a.form+number+b.kind
    a.form+b.form a.person+b.person+same_word a.person+a.expects+b.animacy a.person+b.entity
    a.person+b.animacy a.person+sentences+b.kind a.use+sentences a.person+mentions
    a.person+b.role a.use+b.role a.role+b.role a.person+rank a.person+fits+rank+b.kind
    a.person+subjects_between+b.role a.person+b.person+same_between+b.kind
    a.use+syntax a.person+syntax syntax+a.role a.person+b.person+quoting
    a.form+b.form+a.person+quoting a.person+b.nested a.person+b.main_clause+b.role
    a.person+b.place a.person+b.heads_before+b.kind a.person+b.heads_after+b.kind
    a.person+b.kind+b.refers a.person+same_verb a.person+b.set_off+b.kind b.pos
    a.person+b.adrift+b.kind b.adrift+rank a.use+syntax+b.kind
    """,
)
_NOUN_LINK = Templates(
    "noun link",
    """
    match match+a.kind+b.kind match+a.form a.form+b.form match+number gender+a.kind+b.kind
    match+a.kind+sentences match+mentions match+a.kind+heads_between match+wholes_between
    match+a.kind+modifiers match+names match+numbers a.kind+a.animacy+b.animacy
    match+a.kind+a.animacy a.entity+b.entity a.kind+syntax syntax+a.set_off a.kind+b.form+quoting
    a.role+b.role match+b.nested match+same_verb match+a.refers b.kind+b.heads_before
    b.kind+b.refers modifiers+sentences
    """,
)


def pair_table(p: Profile) -> PairTable:
    """Return what computes the features of this batch's pairs."""
    pronoun = p.pronoun > 0
    scopes = [
        Scope(_NEW_PRONOUN, pronoun, None),
        Scope(_NEW_NOUN, ~pronoun, None),
        Scope(_PRONOUN_LINK, pronoun, partial(pronoun_relations, p)),
        Scope(_NOUN_LINK, ~pronoun, partial(noun_relations, p)),
    ]
    return PairTable(mention_columns(p), scopes)
