"""Fixed amounts that are added to scores, for what the learned weights do not tell apart."""

import numpy as np
from spacy.strings import get_string_id

from ...ml.candidates import NULL, Pairs
from ...util.arrays import Bools, Floats, Ints, latest, run_starts, upcoming
from .analysis.morphology import PLURAL, SINGULAR
from .analysis.probes import FAMILIES
from .analysis.profile import ROLES, Profile
from .analysis.syntax import ENTITIES

_LEAD = 1.0  # Training asks a right link to lead by about this much.
_RULED_OUT = -10.0
_FULL_STOPS = [get_string_id(mark) for mark in ".!?…。！？"]
_NEAR_WORDS = 15  # Parsers often cut one short sentence in two.
_QUIET_SENTENCES = 5  # An opening clause looks ahead only if nobody fits in so many before it.
_MAY_BE_EMPTY = 0.15  # The probe finds French "il" more like "it" than this, but not German "er".


def any_language_bonuses(p: Profile, pairs: Pairs) -> dict[str, Floats]:
    """Return each bonus by its name, with a value for each pair."""
    a, b = pairs
    bonuses = {
        "the two differ in person": _RULED_OUT * _differ_in_person(p, a, b),
        "number of a coordination": _LEAD * _coordination_fit(p, a, b),
        "pronoun of an opening clause": 2 * _LEAD * (_announcers(p)[a] == b),
    }
    return {name: bonus * (b != NULL) for name, bonus in bonuses.items()}


def _differ_in_person(p: Profile, a: Ints, b: Ints) -> Bools:
    """Mark the pairs that only a change of speaker could join, where the text shows none.

    A quoted "I" or "you" can be someone whom the words around the quotation name. Turns of
    speakers need no score, since they make ties.
    """
    t, head = p.tokens, p.mentions.head
    quotation, paragraph = t.quotation[head], t.paragraph[head]
    speaking, you, quoted = p.pronoun_in("I we you"), p.pronoun_in("you"), quotation > 0
    frame = (np.isin(t.lower, _FULL_STOPS) & (t.quotation == 0)).cumsum()[head]
    same_paragraph = paragraph[a] == paragraph[b]
    is_framed = (quoted == speaking)[a] & (quoted == speaking)[b] & (frame[a] == frame[b])
    one_voice = (quotation[a] == quotation[b]) & same_paragraph
    # The narrator's "I" would otherwise come by a name through a quoted one.
    among_speakers = (quoted[a] != quoted[b]) | one_voice & (you[a] != you[b])
    with_third = (speaking[a] != speaking[b]) & ~(is_framed & same_paragraph)
    return with_third | speaking[a] & speaking[b] & among_speakers


def _coordination_fit(p: Profile, a: Ints, b: Ints) -> Floats:
    """Return how well a pronoun suits a coordination, from -1 to 1. Other pairs get 0.

    Attention goes from head to head, so the scores barely tell "Paul et Margot" from "Paul".
    """
    t, m = p.tokens, p.mentions
    guesses = t.guesses.family[:, [FAMILIES["they"], FAMILIES["he"], FAMILIES["she"]]][m.head]
    plural = (p.number == PLURAL) | (p.number == 0) & (guesses.argmax(axis=1) == 0)
    agents = p.may_be_person | ENTITIES.among(p.entity, "person organisation")
    near = t.sentence[m.head[a]] - t.sentence[m.end[b] - 1] <= 1
    near |= m.head[a] - m.end[b] <= _NEAR_WORDS
    # One that the parser has cut from its verb has no role.
    prominence = np.where((p.role == ROLES["subject"]) | (p.role == 0), 1, 0.5)
    clashes = (m.end[a] <= m.end[b]) | (p.number[a] == SINGULAR)
    fit = np.where(clashes, -1, (plural[a] & agents[b] & near) * prominence[b])
    return fit * (m.coordination[b] & p.pronoun_in("he/she they")[a])


def _announcers(p: Profile) -> Ints:
    """Return, for the "Laura" of "When she got home, Laura made tea", the "she". Others get -1."""
    t, m = p.tokens, p.mentions
    sentence, found = t.sentence[m.head], np.full(len(p), NULL)
    third, subject = p.pronoun_in("he/she they"), p.role == ROLES["subject"]
    leads = third & subject & t.pos_in("SCONJ")[m.head - 1]
    leads &= m.head - latest(run_starts(t.sentence))[m.head] <= 2  # "Avant qu'elle"
    leads &= t.guesses.family[m.head, FAMILIES["it"]] < _MAY_BE_EMPTY
    after_pause = m.start.searchsorted(upcoming(t.pos_in("PUNCT") & ~t.hyphen)[m.head])
    named = p.may_be_person & (p.pronoun == 0)

    def agree(pronoun: int, others: Ints) -> Bools:
        gender, genders = p.gender[pronoun], p.gender[others]
        alike = (gender & genders > 0) | (gender * genders == 0)
        return alike & (p.number[others] == p.number[pronoun]) & (p.doc[others] == p.doc[pronoun])

    for pronoun in (leads & (after_pause < len(p))).nonzero()[0].tolist():
        noun = after_pause[pronoun]
        earlier = np.arange(sentence.searchsorted(sentence[pronoun] - _QUIET_SENTENCES), pronoun)
        has_rival = (agree(pronoun, earlier) & (named[earlier] | third[earlier])).any()
        is_main = named[noun] and subject[noun] and sentence[noun] == sentence[pronoun]
        if is_main and agree(pronoun, noun) and not has_rival:
            found[noun] = pronoun
    return found
