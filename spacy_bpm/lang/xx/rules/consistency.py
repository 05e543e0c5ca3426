"""The few vetoes that hold in any language. Agreement is none of them: it is a feature."""

import numpy as np

from ....ml.constraints import Apart, Constraints
from ....util.arrays import Ints
from ..analysis.profile import ROLES, Profile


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
