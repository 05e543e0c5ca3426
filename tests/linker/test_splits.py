"""Cutting plurals out of chains, and fitting their model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.split_labels import are_the_members
from scripts.split_model import fit
from spacy_bpm.lang.en.plurals import probabilities
from spacy_bpm.linker.plurals import Split, detach
from spacy_bpm.ml.candidates import NULL
from spacy_bpm.ml.chain_builder import Links
from spacy_bpm.ml.natures import FEMALE, PLURAL
from spacy_bpm.util.arrays import follow


def roots(antecedent):
    return follow(np.where(antecedent == NULL, np.arange(len(antecedent)), antecedent))


def links_of(antecedents):
    antecedent = np.array(antecedents)
    return Links(antecedent, roots(antecedent), np.where(antecedent == NULL, -1, 7), {}, [])


def test_a_plural_leaves_with_its_followers():
    links, split = links_of([NULL, NULL, 0, 2, 0]), Split(2, (0, 1), 0.9)
    new, kept = detach(links, [split, Split(3, (0, 1), 0.6)], np.full(5, PLURAL))
    assert (new.chain.tolist(), kept) == ([0, 1, 2, 2, 0], [split])
    assert links.chain.tolist() == [0, 1, 0, 0, 0]


def test_a_plural_stays_where_it_would_take_a_singular_along():
    links, nature = links_of([NULL, NULL, 0, 2]), np.array([PLURAL] * 3 + [FEMALE])
    new, kept = detach(links, [Split(2, (0, 1), 0.9)], nature)
    assert (new.chain.tolist(), kept) == ([0, 1, 0, 0], [])


@given(st.lists(st.tuples(st.integers(0, 99), st.booleans(), st.booleans()), min_size=1))
def test_chains_still_agree_with_links(mentions):
    links = links_of([draw % (i + 1) - 1 for i, (draw, _, _) in enumerate(mentions)])
    nature = np.array([PLURAL if is_plural else FEMALE for _, is_plural, _ in mentions])
    splits = [Split(i, (), 1.0) for i, (*_, is_split) in enumerate(mentions) if is_split]
    new, kept = detach(links, splits, nature)
    assert new.chain.tolist() == roots(new.antecedent).tolist()
    assert all(new.antecedent[split.plural] == NULL for split in kept)


def test_the_fitted_confidence_is_the_share_that_is_right():
    inputs = np.eye(2)
    rights = [[True, False]] * 600 + [[False, True]] * 100 + [[False, False]] * 300
    weights = fit([(inputs, np.array(right)) for right in rights])
    assert probabilities(inputs @ weights, np.zeros(2, int)) == pytest.approx([0.6, 0.1], abs=0.01)


@pytest.mark.parametrize(
    ("found", "members", "is_right"),
    [
        ([{9, 1}, {0}], [{0}, {9}], True),
        ([{0}, {0, 1}], [{0}, {9}], False),
        ([{0}, {9}], [{0}, {9}, {5}], False),
        ([{0}, {9}], [], False),
    ],
)
def test_members_are_right_only_if_all_are_named(found, members, is_right):
    assert are_the_members(found, members) == is_right
