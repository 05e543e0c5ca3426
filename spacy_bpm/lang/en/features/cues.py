"""The values of mentions and of pairs that en.2 adds. `a` is the anaphor."""

import numpy as np

from ....linker.tokens import TITLE_CASE
from ....ml.codes import Buckets, Codebook
from ....ml.natures import PERSON
from ....util.arrays import Bools, Ints, first_match, range_sums
from ..analysis.bearers import UNCLEAR
from ..analysis.lexicon import CATEGORIES, SENSES
from ..analysis.meanings import EXPECTATIONS
from ..analysis.profile import FORMS
from ..analysis.revision import RevisedProfile
from ..analysis.wordlists import DEPS, ENTITIES, FAMILIES, SPEECH_VERBS, SUBJECT_DEPS, TAGS, WORDS
from .columns import FEW, KINDS, ROLES
from .discourse import THIRD_PERSONS, Guess
from .relations import AGREEMENTS, MATCHES

BEINGS = Codebook("person people organisation organisations thing things place", other="unknown")
_FOR = "cause owner-conjunct topic-of-finding firm-for-speaker later-subject own-report someone"
_AGAINST = (
    "not-the-cause source-of-finding role thing-for-speaker person-for-thing plural-is-near "
    "one-of-two"
)
PRONOUN_CUES = Codebook(f"{_FOR} {_AGAINST}", other="none")
NOUN_CUES = Codebook(
    "after-its-pronoun firm-described firm-mentioned epithet any-person person-described",
    other="none",
)
VERDICTS = Codebook("for against", other="none")
# Each cue is rare, so all that point one way also share a weight.
_VERDICT_OF_CUE = PRONOUN_CUES.mapping_to(VERDICTS, {"for": _FOR, "against": _AGAINST})
KINSHIPS = Codebook("synonym broader narrower", other="none")
NAMESAKES = Codebook("same other", other="unclear")
HABITS = Codebook("only-this mostly-this mostly-others only-others", other="none")
WORD_DISTANCES = Buckets(0, 3, 5, 8, 12, 18, 27, 40, 60, 100)
NUMBERS = Codebook("singular-for-plural plural-for-singular", other="same")
TALK = Buckets(0, 1, 3, 7, 14)  # questions and interjections within this many words:
_TALK_REACH = 150
_THIRD_PERSON_ROW = FAMILIES.table(dict(enumerate(THIRD_PERSONS)))
_BEING_OF_CATEGORY = CATEGORIES.mapping_to(
    BEINGS,
    {
        "person": "person maybe-person",
        "organisation": "group",
        "thing": "object abstract time",
        "place": "place",
    },
)
_PLURAL_OF_BEING = BEINGS.mapping_to(
    BEINGS, {"people": "person", "organisations": "organisation", "things": "thing place"}
)


def added_columns(p: RevisedProfile, guess: Guess, columns: dict[str, Ints]) -> dict[str, Ints]:
    """Return the columns of single mentions that en.1 lacks."""
    t, m = p.tokens, p.mentions
    head, governor, verb = m.head, t.head[m.head], p.clauses.verb[m.head]
    being = _BEING_OF_CATEGORY[p.category]
    # "The honey" may be a person, but hardly is.
    doubtful = (p.category == CATEGORIES["maybe-person"]) & ~p.names.is_name
    being[doubtful & ~SENSES.among(p.sense, "person group top")] = BEINGS["thing"]
    being = np.where(p.plural, _PLURAL_OF_BEING[being], being)
    is_subject = columns["role"] == ROLES["subject"]
    predicate = p.mention_at[t.child(t.dep_in("attr"))[verb]]
    unknown_name = p.names.is_name & (p.gender > 0) & (p.nature & PERSON > 0)
    unknown_name &= t.casing[head] >= TITLE_CASE
    one_person = ((being == BEINGS["person"]) | unknown_name) & (columns["person"] == 0)
    one_person &= ~p.plural & ~ENTITIES.among(t.entity[head], "ORG") | (p.gender > 0)
    people = one_person & (
        guess.following >= t.sentence[head].searchsorted(t.sentence[head], side="right")
    )
    sentence = t.sentence[head]
    later_subject = _later_subject(p)
    as_role = (t.dep[head] == DEPS["pobj"]) & (t.word[governor] == WORDS["as"])
    # Results "show" and "mean" things too, but only agents "say" or "want" them.
    speaks_or_thinks = SENSES.among(columns["verb_sense"], "v.communication v.cognition v.emotion")
    speaks_or_thinks &= EXPECTATIONS.among(p.expected, "mostly-agent agent")
    speaks_or_thinks &= ~t.meanings.in_class(verb, "reports")
    speaks_or_thinks |= WORDS.among(t.word[verb], SPEECH_VERBS)
    # The only person of a sentence, and the subject of its main verb.
    people_around = np.bincount(sentence, people)[sentence]
    takes_the_stage = people & is_subject & (t.dep[verb] == DEPS["ROOT"]) & (people_around == 1)
    takes_the_stage &= (p.family == 0) & (p.quotes.opening[head] == 0)
    return {
        "being": being,
        "entity_being": np.where(FAMILIES.among(p.family, "he she"), being, being[guess.noun]),
        "entity_kind": columns["kind"][guess.noun],
        "entity_uses": FEW(guess.earlier),
        "use": p.use,
        "expected": p.expected,
        "may_be_firm": p.may_be_firm,
        "relational": t.meanings.in_class(head, "relational"),
        "predicate_being": np.where(is_subject & (predicate >= 0), being[predicate] + 1, 0),
        "is_one_person": one_person,
        "as_role": as_role,
        "speaks_or_thinks": speaks_or_thinks,
        "takes_the_stage": takes_the_stage,
        "fronted": later_subject >= 0,
        "later_subject": later_subject,
        "talk": _talk(p),
        "people_around": people_around.clip(max=3),
        "grandparent": t.lower[t.head[governor]] * (t.dep[head] == DEPS["pobj"]),
    }


def _talk(p: RevisedProfile) -> Ints:
    """Say how much the text around each mention is like a conversation, whose speakers change."""
    t, head = p.tokens, p.mentions.head
    signs = (t.word == WORDS["?"]) | (t.tag == TAGS["UH"])
    doc_end = np.append(t.doc_start[1:], len(t))[p.doc]
    low = np.maximum(head - _TALK_REACH, t.doc_start[p.doc])
    return TALK(range_sums(signs, low, np.minimum(head + _TALK_REACH, doc_end)))


def _later_subject(p: RevisedProfile) -> Ints:
    """For a pronoun that opens its sentence, as in "In its filing, the firm", that subject."""
    t, head = p.tokens, p.mentions.head
    rows = FAMILIES.among(p.family, "he she it they").nonzero()[0]
    roots = (t.dep == DEPS["ROOT"]).nonzero()[0]
    subject_of_sentence = np.full(t.sentence[-1] + 1, -1)
    subject_of_sentence[t.sentence[roots]] = p.mention_at[p.clauses.own_subject[roots]]
    subject = subject_of_sentence[t.sentence[head[rows]]]
    fits = (subject > rows) & (p.family[subject] == 0) & (p.nature[subject] & p.nature[rows] > 0)
    fits &= (p.quotes.opening[head[rows]] == p.quotes.opening[head[subject]]) & (
        p.plural[rows] == p.plural[subject]
    )
    # Not in a reported clause that comes first: "It is late, the driver said."
    verb = p.clauses.verb[head[rows]]
    fits &= (t.dep[verb] != DEPS["ccomp"]) & (t.dep[p.clauses.verb[verb]] != DEPS["ccomp"])
    found = np.full(len(p), -1)
    found[rows[fits]] = subject[fits]
    return found


def pronoun_cues(
    p: RevisedProfile,
    guess: Guess,
    columns: dict[str, Ints],
    known: dict[str, Ints],
    a: Ints,
    b: Ints,
) -> dict[str, Ints]:
    """Return the added values of pairs whose anaphor is a pronoun. `known` has en.1's."""
    head = p.mentions.head
    own = guess.taken_as[_THIRD_PERSON_ROW[p.family[a]], b]
    others = guess.taken_as.sum(axis=0)[b] - own
    is_latest = guess.following[b] >= a
    possible = known["agreement"] != AGREEMENTS["impossible"]
    cue = np.zeros(len(a), dtype=np.intp)
    near = (possible & (known["sentences"] <= 1) & (columns["person"][a] == 0)).nonzero()[0]
    cue[near] = _pronoun_cue(p, columns, a[near], b[near])
    return {
        "words": WORD_DISTANCES(head[a] - head[b]),
        "number": (p.plural[a] != p.plural[b]) * (1 + p.plural[b]),
        "guessed": guess.entity[a] == guess.entity[b],
        "is_latest": is_latest,
        "habit": first_match(
            len(a),
            ((columns["person"][a] > 0) | (own + others == 0), 0),
            (others == 0, HABITS["only-this"]),
            (own == 0, HABITS["only-others"]),
            (own > others, HABITS["mostly-this"]),
            default=HABITS["mostly-others"],
        ),
        "cue": cue,
        "verdict": _VERDICT_OF_CUE[cue],
    }


def _pronoun_cue(p: RevisedProfile, c: dict[str, Ints], a: Ints, b: Ints) -> Ints:
    """Return the first cue that speaks for or against each pair, of one sentence or of two."""
    t, head, verb_of = p.tokens, p.mentions.head, p.clauses.verb
    verb_a, verb_b = verb_of[head[a]], verb_of[head[b]]
    above, being = verb_of[verb_a], c["being"][b]
    a_is_subject, b_is_subject = c["role"][a] == ROLES["subject"], c["role"][b] == ROLES["subject"]
    is_they, is_it = p.family[a] == FAMILIES["they"], p.family[a] == FAMILIES["it"]

    # "She thanked him because ..." goes on about him, and "she annoyed him because ..." about her.
    because = t.child(t.word == WORDS["because"])[verb_a] > 0
    explains = because & a_is_subject & (verb_b == above) & (p.plural[a] == p.plural[b])
    is_agent = t.dep[head[b]] == DEPS["nsubj"]
    is_patient = DEPS.among(t.dep[head[b]], "dobj nsubjpass")
    credits, affects = (explains & t.meanings.in_class(above, k) for k in ("credits", "affects"))

    # A study that shows that "it" works is not about itself.
    source = p.mention_at[p.clauses.own_subject[above]]
    finding = is_it & (t.dep[verb_a] == DEPS["ccomp"]) & t.meanings.in_class(above, "reports")
    finding &= (source >= 0) & (c["being"][source] == BEINGS["thing"]) & ~p.may_be_firm[source]
    finding &= ~p.names.is_name[source] & (p.dummy[a] == 0)
    topic = finding & (being == BEINGS["thing"]) & (b < source) & (c["nested"][b] == 0)

    own_report = (b == source) & (t.dep[verb_a] == DEPS["ccomp"]) & a_is_subject & ~is_they
    own_report &= WORDS.among(t.word[above], SPEECH_VERBS) & (c["quoted"][a] == c["quoted"][b])
    own_report &= BEINGS.among(being, "person organisation") | p.names.is_name[b] & ~is_it
    own_report &= (p.dummy[a] == 0) & (p.family[b] == 0)

    expects_thing = EXPECTATIONS.among(p.expected[a], "thing mostly-thing")
    speaks = is_they & (t.dep[head[a]] == DEPS["nsubj"]) & (c["speaks_or_thinks"][a] > 0)
    one_person = is_they & (c["is_one_person"][b] > 0) & (p.family[b] == 0)
    someone = one_person & FORMS.among(p.form[b], "a another every")
    someone &= DEPS.among(c["dep"][b], f"{SUBJECT_DEPS} ROOT")
    one_person &= FORMS.among(p.form[b], "the name possessed this that")
    plural_near = np.bincount(a, p.plural[b] & (p.possessed[a] != b), len(p))[a] > 0
    agents = BEINGS.among(being, "people organisations") & (b >= p.subject[b])
    agents_near = np.bincount(a, agents, len(p))[a] > 0
    owned = p.possessed[a]
    conjunct = (owned >= 0) & (t.dep[head[owned]] == DEPS["conj"])
    conjunct &= (t.head[head[owned]] == head[b]) & ~p.mentions.coordination[b]
    return first_match(
        len(a),
        (credits & is_patient | affects & is_agent, PRONOUN_CUES["cause"]),
        (credits & is_agent | affects & is_patient, PRONOUN_CUES["not-the-cause"]),
        (finding & (b == source), PRONOUN_CUES["source-of-finding"]),
        (topic, PRONOUN_CUES["topic-of-finding"]),
        (conjunct & (p.plural[a] == p.plural[b]), PRONOUN_CUES["owner-conjunct"]),
        ((c["as_role"][b] > 0) & (being == BEINGS["person"]), PRONOUN_CUES["role"]),
        (speaks & BEINGS.among(being, "thing things"), PRONOUN_CUES["thing-for-speaker"]),
        (
            speaks & b_is_subject & (being == BEINGS["organisation"]) & ~agents_near,
            PRONOUN_CUES["firm-for-speaker"],
        ),
        (
            FAMILIES.among(p.family[a], "he she")
            & (c["takes_the_stage"][b] > 0)
            & (c["place"][a] == 0)
            & a_is_subject
            & (b < a),
            PRONOUN_CUES["later-subject"],
        ),
        (own_report, PRONOUN_CUES["own-report"]),
        (one_person & plural_near, PRONOUN_CUES["plural-is-near"]),
        (one_person & (c["people_around"][b] > 1), PRONOUN_CUES["one-of-two"]),
        (someone & ~plural_near & (c["people_around"][b] == 1), PRONOUN_CUES["someone"]),
        (
            is_they & expects_thing & BEINGS.among(being, "person people"),
            PRONOUN_CUES["person-for-thing"],
        ),
    )


def noun_cues(
    p: RevisedProfile,
    guess: Guess,
    columns: dict[str, Ints],
    known: dict[str, Ints],
    a: Ints,
    b: Ints,
) -> dict[str, Ints]:
    """Return the added values of pairs whose anaphor is a noun. `known` has en.1's."""
    c, bearer_a, bearer_b = columns, p.bearer[a], p.bearer[b]
    kinship, cue = np.zeros((2, len(a)), dtype=np.intp)
    unlike = known["match"] == MATCHES["none"]
    new = (unlike & is_new_description(p, c)[a]).nonzero()[0]
    i, j = a[new], b[new]
    kinship[new] = _kinship(p, i, guess.noun[j])
    topical = DEPS.among(c["dep"][j], f"{SUBJECT_DEPS} ROOT") & (known["sentences"][new] <= 2)
    topical &= (known["agreement"][new] != AGREEMENTS["impossible"]) & ~p.plural[i] & ~p.plural[j]
    topical &= (
        (known["sentences"][new] > 0) & (c["role"][i] == ROLES["subject"]) & (c["person"][j] == 0)
    )
    being = c["entity_being"][j]
    is_firm = (being == BEINGS["organisation"]) & (c["entity_kind"][j] == KINDS["name"])
    is_person = (being == BEINGS["person"]) & (c["being"][i] == BEINGS["person"])
    t, head = p.tokens, p.mentions.head
    recent = (known["sentences"][new] <= 2) & (p.mentions.end[j] <= p.mentions.start[i])
    recent &= ~p.plural[j] & (c["nested"][j] == 0) & (p.subject[i] != j)
    is_body = (p.category[i] == CATEGORIES["group"]) & (c["length"][i] <= 1)  # "the company"
    is_person &= c["relational"][i] == 0
    alone = topical & is_person & (c["people_around"][j] == 1) & (known["sentences"][new] == 1)
    named = c["entity_kind"][j] == KINDS["name"]
    before = head[i] - 1
    has_adjective = (t.dep[before] == DEPS["amod"]) & ~WORDS.among(t.word[before], "other")
    cue[new] = first_match(
        len(new),
        (topical & is_firm & p.may_be_firm[i], NOUN_CUES["firm-described"]),
        (recent & is_firm & p.may_be_firm[i] & is_body, NOUN_CUES["firm-mentioned"]),
        (alone & named & has_adjective, NOUN_CUES["epithet"]),
        (alone & t.meanings.in_class(head[i], "any-person"), NOUN_CUES["any-person"]),
        (topical & is_person, NOUN_CUES["person-described"]),
    )
    cue[c["later_subject"][b] == a] = NOUN_CUES["after-its-pronoun"]
    return {
        "namesake": np.where(
            (bearer_a == UNCLEAR) | (bearer_b == UNCLEAR), 0, 1 + (bearer_a != bearer_b)
        ),
        "kinship": kinship,
        "noun_cue": cue,
        "is_latest": guess.following[b] >= a,
    }


def is_new_description(p: RevisedProfile, columns: dict[str, Ints]) -> Bools:
    """Mark phrases such as "the insurer" whose noun the text has not used before."""
    return FORMS.among(p.form, "the this that") & (columns["heads_before"] == 0)


def _kinship(p: RevisedProfile, a: Ints, b: Ints) -> Ints:
    """Say how the anaphor's noun stands to the antecedent's in WordNet."""
    head, meanings = p.mentions.head, p.tokens.meanings
    low_a, high_a = (x[:, None] for x in meanings.concepts(head[a]))
    low_b, high_b = meanings.concepts(head[b])
    usable = (p.family[b] == 0) & (p.plural[a] == p.plural[b])
    return usable * first_match(
        len(a),
        (((low_a == low_b) & (low_a > 0)).any(axis=(0, 1)), KINSHIPS["synonym"]),
        (((low_a < low_b) & (low_b < high_a)).any(axis=(0, 1)), KINSHIPS["broader"]),
        (((low_b < low_a) & (low_a < high_b)).any(axis=(0, 1)), KINSHIPS["narrower"]),
    )
