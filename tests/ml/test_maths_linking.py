"""What holds of the chains, whatever the scores and the constraints are."""

from itertools import combinations

import numpy as np
import pytest
from equations import arrays_of, partition_of, random_table
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_bpm.ml.candidates import NULL
from spacy_bpm.ml.chain_builder import Apart, ChainBuilder, Constraints, Tie
from spacy_bpm.ml.decoders import BeamSearch, BestConsistentMatch, BestPreviousMatch
from spacy_bpm.ml.natures import ANYTHING, FEMALE, MALE, PERSON, THING

SIZE = 10
SEEDS = st.integers(0, 10**6)
DECODERS = st.sampled_from([BestPreviousMatch(), BestConsistentMatch(), BeamSearch(3)])
often = settings(max_examples=300)


def random_constraints(rng):
    foes = np.array([rng.choice(SIZE, 2, replace=False) for _ in range(rng.integers(1, 5))])
    return Constraints(
        nature=rng.choice([ANYTHING, ANYTHING, ANYTHING, PERSON, MALE, FEMALE, THING], SIZE),
        first_name=rng.choice([0, 0, 0, 0, 1, 2], SIZE),
        modifiers=np.zeros(SIZE, dtype=int),
        head_word=np.zeros(SIZE, dtype=int),
        apart=[Apart(*foes.T, "apart")],
    )


def random_ties(rng, from_user, size=3):
    """Two that share no mention. The user's are speakers."""
    groups = rng.permutation(SIZE)[: 2 * size].reshape(2, size).tolist()
    return [
        Tie(sorted(group), "tie", from_user, group[0], speaker if from_user else None)
        for group, speaker in zip(groups, ["Ana", "Raj"], strict=True)
    ]


def link(rng, decoder, constraints):
    table = random_table(rng, SIZE, reach=4)
    pairs, scores = arrays_of(table)
    builder = ChainBuilder(constraints)
    builder.consider(pairs, decoder(pairs, scores, np.zeros(SIZE, dtype=int)))
    return table, pairs, builder.links()


def groups_of(chain):
    return sorted([i for i in range(len(chain)) if chain[i] == name] for name in set(chain))


def is_allowed(group, constraints):
    foes = [{a, b} for x in constraints.apart for a, b in zip(x.first, x.second, strict=True)]
    bags = [bag for bag in constraints.modifiers[group] if bag]  # All have one head word.
    return (
        np.bitwise_and.reduce(constraints.nature[group]) != 0
        and len(set(constraints.first_name[group]) - {0}) <= 1
        and not any(set(two) in foes for two in combinations(group, 2))
        and all(any(bag & other for other in bags[:i]) for i, bag in enumerate(bags) if i)
    )


@often
@given(SEEDS, DECODERS, st.sampled_from([None, True, False]))
def test_chains_are_a_partition_and_antecedents_come_earlier_in_them(seed, decoder, from_user):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(rng)
    constraints.ties = [] if from_user is None else random_ties(rng, from_user)
    _, pairs, links = link(rng, decoder, constraints)
    assert (links.chain[links.chain] == links.chain).all()
    for i, (j, pair) in enumerate(zip(links.antecedent, links.pair, strict=True)):
        if j != NULL:
            assert j < i and links.chain[j] == links.chain[i]
        if pair >= 0:
            assert (pairs.anaphor[pair], pairs.antecedent[pair]) == (i, j)
    if not constraints.ties:
        assert groups_of(links.chain) == groups_of(partition_of(links.antecedent))


@often
@given(SEEDS)
def test_each_mention_takes_its_best_candidate_that_is_allowed(seed):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(rng)
    constraints.modifiers = rng.choice([0, 0, 1, 2, 3], SIZE)
    table, _, links = link(rng, BestConsistentMatch(), constraints)
    expected = []
    for i, row in enumerate(table):
        groups = {j: group for group in groups_of(partition_of(expected)) for j in group}
        allowed = [j for j in row if j == NULL or is_allowed([*groups[j], i], constraints)]
        expected.append(max(allowed, key=row.get))
    assert links.antecedent.tolist() == expected


@pytest.mark.parametrize("tie_size", [2, 3])
@often
@given(SEEDS, DECODERS)
def test_no_chain_breaks_a_constraint_even_for_the_tie_of_a_rule(tie_size, seed, decoder):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(rng)
    constraints.ties = random_ties(rng, from_user=False, size=tie_size)
    for group in groups_of(link(rng, decoder, constraints)[2].chain):
        assert is_allowed(group, constraints)


@often
@given(SEEDS, DECODERS)
def test_the_users_ties_hold_and_speakers_stay_apart(seed, decoder):
    rng = np.random.default_rng(seed)
    constraints = random_constraints(rng)
    users = random_ties(rng, from_user=True)
    constraints.ties = random_ties(rng, from_user=False, size=2) + users
    chain = link(rng, decoder, constraints)[2].chain
    ana, raj = (set(chain[tie.members]) for tie in users)
    assert len(ana) == len(raj) == 1
    assert ana != raj
