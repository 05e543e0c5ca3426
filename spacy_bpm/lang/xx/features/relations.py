"""The values of a pair of mentions that feature templates read. `a` is the anaphor."""

import numpy as np

from ....linker.counting import count_nearer, overlap
from ....ml.codes import Buckets, Codebook
from ....util.arrays import Bools, Ints, first_match, latest, run_starts
from ..analysis.profile import ROLES, Profile

SENTENCES = Buckets(0, 1, 2, 3, 4, 6, 10, 20)
MENTIONS = Buckets(1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
RANKS = Buckets(0, 1, 2, 3, 4, 6, 9)
# "she" may stand for a masculine noun such as "minister", so that clash is told apart.
AGREEMENTS = Codebook("same clash same-in-grammar clash-in-grammar", other="unknown")
SYNTAX = Codebook(
    "inside object-of-subject object-under-subject subject-of-predicate clause-subject "
    "dependent same-clause clause-above clause-below same-sentence",
    other="other sentence",
)
QUOTING = Codebook("same-quote other-quote into-quote out-of-quote", other="no quote")
MATCHES = Codebook(
    "whole name head last-name first-name acronym stem ending head-in-other other-head-in",
    other="none",
)


def pronoun_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    """Return the relations of pairs whose anaphor is a pronoun."""
    relations = _common_relations(p, a, b)
    first, speaking = latest(run_starts(a)), p.pronoun_in("I we you")
    free = ~SYNTAX.among(relations["syntax"], "inside object-of-subject")
    fits = free & (relations["agreement"] != AGREEMENTS["clash"])
    fits &= np.where(speaking[a], p.may_be_person[b], ~speaking[b])
    fits &= ~p.natural[a] | p.may_be_person[b] | (p.pronoun[b] > 0)
    same_pronoun = fits & (p.pronoun[a] == p.pronoun[b])
    return relations | {
        "fits": fits,
        "same_word": p.wording.form[a] == p.wording.form[b],
        "rank": RANKS(count_nearer(fits, first)),
        "subjects_between": count_nearer(fits & (p.role[b] == ROLES["subject"]), first).clip(max=2),
        "same_between": count_nearer(same_pronoun, first).clip(max=2),
    }


def noun_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    """Return the relations of pairs whose anaphor is a name or a description."""
    w = p.wording

    def same(key: Ints) -> Bools:
        return (key[a] == key[b]) & (key[a] > 0)

    def abbreviates(short: Ints, long: Ints) -> Bools:
        return (w.letters[short] > 0) & (w.letters[short] == w.initials[long])

    match = first_match(
        len(a),
        (p.pronoun[b] > 0, 0),
        (same(w.whole), MATCHES["whole"]),
        (same(w.name), MATCHES["name"]),
        (same(w.head) | same(w.form), MATCHES["head"]),
        (same(w.last_name), MATCHES["last-name"]),
        (same(w.first_name), MATCHES["first-name"]),
        (abbreviates(a, b) | abbreviates(b, a), MATCHES["acronym"]),
        (same(w.stem), MATCHES["stem"]),
        (same(w.ending), MATCHES["ending"]),
        ((w.head_bit[a] & w.modifiers[b]) > 0, MATCHES["head-in-other"]),
        ((w.head_bit[b] & w.modifiers[a]) > 0, MATCHES["other-head-in"]),
    )
    first = latest(run_starts(a))
    same_head = MATCHES.among(match, "whole name head last-name")
    return _common_relations(p, a, b) | {
        "match": match,
        "heads_between": count_nearer(same_head, first).clip(max=3),
        "wholes_between": count_nearer(match == MATCHES["whole"], first).clip(max=2),
        "modifiers": overlap(w.modifiers[a], w.modifiers[b]),
        "names": overlap(w.name_words[a], w.name_words[b]),
        "numbers": overlap(w.numbers[a], w.numbers[b]),
    }


def _common_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    t, head = p.tokens, p.mentions.head
    sentences = t.sentence[head[a]] - t.sentence[head[b]]
    number = _agreement(p.number[a], p.number[b])
    gender = _agreement(p.gender[a], p.gender[b])
    by_word = ~p.natural & (p.pronoun == 0)
    loose = (p.natural[a] & by_word[b] | by_word[a]) & (gender > 0)
    gender[loose] += AGREEMENTS["same-in-grammar"] - AGREEMENTS["same"]
    clash = (number == AGREEMENTS["clash"]) | (gender == AGREEMENTS["clash"])
    quote_a, quote_b = t.quotation[head[a]], t.quotation[head[b]]
    return {
        "sentences": SENTENCES(sentences),
        "mentions": MENTIONS(a - b),
        "number": number,
        "gender": gender,
        "agreement": np.where(clash, AGREEMENTS["clash"], gender),
        "syntax": _syntax(p, a, b) * (sentences == 0),
        "same_verb": t.morphemes.lemma[t.clause[head[a]]] == t.morphemes.lemma[t.clause[head[b]]],
        "quoting": first_match(
            len(a),
            (quote_a == quote_b, (quote_a > 0) * QUOTING["same-quote"]),
            (quote_a == 0, QUOTING["into-quote"]),
            (quote_b == 0, QUOTING["out-of-quote"]),
            default=QUOTING["other-quote"],
        ),
    }


def _agreement(a: Ints, b: Ints) -> Ints:
    return np.where(a & b > 0, AGREEMENTS["same"], AGREEMENTS["clash"]) * (a > 0) * (b > 0)


def _syntax(p: Profile, a: Ints, b: Ints) -> Ints:
    t, m = p.tokens, p.mentions
    clause_a, clause_b = t.clause[m.head[a]], t.clause[m.head[b]]
    is_subject = p.subject[a] == b
    is_object = is_subject & (p.role[a] == ROLES["object"])
    return first_match(
        len(a),
        (m.end[a] <= m.end[b], SYNTAX["inside"]),
        (is_object & (clause_a == clause_b), SYNTAX["object-of-subject"]),
        (is_object, SYNTAX["object-under-subject"]),
        (is_subject & (p.role[a] == ROLES["predicate"]), SYNTAX["subject-of-predicate"]),
        (is_subject, SYNTAX["clause-subject"]),
        (t.head[m.head[a]] == m.head[b], SYNTAX["dependent"]),
        (clause_a == clause_b, SYNTAX["same-clause"]),
        (t.clause[clause_a] == clause_b, SYNTAX["clause-above"]),
        (t.clause[clause_b] == clause_a, SYNTAX["clause-below"]),
        default=SYNTAX["same-sentence"],
    )
