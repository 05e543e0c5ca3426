"""The values of one mention that en.2 adds, for its templates and for its cues."""

import numpy as np

from ....linker.tokens import TITLE_CASE
from ....ml.codes import Buckets, Codebook
from ....ml.natures import PERSON
from ....util.arrays import Bools, Ints, range_sums
from ..analysis.lexicon import CATEGORIES, SENSES
from ..analysis.meanings import EXPECTATIONS
from ..analysis.revision import RevisedProfile
from ..analysis.wordlists import DEPS, ENTITIES, FAMILIES, SPEECH_VERBS, TAGS, WORDS
from .columns import FEW, ROLES
from .discourse import Guess

BEINGS = Codebook("person people organisation organisations thing things place", other="unknown")
_TALK_REACH = 150
TALK = Buckets(0, 1, 3, 7, 14)  # questions and interjections within that many words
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
    """Return the columns that en.1 lacks, given those that it has."""
    t, head = p.tokens, p.mentions.head
    governor, verb, sentence = t.head[head], p.clauses.verb[head], t.sentence[head]
    is_subject, after_preposition = columns["role"] == ROLES["subject"], t.dep[head] == DEPS["pobj"]
    being, later_subject = _beings(p), _later_subject(p)
    predicate = p.mention_at[t.child(t.dep_in("attr"))[verb]]
    one_person = _is_one_person(p, being) & (columns["person"] == 0)
    # Each person counts once in a sentence, at their last mention in it.
    people = one_person & (guess.following >= sentence.searchsorted(sentence, side="right"))
    people_around = np.bincount(sentence, people)[sentence]
    takes_the_stage = people & is_subject & (t.dep[verb] == DEPS["ROOT"]) & (people_around == 1)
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
        "fronted": later_subject >= 0,
        "talk": _talk(p),
        "grandparent": t.lower[t.head[governor]] * after_preposition,
        # Only cues read the rest.
        "later_subject": later_subject,
        "is_one_person": one_person,
        "people_around": people_around,
        "takes_the_stage": takes_the_stage & (p.family == 0) & (p.quotes.opening[head] == 0),
        "as_role": after_preposition & (t.word[governor] == WORDS["as"]),
        "speaks_or_thinks": _speaks_or_thinks(p, columns["verb_sense"]),
        "after_because": t.child(t.word == WORDS["because"])[verb] > 0,
    }


def _beings(p: RevisedProfile) -> Ints:
    """Return the code in BEINGS of what each mention most likely is."""
    being = _BEING_OF_CATEGORY[p.category]
    # "The honey" may be a person, but hardly is.
    doubtful = (p.category == CATEGORIES["maybe-person"]) & ~p.names.is_name
    being[doubtful & ~SENSES.among(p.sense, "person group top")] = BEINGS["thing"]
    return np.where(p.plural, _PLURAL_OF_BEING[being], being)


def _is_one_person(p: RevisedProfile, being: Ints) -> Bools:
    t, head = p.tokens, p.mentions.head
    first_name = p.names.is_name & (p.gender > 0) & (p.nature & PERSON > 0)
    person = (being == BEINGS["person"]) | first_name & (t.casing[head] >= TITLE_CASE)
    return person & (~p.plural & (t.entity[head] != ENTITIES["ORG"]) | (p.gender > 0))


def _speaks_or_thinks(p: RevisedProfile, verb_sense: Ints) -> Bools:
    """Mark the mentions beside a verb like "say" or "want". Things also "show" and "mean"."""
    t, verb = p.tokens, p.clauses.verb[p.mentions.head]
    mental = SENSES.among(verb_sense, "v.communication v.cognition v.emotion")
    mental &= EXPECTATIONS.among(p.expected, "mostly-agent agent")
    return mental & ~t.meanings.in_class(verb, "reports") | WORDS.among(t.word[verb], SPEECH_VERBS)


def _talk(p: RevisedProfile) -> Ints:
    """Say how much the text around each mention is like a conversation, whose speakers change."""
    t, head = p.tokens, p.mentions.head
    signs = (t.word == WORDS["?"]) | (t.tag == TAGS["UH"])
    doc_end = np.append(t.doc_start[1:], len(t))[p.doc]
    low = np.maximum(head - _TALK_REACH, t.doc_start[p.doc])
    return TALK(range_sums(signs, low, np.minimum(head + _TALK_REACH, doc_end)))


def _later_subject(p: RevisedProfile) -> Ints:
    """Return the subject that follows a pronoun, as in "In its filing, the firm", or else -1."""
    t, head = p.tokens, p.mentions.head
    rows = FAMILIES.among(p.family, "he she it they").nonzero()[0]
    roots = (t.dep == DEPS["ROOT"]).nonzero()[0]
    subject_of_sentence = np.full(t.sentence[-1] + 1, -1)
    subject_of_sentence[t.sentence[roots]] = p.mention_at[p.clauses.own_subject[roots]]
    subject = subject_of_sentence[t.sentence[head[rows]]]
    fits = (subject > rows) & (p.family[subject] == 0) & (p.nature[subject] & p.nature[rows] > 0)
    fits &= p.quotes.opening[head[rows]] == p.quotes.opening[head[subject]]
    fits &= p.plural[rows] == p.plural[subject]
    # Not in a reported clause that comes first: "It is late, the driver said."
    verb = p.clauses.verb[head[rows]]
    fits &= (t.dep[verb] != DEPS["ccomp"]) & (t.dep[p.clauses.verb[verb]] != DEPS["ccomp"])
    found = np.full(len(p), -1)
    found[rows[fits]] = subject[fits]
    return found
