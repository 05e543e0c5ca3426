"""Candidates and decoders, held against plain loops and brute force."""

import math
from unittest.mock import patch

import numpy as np
import pytest
from equations import (
    all_partitions,
    arrays_of,
    conditional,
    joint,
    partition_of,
    random_table,
    tables,
)
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_bpm.errors import BpmError
from spacy_bpm.ml import candidates, decoders
from spacy_bpm.ml.candidates import NULL, AllPrevious, Lane, Pairs, Pruned
from spacy_bpm.ml.decoders import BeamSearch, BestConsistentMatch, BestPreviousMatch

DOCS = st.lists(st.integers(0, 4), min_size=1, max_size=25).map(lambda docs: np.array(sorted(docs)))
BLOCK_SIZES = st.sampled_from([1, 4, 1000])
WIDTHS = st.integers(1, 6)


def decode(decoder, table, doc=None):
    """Each mention's first proposal."""
    pairs, scores = arrays_of(table)
    proposals = decoder(pairs, scores, np.array(doc or [0] * len(table)))
    assert (np.diff(pairs.anaphor[proposals]) >= 0).all()
    assert NULL not in pairs.antecedent[proposals]
    antecedents = [NULL] * len(table)
    for pair in reversed(proposals):
        antecedents[pairs.anaphor[pair]] = int(pairs.antecedent[pair])
    return antecedents


def listed(blocks):
    return [pair for block in blocks for pair in zip(*block, strict=True)]


@given(DOCS, BLOCK_SIZES)
def test_all_previous_equals_a_loop(doc, block_size):
    expected = [
        (i, j)
        for i in range(len(doc))
        for j in [NULL, *reversed(range(i))]
        if j == NULL or doc[j] == doc[i]
    ]
    with patch.object(candidates, "_PAIRS_AT_ONCE", block_size):
        assert listed(AllPrevious()(doc, [])) == expected


@given(DOCS, BLOCK_SIZES, st.integers(0, 10**6), st.integers(1, 4))
def test_pruned_equals_a_loop(doc, block_size, seed, n_lanes):
    rng, size = np.random.default_rng(seed), len(doc)
    words = rng.integers(2**64, size=3, dtype=np.uint64)
    lanes = [
        Lane(*rng.random((2, size)) < 0.7, rng.integers(1, 4), *rng.choice(words, (n_keys, size)))
        for n_keys in rng.integers(3, size=n_lanes)
    ]
    lanes = [lane._replace(reach=rng.choice([2, 5, 100])) for lane in lanes]
    with patch.object(candidates, "_MENTIONS_AT_ONCE", block_size):
        assert listed(Pruned()(doc, lanes)) == pruned_by_loop(doc, lanes)


def test_lanes_with_small_keys_stay_apart():
    # The English lanes use codes such as 0, 1 and 2 as keys, beside hashes.
    yes, no = True, False
    lanes = [
        Lane(np.array([no, yes]), np.array([no, no]), 1, np.ones(2, dtype=np.uint64)),
        Lane(np.array([no, no]), np.array([yes, no]), 1),
    ]
    assert listed(Pruned()(np.zeros(2, dtype=int), lanes)) == [(0, NULL), (1, NULL)]


def pruned_by_loop(doc, lanes):
    pairs = []
    for i in range(len(doc)):
        found = set()
        for lane in lanes:
            key = np.zeros(len(doc)) if lane.key is None else lane.key
            offered_key = key if lane.offered_key is None else lane.offered_key
            near = [j for j in range(i) if doc[j] == doc[i] and i - j <= lane.reach]
            fit = [j for j in near if lane.offered[j] and offered_key[j] == key[i]]
            found.update(fit[-lane.limit :] if lane.seeks[i] else [])
        pairs += [(i, j) for j in [NULL, *sorted(found, reverse=True)]]
    return pairs


@pytest.mark.parametrize("decoder", [BestPreviousMatch(), BestConsistentMatch(), BeamSearch(1)])
@given(tables())
def test_greedy_decoding_equals_a_loop(decoder, table):
    # Of equal scores, `max` takes the first: null, and then the nearest.
    assert decode(decoder, table) == [max(row, key=row.get) for row in table]


@given(tables())
def test_the_consistent_decoder_proposes_all_that_beat_null_best_first(table):
    pairs, scores = arrays_of(table)
    proposals = BestConsistentMatch()(pairs, scores, np.zeros(len(table), dtype=int))
    assert listed([(pairs.anaphor[proposals], pairs.antecedent[proposals])]) == [
        (i, j)
        for i, row in enumerate(table)
        for j in sorted(row, key=row.get, reverse=True)
        if row[j] > row[NULL]
    ]


@given(tables())
def test_the_best_previous_match_is_in_the_most_probable_entity(table):
    chain = partition_of(decode(BestPreviousMatch(), table))
    for i, row in enumerate(table):
        probabilities = conditional(row, chain[:i])
        assert probabilities[chain[i]] == max(probabilities.values())


def test_the_beam_gives_up_a_new_entity_that_would_dilute_a_later_choice():
    # Apart: 11/20 * 10/20 = 0.275. Together: 9/20 * 10/11 = 0.409.
    exponentials = [{NULL: 1}, {NULL: 11, 0: 9}, {NULL: 1, 1: 9, 0: 10}]
    table = [{j: math.log(value) for j, value in row.items()} for row in exponentials]
    assert decode(BeamSearch(1), table) == [NULL, NULL, 0]
    assert decode(BeamSearch(2), table) == [NULL, 0, 0]


@given(tables(max_mentions=6))
def test_a_beam_as_wide_as_the_number_of_partitions_equals_brute_force(table):
    partitions = all_partitions(len(table))
    found = partition_of(decode(BeamSearch(len(partitions)), table))
    assert joint(table, found) == approx(max(joint(table, chain) for chain in partitions))


def beam_by_loop(table, width, horizon):
    kept, settled = [([], 0.0)], 0
    for i, row in enumerate(table):
        if i - settled == 2 * horizon:
            settled += horizon
            kept = [(chain, p) for chain, p in kept if chain[:settled] == kept[0][0][:settled]]
        extended = [
            ([*chain, entity], log_probability + math.log(probability))
            for chain, log_probability in kept
            for entity, probability in conditional(row, chain).items()
        ]
        kept = sorted(extended, key=lambda hypothesis: -hypothesis[1])[:width]
    return kept[0][0]


@pytest.mark.parametrize("horizon", [1, 3, 512])
@given(st.integers(0, 10**6), WIDTHS)
def test_a_narrow_beam_equals_a_loop(horizon, seed, width):
    table = random_table(np.random.default_rng(seed), 25, reach=3)
    with patch.object(decoders, "_HORIZON", horizon):
        found = decode(BeamSearch(width), table)
    assert partition_of(found) == beam_by_loop(table, width, horizon)


def test_a_doc_longer_than_the_horizon_equals_a_loop():
    table = random_table(np.random.default_rng(0), 2 * decoders._HORIZON + 100, reach=3)
    assert partition_of(decode(BeamSearch(4), table)) == beam_by_loop(table, 4, decoders._HORIZON)


@given(tables(), WIDTHS)
def test_the_beam_links_to_the_best_mention_of_the_entity(table, width):
    antecedents = decode(BeamSearch(width), table)
    chain = partition_of(antecedents)
    for i, row in enumerate(table):
        members = [j for j in row if j != NULL and chain[j] == chain[i]]
        assert antecedents[i] == max(members, key=row.get, default=NULL)


@pytest.mark.parametrize("decoder", [BestPreviousMatch(), BestConsistentMatch(), BeamSearch(3)])
@given(st.lists(tables(), min_size=2, max_size=3))
def test_a_batch_decodes_as_its_docs_do_alone(decoder, batch):
    joined, doc, expected = [], [], []
    for number, table in enumerate(batch):
        moved = {NULL: NULL} | {j: j + len(joined) for j in range(len(table))}
        joined += [{moved[j]: score for j, score in row.items()} for row in table]
        doc += [2 * number] * len(table)  # The Docs between have no mention.
        expected += [moved[j] for j in decode(decoder, table)]
    assert decode(decoder, joined, doc) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("decoder", [BestPreviousMatch(), BestConsistentMatch(), BeamSearch(3)])
@pytest.mark.parametrize("margin", [1e4, math.inf])
def test_an_extreme_margin_links_nothing_or_everything(decoder, margin):
    def table(null):
        return [{NULL: null}, {NULL: null, 0: 1}, {NULL: null, 1: 1, 0: 2}]

    assert decode(decoder, table(margin)) == [NULL, NULL, NULL]
    assert decode(decoder, table(-margin)) == [NULL, 0, 0]


def test_the_beam_takes_a_batch_without_mentions():
    nothing = np.zeros(0, dtype=int)
    assert BeamSearch(2)(Pairs(nothing, nothing), np.zeros(0), nothing).tolist() == []


@pytest.mark.parametrize("width", [0, -1, 2.5, "8", None, True])
def test_a_bad_width_is_refused(width):
    with pytest.raises(BpmError, match=r"`width`.*1 or more"):
        BeamSearch(width)
