"""The values of a pair of mentions that feature templates read. `a` is the anaphor."""

import numpy as np

from ....linker.pair_table import OVERLAPS, count_nearer, overlap
from ....ml.codes import Buckets, Codebook
from ....util.arrays import Ints, first_match, latest, run_starts
from ..analysis.knowledge import UNCLEAR
from ..analysis.lexicon import NAME_GENDERS
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import DEPS, FAMILIES
from .columns import ROLES, THIRD_PERSONS, Guess

SENTENCES = Buckets(0, 1, 2, 3, 4, 6, 10, 20)
MENTIONS = Buckets(1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
RANKS = Buckets(0, 1, 2, 3, 4, 6, 9)
AGREEMENTS = Codebook("impossible same likely-same likely-opposite", other="unknown")
SYNTAX = Codebook(
    "inside object-of-subject subject-of-predicate apposition conjunct clause-subject "
    "higher-subject same-verb clause-above clause-below same-sentence",
    other="other sentence",
)
QUOTING = Codebook(
    "speaker addressee spoken-by same-quote same-speaker other-quote into-quote out-of-quote",
    other="no quote",
)
MATCHES = Codebook("whole core head acronym first-name head-in-other other-head-in", other="none")
HABITS = Codebook("only-this mostly-this mostly-others only-others", other="none")
WORD_DISTANCES = Buckets(0, 3, 5, 8, 12, 18, 27, 40, 60, 100)
NUMBERS = Codebook("singular-for-plural plural-for-singular", other="same")
KINSHIPS = Codebook("synonym broader narrower", other="none")
NAMESAKES = Codebook("same other", other="unclear")

Columns = dict[str, Ints]

_THIRD_PERSON_ROW = FAMILIES.table(dict(enumerate(THIRD_PERSONS)))
_SIDE = NAME_GENDERS.table({1: "male likely-male", -1: "female likely-female"})


def _agreement_table() -> Ints:
    firm = NAME_GENDERS.table({1: "male female"})
    product = np.outer(_SIDE, _SIDE).ravel()
    return first_match(
        len(product),
        ((product > 0) & (np.outer(firm, firm).ravel() > 0), AGREEMENTS["same"]),
        (product > 0, AGREEMENTS["likely-same"]),
        (product < 0, AGREEMENTS["likely-opposite"]),
    )


_AGREEMENT = _agreement_table()


def common_relations(p: Profile, columns: dict[str, Ints], a: Ints, b: Ints) -> dict[str, Ints]:
    t, m = p.tokens, p.mentions
    head_a, head_b = m.head[a], m.head[b]
    sentences = t.sentence[head_a] - t.sentence[head_b]
    possible = (p.nature[a] & p.nature[b]) > 0
    agreement = _AGREEMENT[p.gender[a] * len(_SIDE) + p.gender[b]]
    agreement[~possible] = AGREEMENTS["impossible"]
    syntax = np.zeros(len(a), dtype=np.intp)
    near = (sentences == 0).nonzero()[0]
    syntax[near] = _syntax(p, a[near], b[near])
    return {
        "sentences": SENTENCES(sentences),
        "mentions": MENTIONS(a - b),
        "agreement": agreement,
        "syntax": syntax,
        "quoting": _quoting(p, a, b),
        "same_verb": columns["verb"][a] == columns["verb"][b],
        "same_governor": columns["governor"][a] == columns["governor"][b],
    }


def pronoun_relations(p: Profile, columns: dict[str, Ints], a: Ints, b: Ints) -> dict[str, Ints]:
    relations = common_relations(p, columns, a, b)
    first = latest(run_starts(a))
    free = (relations["syntax"] != SYNTAX["object-of-subject"]) & (p.possessed[a] != b)
    fits = (relations["agreement"] != AGREEMENTS["impossible"]) & free
    fits &= (p.plural[a] == p.plural[b]) & ((columns["person"][a]) == (columns["person"][b]))
    same_family = p.family[a] == p.family[b]
    same_family &= (columns["person"][a] == 0) | (columns["quoted"][a] == columns["quoted"][b])
    return relations | {
        "rank": RANKS(count_nearer(fits, first)),
        "subjects_between": count_nearer(
            fits & (columns["role"][b] == ROLES["subject"]), first
        ).clip(max=2),
        "same_between": count_nearer(same_family & free, first).clip(max=2),
    }


def noun_relations(p: Profile, columns: dict[str, Ints], a: Ints, b: Ints) -> dict[str, Ints]:
    w, names = p.wording, p.names
    first_word = p.tokens.lower[names.first]
    head_a, head_b = w.head[a], w.head[b]
    before_a, before_b = w.before[a], w.before[b]
    both_names = names.is_name[a] & names.is_name[b]
    letters_a, letters_b = w.letters[a], w.letters[b]
    match = first_match(
        len(a),
        (p.family[b] > 0, 0),
        (w.whole[a] == w.whole[b], MATCHES["whole"]),
        (w.core[a] == w.core[b], MATCHES["core"]),
        (head_a == head_b, MATCHES["head"]),
        (
            (letters_a > 0) & (letters_a == w.initials[b])
            | (letters_b > 0) & (letters_b == w.initials[a]),
            MATCHES["acronym"],
        ),
        (both_names & (first_word[a] == first_word[b]), MATCHES["first-name"]),
        ((w.head_bit[a] & before_b) > 0, MATCHES["head-in-other"]),
        ((w.head_bit[b] & before_a) > 0, MATCHES["other-head-in"]),
    )
    first = latest(run_starts(a))
    same_head = (head_a == head_b) & (p.family[b] == 0)
    bag_a, bag_b = before_a | w.after[a], before_b | w.after[b]
    possessor_a, possessor_b = w.possessor[a], w.possessor[b]
    return common_relations(p, columns, a, b) | {
        "match": match,
        "heads_between": count_nearer(same_head, first).clip(max=3),
        "cores_between": count_nearer(same_head & (match != MATCHES["head"]), first).clip(max=2),
        "premodifiers": overlap(before_a, before_b),
        "postmodifiers": overlap(w.after[a], w.after[b]),
        "all_modifiers": overlap(bag_a, bag_b),
        "names": overlap(w.proper[a], w.proper[b]),
        "numbers": overlap(w.numbers[a], w.numbers[b]),
        "possessors": first_match(
            len(a),
            (possessor_a == possessor_b, (possessor_a > 0) * OVERLAPS["equal"]),
            (possessor_a == 0, OVERLAPS["only-antecedent"]),
            (possessor_b == 0, OVERLAPS["only-anaphor"]),
            default=OVERLAPS["clash"],
        ),
        "same_sense": (p.sense[a] == p.sense[b]) & (p.sense[a] > 0),
    }


def pronoun_meanings(p: Profile, guess: Guess, c: Columns, a: Ints, b: Ints) -> Columns:
    """Return `pronoun_relations`, and those that rest on whole entities."""
    return pronoun_relations(p, c, a, b) | {
        "words": WORD_DISTANCES(p.mentions.head[a] - p.mentions.head[b]),
        "number": (p.plural[a] != p.plural[b]) * (1 + p.plural[b]),
        "guessed": guess.entity[a] == guess.entity[b],
        "is_latest": guess.following[b] >= a,
        "habit": _habit(p, guess, a, b) * (c["person"][a] == 0),
    }


def noun_meanings(p: Profile, guess: Guess, c: Columns, a: Ints, b: Ints) -> Columns:
    """Return `noun_relations`, and those that rest on meaning and on whole entities."""
    known = noun_relations(p, c, a, b)
    kinship, new = np.zeros(len(a), dtype=np.intp), newly_described(p, c, known, a)
    kinship[new] = _kinship(p, a[new], guess.noun[b[new]])
    both_named = (p.bearer[a] != UNCLEAR) & (p.bearer[b] != UNCLEAR)
    namesake = np.where(p.bearer[a] == p.bearer[b], NAMESAKES["same"], NAMESAKES["other"])
    return known | {
        "namesake": namesake * both_named,
        "kinship": kinship,
        "is_latest": guess.following[b] >= a,
    }


def newly_described(p: Profile, c: Columns, known: Columns, a: Ints) -> Ints:
    """Return the pairs whose anaphor is definite, and has a noun that the text has not used."""
    is_new = FORMS.among(p.form[a], "the this that") & (c["heads_before"][a] == 0)
    return (is_new & (known["match"] == MATCHES["none"])).nonzero()[0]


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


def _syntax(p: Profile, a: Ints, b: Ints) -> Ints:
    t, m, verb = p.tokens, p.mentions, p.clauses.verb
    head_a, head_b = m.head[a], m.head[b]
    verb_a, verb_b = verb[head_a], verb[head_b]
    dep, is_subject = t.dep[head_a], p.subject[a] == b
    hangs_on_b = t.head[head_a] == head_b
    return first_match(
        len(a),
        (m.end[a] <= m.end[b], SYNTAX["inside"]),
        (is_subject & p.disjoint[a], SYNTAX["object-of-subject"]),
        (is_subject & (dep == DEPS["attr"]), SYNTAX["subject-of-predicate"]),
        (hangs_on_b & (dep == DEPS["appos"]), SYNTAX["apposition"]),
        (hangs_on_b & (dep == DEPS["conj"]), SYNTAX["conjunct"]),
        (is_subject, SYNTAX["clause-subject"]),
        (p.mention_at[p.clauses.subject[verb[verb_a]]] == b, SYNTAX["higher-subject"]),
        (verb_a == verb_b, SYNTAX["same-verb"]),
        (verb[verb_a] == verb_b, SYNTAX["clause-above"]),
        (verb[verb_b] == verb_a, SYNTAX["clause-below"]),
        default=SYNTAX["same-sentence"],
    )


def _quoting(p: Profile, a: Ints, b: Ints) -> Ints:
    opening = p.quotes.opening[p.mentions.head]
    quote_a, quote_b = opening[a], opening[b]
    speaker_a, speaker_b = p.speaker[a], p.speaker[b]
    return first_match(
        len(a),
        (quote_a == quote_b, (quote_a > 0) * QUOTING["same-quote"]),
        (speaker_a == b, QUOTING["speaker"]),
        (p.addressee[a] == b, QUOTING["addressee"]),
        (speaker_b == a, QUOTING["spoken-by"]),
        (quote_a == 0, QUOTING["into-quote"]),
        (quote_b == 0, QUOTING["out-of-quote"]),
        ((speaker_a >= 0) & (speaker_a == speaker_b), QUOTING["same-speaker"]),
        default=QUOTING["other-quote"],
    )
