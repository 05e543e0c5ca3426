"""Apply what the user states outright: hints and speakers."""

from collections.abc import Sequence

import numpy as np

from ....hints.reading import Hints
from ....hints.spelling import Spelling
from ....linker.hint_rules import alias_ties, apart_sides, hinted_pronouns, ties_within
from ....linker.mention_index import MentionIndex, NameColumns
from ....linker.turn_taking import Turns, Voices, tie_speakers
from ....ml import natures
from ....ml.candidates import NULL, Pairs
from ....ml.constraints import Constraints, Tie
from ....util.arrays import Bools, Ints, first_match
from ..analysis.morphology import FEMININE, MASCULINE, PLURAL, SINGULAR
from ..analysis.profile import ANIMACIES, ROLES, Profile
from ..analysis.syntax import ENTITIES

_SPELLING = Spelling()
# For each hint: what the one named can be, and its gender and number. A thing keeps the gender
# of its word.
_MEANINGS = {
    "he": (natures.MALE, MASCULINE, SINGULAR),
    "she": (natures.FEMALE, FEMININE, SINGULAR),
    "they": (natures.THEY_PERSON | natures.PLURAL, 0, PLURAL),
    "it": (natures.THING, None, SINGULAR),
}


def apply_pronoun_hints(p: Profile, hints: Sequence[Hints]) -> None:
    """Overwrite what was guessed about each hinted mention, and let it bind the Doc's pronouns."""
    for doc, own in enumerate(hints):
        if own.pronouns:
            index = _index(p, doc)
            chosen = hinted_pronouns(index, index.relevant(own), lambda mention, pronoun: True)
            for mention, pronoun in chosen.items():
                _assume(p, mention, pronoun)
    if p.hinted.any():
        bound = (p.pronoun > 0) & np.isin(p.doc, p.doc[p.hinted])
        p.nature[bound] = _pronoun_natures(p)[bound]


def fits_hint(p: Profile, pairs: Pairs) -> Bools:
    """Where a pronoun has a candidate hinted to take it, mark all that are known to take it."""
    a, b = pairs
    pronoun = p.pronoun_in("he/she it they") & ((p.gender > 0) | (p.number == PLURAL))
    fits = pronoun[a] & (b != NULL) & (p.nature[a] & p.nature[b] > 0)
    # A thing's gender is that of its word, of which the hint says nothing.
    fits &= (p.nature[b] != natures.THING) | p.pronoun_in("it")[a]
    hinted = fits & p.hinted[b]
    has_hinted = np.bincount(a[hinted], minlength=len(p)) > 0
    alike = (p.gender[a] == p.gender[b]) & (p.number[a] == p.number[b])
    return hinted | fits & has_hinted[a] & alike


def add_stated(
    constraints: Constraints,
    p: Profile,
    hints: Sequence[Hints],
    marked: dict[int, Turns],
    scripts: dict[int, Turns],
) -> None:
    """Add the ties of aliases and speakers, and the names that stay apart.

    The turns of a Doc are those that the user has `marked`, or those found in `scripts`.
    """
    voices, turns = _voices(p), marked | scripts
    for doc, own in enumerate(hints):
        if not (own.aliases or own.apart or doc in turns):
            continue
        index = _index(p, doc)
        speakers = dict.fromkeys(turns[doc].speakers if doc in turns else ())
        own = index.relevant(own, speakers)
        constraints.sides |= apart_sides(index, own)
        constraints.ties += alias_ties(index, own)
        if speakers:
            called = {speaker: _called(p, index, speaker, own) for speaker in speakers}
            ties = tie_speakers(p, turns[doc], voices, called)
            constraints.ties += ties if doc in marked else _as_rules(ties)
    constraints.ties = ties_within(constraints.sides, constraints.ties)


def _as_rules(ties: list[Tie]) -> list[Tie]:
    """Turns that were only found give way to vetoes, and their links are not certain."""
    return [Tie(tie.members, "speaker's label", False, tie.members[0]) for tie in ties]


def _index(p: Profile, doc: int) -> MentionIndex:
    columns = NameColumns(
        is_pronoun=p.pronoun > 0,
        is_name=p.names.is_name,
        first=p.names.first,
        titled=np.zeros(len(p), dtype=bool),
        may_be_person=p.may_be_person | (p.entity == ENTITIES["person"]),
        never_person=ANIMACIES.among(p.animacy, "thing") & (p.entity != ENTITIES["person"]),
        stop=np.maximum(p.names.stop, p.mentions.head + 1),
    )
    return MentionIndex(p, doc, columns, _SPELLING)


def _assume(p: Profile, mention: int, pronoun: str) -> None:
    p.nature[mention], gender, p.number[mention] = _MEANINGS[pronoun]
    if gender is not None or p.natural[mention]:
        p.gender[mention] = gender or 0
    p.natural[mention] = pronoun in ("he", "she")
    p.animacy[mention] = ANIMACIES["thing" if pronoun == "it" else "person"]
    p.hinted[mention] = True


def _pronoun_natures(p: Profile) -> Ints:
    """Return what each pronoun can stand for. "il" can be a man or a thing, but not a woman."""
    things = np.where(p.natural, 0, natures.THING)
    return first_match(
        len(p),
        (p.pronoun_in("I"), natures.PERSON),
        (p.pronoun_in("they"), natures.PLURAL | natures.THEY_PERSON),
        (p.pronoun_in("it"), natures.THING),
        (p.gender == MASCULINE, natures.MALE | things),
        (p.gender == FEMININE, natures.FEMALE | things),
        default=natures.ANYTHING,
    )


def _voices(p: Profile) -> Voices:
    t, m = p.tokens, p.mentions
    pause = t.pos_in("PUNCT INTJ") | (t.position < 0)
    is_i = p.pronoun_in("I")
    is_object = (p.role == ROLES["object"]) & (p.subject >= 0) & ~pause[m.start - 1]
    return Voices(
        is_i=is_i,
        is_you=p.pronoun_in("you"),
        quotation=t.quotation[m.head],
        not_speaker=is_object & is_i[p.subject],
        pause_before=pause[m.start - 1],
        pause_after=pause[m.end],
    )


def _called(p: Profile, index: MentionIndex, speaker: str, hints: Hints) -> set[int]:
    """Return the mentions that have a speaker's name, in any of its forms."""
    found = index.exactly(speaker) | index.short_forms(speaker)
    fuller = {i for i in index.long_forms(speaker) if p.names.is_name[i] and p.may_be_person[i]}
    if len({p.wording.name[i] for i in fuller}) == 1:
        found |= fuller
    key = _SPELLING.key
    groups = (group for group in hints.aliases if key(speaker) in map(key, group))
    return found.union(*(index.alias_forms(name) for group in groups for name in group))
