"""The values that en.2 adds for a pronoun `a` and its candidate `b`.

A cue is a known construction that speaks for a pair or against it. It is a feature and no rule.
"""

import numpy as np

from ....ml.codes import Buckets, Codebook
from ....util.arrays import Bools, Ints, first_match, run_starts
from ..analysis.meanings import EXPECTATIONS
from ..analysis.profile import FORMS
from ..analysis.revision import RevisedProfile
from ..analysis.wordlists import DEPS, FAMILIES, SPEECH_VERBS, SUBJECT_DEPS, WORDS
from .added_columns import BEINGS
from .columns import ROLES
from .discourse import THIRD_PERSONS, Guess
from .relations import AGREEMENTS

_FOR = "cause owner-conjunct topic-of-finding firm-for-speaker later-subject own-report someone"
_AGAINST = (
    "not-the-cause source-of-finding role thing-for-speaker person-for-thing plural-is-near "
    "one-of-two"
)
PRONOUN_CUES = Codebook(f"{_FOR} {_AGAINST}", other="none")
# A pair has one cue at most: the first of these that it shows.
_PRECEDENCE = (
    *("cause", "not-the-cause", "source-of-finding", "topic-of-finding", "owner-conjunct", "role"),
    *("thing-for-speaker", "firm-for-speaker", "later-subject", "own-report", "plural-is-near"),
    *("one-of-two", "someone", "person-for-thing"),
)
VERDICTS = Codebook("for against", other="none")
# Each cue is rare, so all that point one way also share a weight.
_VERDICT_OF_CUE = PRONOUN_CUES.mapping_to(VERDICTS, {"for": _FOR, "against": _AGAINST})
HABITS = Codebook("only-this mostly-this mostly-others only-others", other="none")
WORD_DISTANCES = Buckets(0, 3, 5, 8, 12, 18, 27, 40, 60, 100)
NUMBERS = Codebook("singular-for-plural plural-for-singular", other="same")
_THIRD_PERSON_ROW = FAMILIES.table(dict(enumerate(THIRD_PERSONS)))

Columns = dict[str, Ints]


def pronoun_cues(
    p: RevisedProfile, guess: Guess, c: Columns, known: Columns, a: Ints, b: Ints
) -> Columns:
    """Return the added values of the pairs, given the mentions' columns and en.1's values."""
    head = p.mentions.head
    possible = known["agreement"] != AGREEMENTS["impossible"]
    near = (possible & (known["sentences"] <= 1) & (c["person"][a] == 0)).nonzero()[0]
    found: dict[str, Bools] = {}
    for cues in (_of_clauses, _of_places, _of_they):
        found |= cues(p, c, a[near], b[near])
    cue = np.zeros(len(a), dtype=np.intp)
    cue[near] = first_match(len(near), *((found[name], PRONOUN_CUES[name]) for name in _PRECEDENCE))
    return {
        "words": WORD_DISTANCES(head[a] - head[b]),
        "number": (p.plural[a] != p.plural[b]) * (1 + p.plural[b]),
        "guessed": guess.entity[a] == guess.entity[b],
        "is_latest": guess.following[b] >= a,
        "habit": _habit(p, guess, a, b) * (c["person"][a] == 0),
        "cue": cue,
        "verdict": _VERDICT_OF_CUE[cue],
    }


def _habit(p: RevisedProfile, guess: Guess, a: Ints, b: Ints) -> Ints:
    """Say whether the candidate's entity seems to take this pronoun in the text, or others."""
    own = guess.taken_as[_THIRD_PERSON_ROW[p.family[a]], b]
    others = guess.all_runs[b] - own
    return first_match(
        len(a),
        (own + others == 0, 0),
        (others == 0, HABITS["only-this"]),
        (own == 0, HABITS["only-others"]),
        (own > others, HABITS["mostly-this"]),
        default=HABITS["mostly-others"],
    )


def _of_clauses(p: RevisedProfile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
    """Find the cues of a pronoun in a clause that gives a reason, or that is reported."""
    t, head, verb_of = p.tokens, p.mentions.head, p.clauses.verb
    verb, being = verb_of[head[a]], c["being"][b]
    above, is_subject = verb_of[verb], c["role"][a] == ROLES["subject"]
    is_it = p.family[a] == FAMILIES["it"]

    # "She thanked him because ..." goes on about him, and "she annoyed him because ..." about her.
    explains = c["after_because"][a] & is_subject & (verb_of[head[b]] == above)
    explains &= p.plural[a] == p.plural[b]
    is_agent = c["dep"][b] == DEPS["nsubj"]
    is_patient = DEPS.among(c["dep"][b], "dobj nsubjpass")
    credits, affects = (explains & t.meanings.in_class(above, k) for k in ("credits", "affects"))

    # A study that shows that "it" works is not about itself, but a firm that says so mostly is.
    source = p.mention_at[p.clauses.own_subject[above]]
    reported = (t.dep[verb] == DEPS["ccomp"]) & (source >= 0) & (p.dummy[a] == 0)
    finding = reported & is_it & t.meanings.in_class(above, "reports") & ~p.names.is_name[source]
    finding &= (c["being"][source] == BEINGS["thing"]) & ~p.may_be_firm[source]
    topic = (being == BEINGS["thing"]) & (b < source) & ~c["nested"][b]
    own_report = reported & is_subject & (b == source) & WORDS.among(t.word[above], SPEECH_VERBS)
    own_report &= BEINGS.among(being, "person organisation") | p.names.is_name[b] & ~is_it
    own_report &= (p.family[a] != FAMILIES["they"]) & (p.family[b] == 0)
    return {
        "cause": credits & is_patient | affects & is_agent,
        "not-the-cause": credits & is_agent | affects & is_patient,
        "source-of-finding": finding & (b == source),
        "topic-of-finding": finding & topic,
        "own-report": own_report & (c["quoted"][a] == c["quoted"][b]),
    }


def _of_places(p: RevisedProfile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
    """Find "the firm and its staff", "she worked as a nurse", and a new sentence's only person."""
    t, head, owned = p.tokens, p.mentions.head, p.possessed[a]
    conjunct = (owned >= 0) & (c["dep"][owned] == DEPS["conj"]) & (t.head[head[owned]] == head[b])
    opens = (c["place"][a] == 0) & (c["role"][a] == ROLES["subject"])
    return {
        "owner-conjunct": conjunct & ~p.mentions.coordination[b] & (p.plural[a] == p.plural[b]),
        "role": c["as_role"][b] & (c["being"][b] == BEINGS["person"]),
        "later-subject": FAMILIES.among(p.family[a], "he she") & opens & c["takes_the_stage"][b],
    }


def _of_they(p: RevisedProfile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
    """Find the cues that tell whether "they" is a firm, one person, some people or some things."""
    is_they, being, people = p.family[a] == FAMILIES["they"], c["being"][b], c["people_around"][b]
    anaphor = run_starts(a).cumsum() - 1

    def has_rival(marked: Bools) -> Bools:
        return np.bincount(anaphor, marked)[anaphor] > 0

    speaks = is_they & (c["dep"][a] == DEPS["nsubj"]) & c["speaks_or_thinks"][a]
    firm = (being == BEINGS["organisation"]) & (c["role"][b] == ROLES["subject"])
    agents = BEINGS.among(being, "people organisations") & (b >= p.subject[b])
    plural_near = has_rival(p.plural[b] & (p.possessed[a] != b))
    person = is_they & c["is_one_person"][b] & (p.family[b] == 0)
    certain = person & FORMS.among(p.form[b], "the name possessed this that")
    someone = person & FORMS.among(p.form[b], "a another every")
    someone &= DEPS.among(c["dep"][b], f"{SUBJECT_DEPS} ROOT")
    expects_thing = is_they & EXPECTATIONS.among(p.expected[a], "thing mostly-thing")
    return {
        "thing-for-speaker": speaks & BEINGS.among(being, "thing things"),
        "firm-for-speaker": speaks & firm & ~has_rival(agents),
        "plural-is-near": certain & plural_near,
        "one-of-two": certain & (people > 1),
        "someone": someone & ~plural_near & (people == 1),
        "person-for-thing": expects_thing & BEINGS.among(being, "person people"),
    }
