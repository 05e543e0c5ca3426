"""The values of one mention that feature templates read."""

import numpy as np

from ....linker.counting import repeats
from ....ml.codes import Buckets, Codebook
from ....util.arrays import Bools, Ints, first_match, latest, run_starts
from ..analysis.morphology import PLURAL, SINGULAR
from ..analysis.profile import ANIMACIES, Profile

KINDS = Codebook("pronoun name description")
USES = Codebook("possessive reflexive reflexive-possessive", other="plain")
# What a pronoun can stand for. French "il" and "they" can stand for either.
EXPECTATIONS = Codebook("person thing", other="either")
FEW = Buckets(0, 1, 2, 3, 5, 9)
LENGTHS = Buckets(1, 2, 3, 5, 9)
# The bounds between a probe's levels of belief.
LEVELS = (0.1, 0.2, 0.3, 0.45, 0.6, 0.75)


def mention_columns(p: Profile) -> dict[str, Ints]:
    """Return each column by its name. None is a word, so all carry over to other languages."""
    t, m, size = p.tokens, p.mentions, len(p)
    head, is_pronoun = m.head, p.pronoun > 0
    heads_before, heads_after = repeats(p.wording.head, p.doc)
    wholes_before, _ = repeats(p.wording.whole, p.doc)
    enclosed = np.zeros(size, dtype=bool)
    enclosed[1:] = np.maximum.accumulate(m.end)[:-1] >= m.end[1:]
    pause = t.pos_in("PUNCT INTJ") | (t.position < 0)
    refers = np.where(is_pronoun, t.guesses.pronoun_refers[head], t.guesses.noun_refers[head])
    clause = t.clause[head]
    return {
        "kind": first_match(size, (is_pronoun, 1), (p.names.is_name, 2), default=3),
        "form": p.form,
        "use": (t.pronouns.possessive + 2 * t.pronouns.reflexive)[head] * is_pronoun,
        "plural": p.number == PLURAL,
        "person": p.pronoun_in("I we") + 2 * p.pronoun_in("you"),
        "expects": first_match(
            size,
            (p.animacy == ANIMACIES["person"], EXPECTATIONS["person"]),
            (p.pronoun_in("it this"), EXPECTATIONS["thing"]),
        ),
        "animacy": p.animacy,
        "entity": p.entity,
        "role": p.role,
        "pos": t.morphemes.pos[head],
        "refers": np.searchsorted(LEVELS, refers),
        "adrift": is_adrift(p),
        "main_clause": t.head[clause] == clause,
        "length": LENGTHS(m.end - m.start),
        "modified": p.wording.modifiers > 0,
        "nested": enclosed,
        "place": FEW(np.arange(size) - latest(run_starts(t.sentence[head]))),
        "quoted": t.quotation[head] > 0,
        "set_off": pause[m.start - 1] & pause[m.end],
        "heads_before": FEW(heads_before),
        "heads_after": FEW(heads_after),
        "wholes_before": FEW(wholes_before),
    }


def is_adrift(p: Profile) -> Bools:
    """Mark third-person pronouns with no mention of their number just before them.

    Such a pronoun often stands for nothing, as in "il pleut", and is a poor antecedent.
    """
    sentence, near = p.tokens.sentence[p.mentions.head], np.zeros(len(p), dtype=bool)
    for number in (SINGULAR, PLURAL):
        has_it = (p.number == number) | (p.number == 0)
        offers = has_it & ~p.pronoun_in("I we you")
        last = np.roll(latest(offers), 1)
        is_near = offers[last] & (last < np.arange(len(p))) & (sentence - sentence[last] <= 1)
        near |= has_it & is_near & (p.doc[last] == p.doc)
    return p.pronoun_in("he/she it they") & ~near
