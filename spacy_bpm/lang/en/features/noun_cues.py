"""The values that en.2 adds for a noun phrase `a` and its candidate `b`."""

import numpy as np

from ....ml.codes import Codebook
from ....util.arrays import Bools, Ints, first_match
from ..analysis.bearers import UNCLEAR
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import FORMS
from ..analysis.revision import RevisedProfile
from ..analysis.wordlists import DEPS, SUBJECT_DEPS, WORDS
from .added_columns import BEINGS
from .columns import KINDS, ROLES
from .discourse import Guess
from .pronoun_cues import Columns
from .relations import AGREEMENTS, MATCHES

NOUN_CUES = Codebook(
    "after-its-pronoun firm-described firm-mentioned epithet any-person person-described",
    other="none",
)
KINSHIPS = Codebook("synonym broader narrower", other="none")
NAMESAKES = Codebook("same other", other="unclear")


def noun_cues(
    p: RevisedProfile, guess: Guess, c: Columns, known: Columns, a: Ints, b: Ints
) -> Columns:
    """Return the added values of the pairs, given the mentions' columns and en.1's values."""
    kinship, cue = np.zeros((2, len(a)), dtype=np.intp)
    is_new = FORMS.among(p.form[a], "the this that") & (c["heads_before"][a] == 0)
    new = (is_new & (known["match"] == MATCHES["none"])).nonzero()[0]
    kinship[new] = _kinship(p, a[new], guess.noun[b[new]])
    possible = known["agreement"][new] != AGREEMENTS["impossible"]
    cue[new] = _of_descriptions(p, c, a[new], b[new], known["sentences"][new], possible)
    cue[c["later_subject"][b] == a] = NOUN_CUES["after-its-pronoun"]
    both_named = (p.bearer[a] != UNCLEAR) & (p.bearer[b] != UNCLEAR)
    namesake = np.where(p.bearer[a] == p.bearer[b], NAMESAKES["same"], NAMESAKES["other"])
    return {
        "namesake": namesake * both_named,
        "kinship": kinship,
        "noun_cue": cue,
        "is_latest": guess.following[b] >= a,
    }


def _of_descriptions(
    p: RevisedProfile, c: Columns, a: Ints, b: Ints, sentences: Ints, possible: Bools
) -> Ints:
    """Return the cue of a phrase such as "the insurer", whose noun the text has not used before."""
    t, m, being = p.tokens, p.mentions, c["entity_being"][b]
    named = c["entity_kind"][b] == KINDS["name"]
    recent = (sentences <= 2) & ~p.plural[b]
    # One sentence's subject, described anew as the subject of a later one.
    topical = recent & possible & (sentences > 0) & ~p.plural[a] & (c["person"][b] == 0)
    topical &= DEPS.among(c["dep"][b], f"{SUBJECT_DEPS} ROOT") & (c["role"][a] == ROLES["subject"])

    firm = p.may_be_firm[a] & named & (being == BEINGS["organisation"])
    apart = (m.end[b] <= m.start[a]) & ~c["nested"][b] & (p.subject[a] != b)
    plain_body = (p.category[a] == CATEGORIES["group"]) & (c["length"][a] <= 1)  # "the company"

    person = topical & (being == BEINGS["person"]) & (c["being"][a] == BEINGS["person"])
    person &= ~c["relational"][a]
    alone = person & (c["people_around"][b] == 1) & (sentences == 1)
    before = m.head[a] - 1
    has_adjective = (t.dep[before] == DEPS["amod"]) & (t.word[before] != WORDS["other"])
    return first_match(
        len(a),
        (firm & topical, NOUN_CUES["firm-described"]),
        (firm & recent & apart & plain_body, NOUN_CUES["firm-mentioned"]),
        (alone & named & has_adjective, NOUN_CUES["epithet"]),
        (alone & t.meanings.in_class(m.head[a], "any-person"), NOUN_CUES["any-person"]),
        (person, NOUN_CUES["person-described"]),
    )


def _kinship(p: RevisedProfile, a: Ints, b: Ints) -> Ints:
    """Say how the anaphor's noun stands to the antecedent's in WordNet."""
    head, meanings = p.mentions.head, p.tokens.meanings
    low_a, high_a = (x[:, None] for x in meanings.concepts(head[a]))
    low_b, high_b = meanings.concepts(head[b])
    usable = (p.family[b] == 0) & (p.plural[a] == p.plural[b])
    kinships = {
        "synonym": (low_a == low_b) & (low_a > 0),
        "broader": (low_a < low_b) & (low_b < high_a),
        "narrower": (low_b < low_a) & (low_a < high_b),
    }
    cases = [(usable & holds.any(axis=(0, 1)), KINSHIPS[name]) for name, holds in kinships.items()]
    return first_match(len(a), *cases)
