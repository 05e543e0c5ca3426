"""The values of an anaphor `a` and its candidate `b` that rest on meaning and on whole entities."""

import numpy as np

from ....ml.codes import Buckets, Codebook
from ....util.arrays import Bools, Ints, first_match, run_starts
from ..analysis.bearers import UNCLEAR
from ..analysis.lexicon import CATEGORIES, EXPECTATIONS
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import DEPS, FAMILIES, SPEECH_VERBS, SUBJECT_DEPS, WORDS
from .columns import BEINGS, KINDS, ROLES
from .discourse import THIRD_PERSONS, Guess
from .relations import AGREEMENTS, MATCHES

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


def pronoun_cues(p: Profile, guess: Guess, c: Columns, known: Columns, a: Ints, b: Ints) -> Columns:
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


def _habit(p: Profile, guess: Guess, a: Ints, b: Ints) -> Ints:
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


def _of_clauses(p: Profile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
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


def _of_places(p: Profile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
    """Find "the firm and its staff", "she worked as a nurse", and a new sentence's only person."""
    t, head, owned = p.tokens, p.mentions.head, p.possessed[a]
    conjunct = (owned >= 0) & (c["dep"][owned] == DEPS["conj"]) & (t.head[head[owned]] == head[b])
    opens = (c["place"][a] == 0) & (c["role"][a] == ROLES["subject"])
    return {
        "owner-conjunct": conjunct & ~p.mentions.coordination[b] & (p.plural[a] == p.plural[b]),
        "role": c["as_role"][b] & (c["being"][b] == BEINGS["person"]),
        "later-subject": FAMILIES.among(p.family[a], "he she") & opens & c["takes_the_stage"][b],
    }


def _of_they(p: Profile, c: Columns, a: Ints, b: Ints) -> dict[str, Bools]:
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


NOUN_CUES = Codebook(
    "after-its-pronoun firm-described firm-mentioned epithet any-person person-described",
    other="none",
)
KINSHIPS = Codebook("synonym broader narrower", other="none")
NAMESAKES = Codebook("same other", other="unclear")


def noun_cues(p: Profile, guess: Guess, c: Columns, known: Columns, a: Ints, b: Ints) -> Columns:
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
    p: Profile, c: Columns, a: Ints, b: Ints, sentences: Ints, possible: Bools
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


def _kinship(p: Profile, a: Ints, b: Ints) -> Ints:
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
