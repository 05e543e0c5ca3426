"""The chance that a mention reaches its chain's name."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_bpm.ml import confidence
from spacy_bpm.ml.candidates import NULL, AllPrevious
from spacy_bpm.ml.chain_builder import ChainBuilder, Constraints
from spacy_bpm.ml.decoders import BestPreviousMatch

SIZE = 5
(PAIRS,) = AllPrevious()(np.zeros(SIZE, dtype=np.intp), [])


@given(st.lists(st.floats(0, 2), min_size=len(PAIRS.anaphor), max_size=len(PAIRS.anaphor)))
def test_it_is_the_sum_over_all_ways_of_linking_inside_the_chain(scores):
    scores, zeros = np.array(scores), np.zeros(SIZE, dtype=np.uint64)
    builder = ChainBuilder(Constraints(np.ones(SIZE, dtype=int), zeros, zeros, zeros))
    builder.consider(PAIRS, BestPreviousMatch()(PAIRS, scores, zeros))
    links = builder.links()
    rank = np.array([confidence.NAME] + [confidence.NO_NAME] * (SIZE - 1))
    cues = confidence.NamingCues(rank, zeros, zeros.astype(int))
    naming = confidence.Naming(PAIRS, links, cues, rank * 0, np.ones(SIZE))
    linked, inputs = naming.linked, naming.basic_inputs(scores)

    weights = np.exp(confidence._SHARPNESS * scores)
    chance = weights / np.bincount(PAIRS.anaphor, weights)[PAIRS.anaphor]
    expected = np.zeros(SIZE)
    for choice in product(*(np.flatnonzero(PAIRS.anaphor == i) for i in range(SIZE))):
        reaches = {0}
        for i, j in enumerate(PAIRS.antecedent[list(choice)]):
            if j != NULL and j in reaches and links.chain[i] == links.chain[0]:
                reaches.add(i)
        expected[list(reaches)] += chance[list(choice)].prod()
    named = links.chain[linked] == links.chain[0]
    found = 1 / (1 + np.exp(-inputs[named, 0]))
    assert found == pytest.approx(expected[linked[named]].clip(0.002, 0.998))
