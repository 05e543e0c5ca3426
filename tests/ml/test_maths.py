"""The objectives and the scorer, held against the papers' equations."""

import math

import numpy as np
import pytest
from equations import (
    all_partitions,
    arrays_of,
    each_objective,
    feature_counts,
    gold_of,
    joint,
    labelled_tables,
    max_margin_loss,
    random_lesson,
    random_table,
    some_partition,
    tables,
)
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from spacy.training import Example

from spacy_bpm.errors import BpmError
from spacy_bpm.ml.candidates import NULL
from spacy_bpm.ml.decoders import joint_log_probability
from spacy_bpm.ml.linear import build_linear_scorer, linear_gradient, linear_scores
from spacy_bpm.ml.objectives import (
    MaxAntecedent,
    MaxMargin,
    entity_log_probabilities,
    hinge,
    smooth_hinge,
)

# Mentions 0, 2 and 3 are one entity. The best of mention 3's chain is 0, but the nearest is 2.
CHAIN = [0, 1, 0, 0]
MARGINS = [
    {NULL: 0.0},
    {NULL: 0.0, 0: 0.5},
    {NULL: 0.5, 1: -1.0, 0: 1.0},
    {NULL: 1.25, 2: 1.0, 1: 1.5, 0: 2.0},
]
EXPONENTIALS = [{NULL: 7}, {NULL: 3, 0: 1}, {NULL: 1, 1: 2, 0: 5}, {NULL: 1, 2: 2, 1: 3, 0: 6}]


def logs_of(table):
    return [{j: math.log(value) for j, value in row.items()} for row in table]


def evaluate(objective, table, chain):
    return objective(arrays_of(table)[1], gold_of(table, chain))


def finite_differences(function, point, step=1e-6):
    nudges = step * np.eye(len(point))
    return np.array([function(point + d) - function(point - d) for d in nudges]) / (2 * step)


@pytest.mark.parametrize(
    ("penalty", "values", "slopes"),
    [
        (hinge, [3, 1, 0.75, 0.5, 0, 0], [-1, -1, -1, -1, 0, 0]),
        (smooth_hinge, [2.5, 0.5, 0.28125, 0.125, 0, 0], [-1, -1, -0.75, -0.5, 0, 0]),
    ],
)
def test_penalties_by_hand(penalty, values, slopes):
    found = penalty(np.array([-2, 0, 0.25, 0.5, 1, 3]))
    assert [part.tolist() for part in found] == [values, slopes]


def test_2005_objective_with_the_hinge_by_hand():
    # The margins z: mention 1 has -0.5; mention 2 has 0.5 and 2; mention 3 has -0.25, -0.5, -1.
    loss, gradient = evaluate(MaxMargin(0, "hinge"), MARGINS, CHAIN)
    assert loss == 1.5 + (0.5 + 0) + (1.25 + 1.5 + 2)
    assert gradient.tolist() == [0, -1, 1, 1, 0, -1, 1, -3, 1, 1]


def test_2005_objective_with_the_smooth_hinge_by_hand():
    loss, gradient = evaluate(MaxMargin(0, "smooth_hinge"), MARGINS, CHAIN)
    assert loss == 1 + (0.125 + 0) + (0.75 + 1 + 1.5)
    assert gradient.tolist() == [0, -1, 1, 0.5, 0, -0.5, 1, -3, 1, 1]


def test_latent_cost_weighted_objective_by_hand():
    # Mention 3 now aims at 0 and leaves 2 alone: z is 0.75 against null and 0.5 against 1.
    objective = MaxMargin(0, latent=True, missed_link_cost=2, false_link_cost=0.25)
    loss, gradient = evaluate(objective, MARGINS, CHAIN)
    assert loss == 0.25 * 1 + 2 * 0.125 + (2 * 0.03125 + 0.125)
    assert gradient.tolist() == [0, -0.25, 0.25, 1, 0, -1, 0.5, 0, 0.5, -1]


def test_2004_conditional_by_hand():
    table = logs_of(EXPONENTIALS)
    gold = gold_of(table, CHAIN)
    best, log_probability = entity_log_probabilities(arrays_of(table)[1], *gold[:2])
    # Pair 7 is missing: mention 0 speaks for the entity of mention 2, so Z is 1 + 3 + 6.
    expected = {0: 1, 1: 3 / 4, 2: 1 / 4, 3: 1 / 8, 4: 2 / 8, 5: 5 / 8, 6: 0.1, 8: 0.3, 9: 0.6}
    assert dict(zip(best.tolist(), np.exp(log_probability), strict=True)) == approx(expected)


def test_2004_joint_and_its_gradient_by_hand():
    table = logs_of(EXPONENTIALS)
    expected = math.log(1 * 3 / 4 * 5 / 8 * 6 / 10)
    assert joint_log_probability(*arrays_of(table), np.array(CHAIN)) == approx(expected)
    loss, gradient = evaluate(MaxAntecedent(0), table, CHAIN)
    assert loss == approx(-expected)
    assert gradient == approx([0, -1 / 4, 1 / 4, 1 / 8, 2 / 8, -3 / 8, 0.1, 0, 0.3, -0.4])


@pytest.mark.parametrize("n_weak", [1, 3, 50])
def test_many_weak_mentions_cannot_outvote_one_strong_one(n_weak):
    # A sum over mentions would give the weak entity 2 * n_weak against 5.
    scores = np.log([1] + [2] * n_weak + [5])
    entity = np.array([NULL] + [1] * n_weak + [0])
    best, log_probability = entity_log_probabilities(scores, np.zeros_like(entity), entity)
    found = dict(zip(entity[best].tolist(), np.exp(log_probability), strict=True))
    assert found == approx({NULL: 1 / 8, 1: 2 / 8, 0: 5 / 8})


def test_a_gain_with_the_maxima_held_fixed_can_be_a_true_loss():
    # Why the line search may not follow the 2004 paper in trusting the local objective.
    before = [{NULL: 1}, {NULL: 1, 0: 1}, {NULL: 1, 1: 2, 0: 1}]
    after = [{NULL: 1}, {NULL: 1, 0: 1}, {NULL: 1, 1: 1, 0: 9}]
    held_fixed = [*after[:2], {NULL: 1, 1: 1}]
    found = [evaluate(MaxAntecedent(0), logs_of(t), [0, 0, 2])[0] for t in (held_fixed, before)]
    found.append(evaluate(MaxAntecedent(0), logs_of(after), [0, 0, 2])[0])
    assert found == approx(np.log([2 * 2, 2 * 3, 2 * 10]))


def test_huge_scores_do_not_overflow():
    loss, gradient = evaluate(MaxAntecedent(0), [{NULL: -900}, {NULL: 1000, 0: 3000}], [0, 1])
    assert (loss, gradient.tolist()) == (2000, [0, -1, 1])


@given(labelled_tables(), st.sampled_from(["hinge", "smooth_hinge"]), st.booleans())
def test_max_margin_equals_a_loop(problem, penalty, latent):
    loss, _ = evaluate(MaxMargin(0, penalty, latent, 3, 0.25), *problem)
    assert loss == approx(max_margin_loss(*problem, penalty, latent, 3, 0.25))


@given(labelled_tables())
def test_max_antecedent_equals_a_loop(problem):
    assert evaluate(MaxAntecedent(0), *problem)[0] == approx(-math.log(joint(*problem)), abs=1e-9)


@given(tables(max_mentions=5))
def test_the_probabilities_of_all_partitions_sum_to_one(table):
    pairs, scores = arrays_of(table)
    partitions = all_partitions(len(table))
    assert len(partitions) == [1, 2, 5, 15, 52][len(table) - 1]
    found = np.exp([joint_log_probability(pairs, scores, np.array(c)) for c in partitions])
    assert found == approx([joint(table, chain) for chain in partitions])
    assert found.sum() == approx(1)


@given(labelled_tables())
def test_the_joint_does_not_depend_on_what_the_entities_are_called(problem):
    table, chain = problem
    found = joint_log_probability(*arrays_of(table), 3 - 2 * np.array(chain))
    assert math.exp(found) == approx(joint(table, chain))


@each_objective
@pytest.mark.parametrize("seed", range(3))
def test_gradient_by_scores_against_finite_differences(objective, seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng, 12, reach=5)
    scores, gold = arrays_of(table)[1], gold_of(table, some_partition(table, rng.choice))
    expected = finite_differences(lambda nudged: objective(nudged, gold)[0], scores)
    assert objective(scores, gold)[1] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("bits", [8, 11])
def test_the_scorer_equals_a_loop(bits):
    lesson, rng = random_lesson(bits), np.random.default_rng(0)
    counts = feature_counts(lesson, bits)
    weights = rng.normal(size=2**bits)
    d_scores = rng.normal(size=len(counts)) * rng.integers(2, size=len(counts))
    assert linear_scores(weights, lesson.blocks) == approx(counts @ weights)
    assert linear_gradient(d_scores, lesson.blocks, 2**bits) == approx(d_scores @ counts)


@each_objective
def test_gradient_by_weights_through_the_layer_against_finite_differences(objective):
    lesson = random_lesson(0)
    weights = np.random.default_rng(1).normal(scale=0.4, size=256).astype(np.float32)
    model = build_linear_scorer(8).initialize()
    model.set_param("W", weights)
    scores, backprop = model.begin_update(lesson.blocks)
    backprop(objective(scores, lesson.gold)[1])
    counts = feature_counts(lesson, 8)
    expected = finite_differences(lambda w: objective(counts @ w, lesson.gold)[0], weights)
    assert model.get_grad("W") == approx(expected, abs=1e-4)


@pytest.fixture(scope="module")
def examples(base):
    found = []
    for text, chains in [
        ("Anna called Peter because she needed him.", [[0, 4], [2, 6]]),
        ("Ivo bought a boat and he sold it to Maria after a year.", [[0, 5], [3, 7]]),
    ]:
        reference = base(text)
        for number, tokens in enumerate(chains, 1):
            spans = [reference[reference[i].left_edge.i : i + 1] for i in tokens]
            reference.spans[f"coref_clusters_{number}"] = spans
        found.append(Example(base(text), reference))
    return found


@pytest.mark.parametrize("name", ["MaxMargin", "LatentMaxMargin", "MaxAntecedent"])
def test_an_epoch_of_updates_has_the_l2_term_once_and_its_gradient(base, examples, name):
    def epoch(c):
        config = {"objective": {"@misc": f"spacy_bpm.{name}.v1", "c": c}, "model": {"bits": 8}}
        pipe = base.create_pipe("bpm_coref", config=config)
        pipe.initialize(lambda: examples)

        def run(weights):
            pipe.model.set_param("W", weights.copy())
            pipe.model.set_grad("W", np.zeros(256, dtype=np.float32))
            loss = sum(sum(pipe.update([example]).values()) for example in examples)
            return loss, pipe.model.get_grad("W")

        return run

    weights = np.random.default_rng(0).normal(scale=0.2, size=256)
    plain, regularised = epoch(0.0), epoch(3.0)
    loss, gradient = regularised(weights)
    assert loss - plain(weights)[0] == approx(3 / 2 * weights @ weights)
    expected = finite_differences(lambda nudged: regularised(nudged)[0], weights)
    assert gradient == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MaxMargin(1, "square"), "square"),
        (lambda: MaxMargin(-1), "`c`"),
        (lambda: MaxMargin(1, missed_link_cost=math.inf), "missed_link_cost"),
        (lambda: MaxAntecedent(math.nan), "`c`"),
    ],
)
def test_a_bad_setting_is_named(make, cause):
    with pytest.raises(BpmError, match=cause):
        make()
