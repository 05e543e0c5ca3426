"""The values of one mention that feature templates and cues read.

Some describe its whole entity, by a first guess at the chains.
"""

from typing import NamedTuple

import numpy as np

from ....linker.pair_table import repeats
from ....linker.tokens import TITLE_CASE
from ....ml.codes import Buckets, Codebook
from ....ml.natures import PERSON
from ....util.arrays import (
    Bools,
    Ints,
    first_match,
    follow,
    group_ids,
    latest,
    range_sums,
    run_starts,
)
from ..analysis.knowledge import UNCLEAR
from ..analysis.lexicon import CATEGORIES, EXPECTATIONS, NAME_GENDERS, SENSES, look_up
from ..analysis.profile import NATURE_OF_FAMILY, Profile
from ..analysis.wordlists import (
    DEPS,
    ENTITIES,
    FAMILIES,
    FAMILY_OF_WORD,
    SPEECH_VERBS,
    SUBJECT_DEPS,
    TAGS,
    WORDS,
)

THIRD_PERSONS = ("he", "she", "it", "they")
_SENTENCES_BACK = 2

KINDS = Codebook("pronoun name description")
ROLES = Codebook("subject object prepositional possessor predicate apposition conjunct modifier")
CASES = Codebook("possessive reflexive", other="plain")
FEW = Buckets(0, 1, 2, 3, 5, 9)
LENGTHS = Buckets(1, 2, 3, 4, 6, 9, 15)
COMPLEMENTS = ("acomp", "attr", "ccomp", "xcomp", "dobj", "advcl")
MODIFIERS = ("amod", "compound", "nummod", "prep", "relcl", "appos")

ROLE_OF_DEP = DEPS.mapping_to(
    ROLES,
    {
        "subject": "nsubj nsubjpass",
        "object": "dobj dative",
        "prepositional": "pobj",
        "possessor": "poss",
        "predicate": "attr oprd",
        "apposition": "appos",
        "conjunct": "conj",
        "modifier": "compound nmod amod",
    },
)
_CHILD_BITS = DEPS.table({1 << k: dep for k, dep in enumerate(COMPLEMENTS + MODIFIERS)})
_GENDERED = FAMILIES.among(FAMILY_OF_WORD, "he she")
GENDERED_PRONOUN = 1  # Stands for any of them where they are a neighbouring word.


class Guess(NamedTuple):
    """The guessed chains. Each array has an entry for each mention."""

    entity: Ints  # nouns share one by their words, and a pronoun takes its likeliest noun's
    noun: Ints  # where the run of pronouns that ends here began; a noun's is itself
    earlier: Ints  # how many mentions the entity has had
    following: Ints  # the entity's next mention, or the number of mentions
    taken_as: Ints  # a row for each of THIRD_PERSONS: how many runs of it the entity has in all
    all_runs: Ints  # the sum of those rows


def guess_chains(p: Profile) -> Guess:
    """Link each third-person pronoun to the last subject or pronoun that agrees with it."""
    size, rows = len(p), np.arange(len(p))
    t, head = p.tokens, p.mentions.head
    sentence, is_subject = t.sentence[head], t.dep_in(SUBJECT_DEPS)[head]
    is_noun = p.family == 0
    pointer = rows.copy()
    for name in THIRD_PERSONS:
        same = (p.family == FAMILIES[name]) & (p.nature > 0)
        seekers = same.nonzero()[0]
        fits = is_noun & _is_usually(p, name)
        for offered in (fits, fits & is_subject | same):
            found = latest(offered)[seekers - 1]
            is_foe = p.disjoint[seekers] & (p.subject[seekers] == found)
            is_foe |= p.possessed[seekers] == found
            found = np.where(is_foe, np.append(size - 1, latest(offered))[found], found)
            near = sentence[seekers] - sentence[found] <= _SENTENCES_BACK
            near &= offered[found] & (found < seekers) & (p.doc[found] == p.doc[seekers])
            pointer[seekers[near]] = found[near]
    noun = follow(pointer)
    words = np.where(p.bearer != UNCLEAR, p.bearer.astype(np.uint64), p.wording.head)
    words = np.where(is_noun, words, (rows + 2 * size).astype(np.uint64))
    entity = group_ids(words, p.doc)[noun]
    order = entity.argsort(kind="stable")
    is_first = run_starts(entity[order])
    earlier, following = np.empty(size, dtype=np.intp), np.full(size, size)
    earlier[order] = rows - latest(is_first)
    following[order[:-1]] = np.where(is_first[1:], size, order[1:])
    begins_run = (pointer == noun) & (noun != rows)
    taken_as = [
        np.bincount(entity[begins_run & (p.family == FAMILIES[name])], minlength=size)[entity]
        for name in THIRD_PERSONS
    ]
    return Guess(entity, noun, earlier, following, np.array(taken_as), np.sum(taken_as, axis=0))


def _is_usually(p: Profile, pronoun: str) -> Bools:
    """Mark the nouns that would usually take the pronoun."""
    if pronoun == "they":
        return p.plural
    fits = (p.nature & NATURE_OF_FAMILY[FAMILIES[pronoun]] > 0) & ~p.plural
    if pronoun == "it":
        return fits & ~p.may_be_person() & (p.category != CATEGORIES["time"])
    opposite = "likely-female" if pronoun == "he" else "likely-male"
    unknown_name = p.names.is_name & (p.category == 0)
    return fits & (p.may_be_person() | unknown_name) & (p.gender != NAME_GENDERS[opposite])


def mention_columns(p: Profile, guess: Guess) -> dict[str, Ints]:
    """Return the columns by the names that templates use. labels.py says what each means."""
    columns = surface_columns(p)
    return columns | _meaning_columns(p, guess, columns)


def surface_columns(p: Profile) -> dict[str, Ints]:
    """Return the columns that the words, the parse and the lexicon give."""
    t, m, size = p.tokens, p.mentions, len(p)
    head, governor = m.head, t.head[m.head]
    verb = p.clauses.verb[head]
    word = np.where(_GENDERED[t.word], np.uint64(GENDERED_PRONOUN), t.lower)
    pronoun = p.family > 0
    role = ROLE_OF_DEP[t.dep[head]]
    role[(p.mention_at[head] != np.arange(size)) & ~pronoun] = ROLES["conjunct"]
    children = np.zeros(len(t), dtype=np.intp)
    np.bitwise_or.at(children, t.head, _CHILD_BITS[t.dep])
    predicate = t.child(t.dep_in("acomp attr oprd"))[verb]
    sentence = t.sentence[head]
    sentence_end = t.sentence.searchsorted(sentence, side="right") - 1
    heads_before, heads_after = repeats(p.wording.head, p.doc)
    cores_before, cores_after = repeats(p.wording.core, p.doc)
    enclosed = np.zeros(size, dtype=bool)
    enclosed[1:] = np.maximum.accumulate(m.end)[:-1] >= m.end[1:]
    set_off = t.tag_in(", . : `` '' UH") | (t.position < 0)
    return {
        "kind": first_match(size, (pronoun, 1), (p.names.is_name, 2), default=3),
        "form": p.form,
        "case": (role == ROLES["possessor"]) + 2 * p.reflexive * (role != ROLES["possessor"]),
        "plural": p.plural,
        "person": FAMILIES.among(p.family, "I we") + 2 * (p.family == FAMILIES["you"]),
        "category": p.category,
        "sense": p.sense,
        "entity": t.entity[head],
        "role": role,
        "dep": t.dep[head],
        "tag": t.tag[head],
        "casing": t.casing[head],
        "word": word[head],
        "first_word": word[m.start],
        "last_word": word[m.end - 1],
        "word_before": word[m.start - 1],
        "word_after": word[m.end],
        "tag_before": t.tag[m.start - 1],
        "tag_after": t.tag[m.end],
        "second_word_after": word[m.end + 1],
        "governor": word[governor],
        "governor_tag": t.tag[governor],
        "verb": word[verb],
        "verb_dep": t.dep[verb],
        "verb_sense": look_up(p.tables, t.lower[verb]).verb_sense,
        "complements": children[verb] & (1 << len(COMPLEMENTS)) - 1,
        "modifiers": children[head] >> len(COMPLEMENTS),
        "predicate": word[predicate],
        "predicate_tag": t.tag[predicate],
        "embedding": p.clauses.embedding[head],
        "length": LENGTHS(m.end - m.start),
        "nested": enclosed,
        "place": FEW(np.arange(size) - latest(run_starts(sentence))),
        "quoted": p.quotes.opening[head] > 0,
        "question": t.word[sentence_end] == WORDS["?"],
        "set_off": set_off[m.start - 1] & set_off[m.end],
        "heads_before": FEW(heads_before),
        "heads_after": FEW(heads_after),
        "cores_before": FEW(cores_before),
        "cores_after": FEW(cores_after),
        "dummy": p.dummy,
        "titled": p.names.titled & p.names.is_name,
    }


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


def _meaning_columns(p: Profile, guess: Guess, columns: dict[str, Ints]) -> dict[str, Ints]:
    """Return the columns that rest on the meanings of words, and on whole entities."""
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


def _beings(p: Profile) -> Ints:
    """Return the code in BEINGS of what each mention most likely is."""
    being = _BEING_OF_CATEGORY[p.category]
    # "The honey" may be a person, but hardly is.
    doubtful = (p.category == CATEGORIES["maybe-person"]) & ~p.names.is_name
    being[doubtful & ~SENSES.among(p.sense, "person group top")] = BEINGS["thing"]
    return np.where(p.plural, _PLURAL_OF_BEING[being], being)


def _is_one_person(p: Profile, being: Ints) -> Bools:
    t, head = p.tokens, p.mentions.head
    first_name = p.names.is_name & (p.gender > 0) & (p.nature & PERSON > 0)
    person = (being == BEINGS["person"]) | first_name & (t.casing[head] >= TITLE_CASE)
    return person & (~p.plural & (t.entity[head] != ENTITIES["ORG"]) | (p.gender > 0))


def _speaks_or_thinks(p: Profile, verb_sense: Ints) -> Bools:
    """Mark the mentions beside a verb like "say" or "want". Things also "show" and "mean"."""
    t, verb = p.tokens, p.clauses.verb[p.mentions.head]
    mental = SENSES.among(verb_sense, "v.communication v.cognition v.emotion")
    mental &= EXPECTATIONS.among(p.expected, "mostly-agent agent")
    return mental & ~t.meanings.in_class(verb, "reports") | WORDS.among(t.word[verb], SPEECH_VERBS)


def _talk(p: Profile) -> Ints:
    """Say how much the text around each mention is like a conversation, whose speakers change."""
    t, head = p.tokens, p.mentions.head
    signs = (t.word == WORDS["?"]) | (t.tag == TAGS["UH"])
    doc_end = np.append(t.doc_start[1:], len(t))[p.doc]
    low = np.maximum(head - _TALK_REACH, t.doc_start[p.doc])
    return TALK(range_sums(signs, low, np.minimum(head + _TALK_REACH, doc_end)))


def _later_subject(p: Profile) -> Ints:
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
