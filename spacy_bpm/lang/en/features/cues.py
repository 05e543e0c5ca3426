"""Constructions that speak for a pair or against it, which stand in for an encoder's knowledge.

A cue is a feature and no rule. `a` is the anaphor, and `b` its candidate.
"""

import numpy as np

from ....ml.codes import Codebook
from ....util.arrays import Bools, Ints, first_match, run_starts
from ..analysis.lexicon import CATEGORIES, EXPECTATIONS
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import DEPS, FAMILIES, SPEECH_VERBS, SUBJECT_DEPS, WORDS
from .columns import BEINGS, KINDS, ROLES
from .relations import AGREEMENTS, Columns, newly_described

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


def pronoun_cues(p: Profile, c: Columns, known: Columns, a: Ints, b: Ints) -> Columns:
    """Return the cue of each pair, given the mentions' columns and the pairs' relations."""
    possible = known["agreement"] != AGREEMENTS["impossible"]
    near = (possible & (known["sentences"] <= 1) & (c["person"][a] == 0)).nonzero()[0]
    found: dict[str, Bools] = {}
    for cues in (_of_clauses, _of_places, _of_they):
        found |= cues(p, c, a[near], b[near])
    cue = np.zeros(len(a), dtype=np.intp)
    cue[near] = first_match(len(near), *((found[name], PRONOUN_CUES[name]) for name in _PRECEDENCE))
    return {"cue": cue, "verdict": _VERDICT_OF_CUE[cue]}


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


def noun_cues(p: Profile, c: Columns, known: Columns, a: Ints, b: Ints) -> Columns:
    """Return the cue of each pair, given the mentions' columns and the pairs' relations."""
    cue, new = np.zeros(len(a), dtype=np.intp), newly_described(p, c, known, a)
    possible = known["agreement"][new] != AGREEMENTS["impossible"]
    cue[new] = _of_descriptions(p, c, a[new], b[new], known["sentences"][new], possible)
    cue[c["later_subject"][b] == a] = NOUN_CUES["after-its-pronoun"]
    return {"noun_cue": cue}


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
