"""The rules for any language: a few vetoes, the turns of scripts, and what the user states.

Agreement is no veto here. It is a feature.
"""

from collections import Counter
from collections.abc import Container, Sequence
from functools import partial

import numpy as np

from ...hints.reading import Hints, Spelling
from ...hints.rules import MentionIndex, NameColumns, add_stated, stated_pronouns
from ...hints.turns import Turn, Voices
from ...linker.tokens import NO_LETTERS, UPPER_CASE
from ...ml import natures
from ...ml.candidates import NULL, Pairs
from ...ml.chain_builder import Apart, Constraints
from ...util.arrays import Bools, Hashes, Ints, first_match, upcoming
from .analysis.morphology import FEMININE, MASCULINE, PLURAL, SINGULAR
from .analysis.profile import ANIMACIES, ROLES, Profile
from .analysis.syntax import ENTITIES, Words


def any_language_constraints(p: Profile, turn: Ints, consistent: bool) -> Constraints:
    """Return the vetoes. `turn` numbers the speakers' turns, for each mention."""
    nothing = np.zeros(len(p), dtype=np.uint64)
    constraints = Constraints(p.nature, nothing, nothing, nothing)
    if consistent:
        t, head = p.tokens, p.mentions.head
        mention_at = np.full(len(t), -1)
        mention_at[head] = np.arange(len(p))
        owned = np.where(p.role == ROLES["possessor"], mention_at[t.head[head]], -1)
        possessor = ((owned >= 0) & (t.head[head] != head)).nonzero()[0]
        conjunct = (head[1:] == head[:-1]).nonzero()[0]
        constraints.apart = [
            Apart(possessor, owned[possessor], "a phrase is not its own possessor"),
            Apart(conjunct + 1, conjunct, "a coordination is not one of its parts"),
            Apart(*_said_together(p, turn), 'in one breath, "I", "you" and "she" are three people'),
        ]
    return constraints


def _said_together(p: Profile, turn: Ints) -> tuple[Ints, Ints]:
    """Return the neighbouring pronouns of different persons that come in one voice."""
    pronouns = p.pronoun_in("I you he/she").nonzero()[0]
    a, b = pronouns[:-1], pronouns[1:]
    t, first, second = p.tokens, p.mentions.head[a], p.mentions.head[b]
    together = (t.sentence[first] == t.sentence[second]) & (turn[a] == turn[b])
    together &= t.quotation[first] == t.quotation[second]
    # Speech is often set off by no more than a dash or a comma: "Je pars, dit-elle."
    pauses = t.pos_in("PUNCT").cumsum()
    speaking = p.pronoun_in("I you")
    together &= (pauses[first] == pauses[second]) | speaking[a] & speaking[b]
    together &= (p.pronoun[a] != p.pronoun[b]) & ~t.pronouns.possessive[[first, second]].any(axis=0)
    return a[together], b[together]


def title_genders(p: Profile) -> Hashes:
    """Return the gender that a title gives a name, as in "Frau Keller". Other mentions get 0."""
    t, head = p.tokens, p.mentions.head
    gender = t.morphemes.inflection.gender[head]
    titled = p.natural & (p.names.stop > head + 1) & t.pos_in("NOUN")[head]
    # The gender of "la star" is only that of the word, and "le docteur" may be a woman.
    seems_female = t.guesses.female[head] > 0.5
    woman = (gender == FEMININE) & seems_female
    man = (gender == MASCULINE) & ~seems_female & (p.gender != FEMININE)
    return (gender * (titled & (woman | man))).astype(np.uint64)


_ENDS = ".!?…–—)]"
_LONGEST_LABEL = 3  # in words
_FEWEST_TURNS = 2  # of a speaker; a script has at least two such speakers


def read_scripts(t: Words, marked: Container[int]) -> dict[int, list[Turn]]:
    """Return the turns of each Doc that is a script, unless the user has `marked` its turns."""
    found = {doc: _labelled_turns(t, doc) for doc in range(len(t.docs)) if doc not in marked}
    return {doc: turns for doc, turns in found.items() if turns is not None}


def _labelled_turns(t: Words, doc: int) -> list[Turn] | None:
    """Return the turns of a Doc in which names such as "HAMLET." begin them, or else None.

    A name counts as a speaker's if it stands alone before a full stop or colon several times.
    """
    low, high = t.doc_start[doc], t.doc.searchsorted(doc + 1)
    before = slice(low - 1, high - 1)
    capitals = t.casing[low:high] == UPPER_CASE
    opens = (t.casing[before] == NO_LETTERS) | (t.sentence[before] != t.sentence[low:high])
    starts = (capitals & opens & (t.casing[before] != UPPER_CASE)).nonzero()[0]
    starts, stops = low + starts, low + upcoming(~capitals)[starts]
    runs = [
        (start, stop, t.text(start, stop).rstrip("."))
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        if stop - start <= _LONGEST_LABEL
    ]
    alone = Counter(name for start, stop, name in runs if _stands_alone(t, start, stop))
    speakers = {name for name, count in alone.items() if count >= _FEWEST_TURNS}
    if len(speakers) < 2:
        return None
    labels = [(start, name) for start, _, name in runs if name in speakers]
    ends = [*(start for start, _ in labels[1:]), int(high)]
    return [Turn(start, end, name) for (start, name), end in zip(labels, ends, strict=True)]


def _stands_alone(t: Words, start: int, stop: int) -> bool:
    """Say whether the words have a sentence's end before them, and a full stop or colon after."""
    follows_end = t.position[start - 1] < 0 or t.text(start - 1, start)[-1] in _ENDS
    following = t.text(stop, stop + 1) if t.position[stop] >= 0 else ""
    return follows_end and (following in (".", ":") or t.text(start, stop).endswith("."))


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
    for mention, pronoun in stated_pronouns(hints, partial(_NameIndex, p)):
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


def add_any_language_stated(
    constraints: Constraints,
    p: Profile,
    hints: Sequence[Hints],
    marked: dict[int, list[Turn]],
    scripts: dict[int, list[Turn]],
) -> None:
    """Add the ties of aliases and speakers, and the names that stay apart.

    The turns of a Doc are those that the user has `marked`, or those found in `scripts`.
    """
    index_of, voices = partial(_NameIndex, p), partial(_voices, p)
    add_stated(constraints, hints, index_of, marked | scripts, voices, guessed=scripts)


class _NameIndex(MentionIndex):
    def __init__(self, p: Profile, doc: int) -> None:
        m = p.mentions
        columns = NameColumns(
            doc=p.doc,
            start=m.start,
            head=m.head,
            end=m.end,
            coordination=m.coordination,
            is_pronoun=p.pronoun > 0,
            is_name=p.names.is_name,
            first=p.names.first,
            titled=np.zeros(len(p), dtype=bool),
            may_be_person=p.may_be_person | (p.entity == ENTITIES["person"]),
            never_person=ANIMACIES.among(p.animacy, "thing") & (p.entity != ENTITIES["person"]),
            stop=np.maximum(p.names.stop, m.head + 1),
        )
        super().__init__(columns, p.tokens.text, doc, Spelling())
        self._profile = p

    def personal_name(self, mention: int) -> int | None:
        p = self._profile
        is_one = p.names.is_name[mention] and p.may_be_person[mention]
        return p.wording.name[mention] if is_one else None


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
        start=m.start,
        end=m.end,
        sentence=t.sentence[m.head],
        is_i=is_i,
        is_you=p.pronoun_in("you"),
        quotation=t.quotation[m.head],
        not_speaker=is_object & is_i[p.subject],
        pause_before=pause[m.start - 1],
        pause_after=pause[m.end],
    )
