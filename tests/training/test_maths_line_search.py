"""The full-batch solver."""

from itertools import pairwise

import numpy as np
import pytest
from equations import each_objective, feature_counts, gold_of, random_lesson
from pytest import approx
from scipy.optimize import minimize

from spacy_bpm.errors import BpmError
from spacy_bpm.ml.candidates import NULL
from spacy_bpm.ml.objectives import MaxAntecedent, MaxMargin
from spacy_bpm.ml.templates import FeatureBlock
from spacy_bpm.training.full_batch import descend
from spacy_bpm.training.lessons import Lesson, join_lessons


def zeros():
    return np.zeros(256, dtype=np.float32)


def regularised(objective, lesson, start):
    counts = feature_counts(lesson, 8)

    def value_and_gradient(w):
        loss, d_scores = objective(counts @ w, lesson.gold)
        change = w - start
        return loss + objective.c / 2 * (change @ change), d_scores @ counts + objective.c * change

    return value_and_gradient


@each_objective
@pytest.mark.parametrize("seed", range(4))
def test_the_true_objective_never_gets_worse(objective, seed):
    lesson = join_lessons([random_lesson(seed), random_lesson(seed + 10)])
    start = np.random.default_rng(seed).normal(scale=seed, size=256).astype(np.float32)
    untouched = start.copy()
    _, values = descend(lesson, objective, start, steps=60, progress=False)
    assert all(after < before for before, after in pairwise(values))
    assert values[-1] < 0.6 * values[0]
    for steps in (0, 1, 7, 60):
        weights, so_far = descend(lesson, objective, start, steps=steps, progress=False)
        assert weights.dtype == np.float32
        assert so_far == values[: steps + 1]
        assert so_far[-1] == approx(regularised(objective, lesson, start)(weights)[0], rel=1e-5)
    assert (start == untouched).all()


@pytest.mark.parametrize(
    ("objective", "optimum"),
    [
        (MaxMargin(1, "smooth_hinge"), 1 / 2),  # (1 - w)^2 / 2 + w^2 / 2
        (MaxMargin(4, "hinge"), 1 / 4),  # 1 - w + 2 w^2
        (MaxMargin(0.3, "hinge"), 1),  # at the kink
        (MaxAntecedent(1 / (4 * np.log(3))), np.log(3)),  # 1 / (1 + e^w) = c w
    ],
)
def test_it_stops_at_the_optimum_worked_out_by_hand(objective, optimum):
    # Two mentions. Every pair has weight 0, and the right link has weight 1 as well.
    gold = gold_of([{NULL: 0}, {NULL: 0, 0: 0}], [0, 0])
    blocks = [
        FeatureBlock(None, np.array([0, 1]), np.array([[0, 0]], dtype=np.uint32)),
        FeatureBlock(None, np.array([2]), np.array([[0], [1 << 24]], dtype=np.uint32)),
    ]
    weights, values = descend(Lesson(blocks, gold), objective, zeros(), steps=500, progress=False)
    assert weights[:2] == approx([0, optimum], abs=1e-5)
    assert len(values) < 100


@pytest.mark.parametrize("seed", range(3))
def test_it_soon_finds_what_another_solver_finds_where_the_objective_is_convex(seed):
    lesson, objective = random_lesson(seed), MaxMargin(1)
    start = np.random.default_rng(seed).normal(size=256).astype(np.float32)
    expected = minimize(regularised(objective, lesson, start), zeros(), jac=True, tol=1e-12).x
    weights, _ = descend(lesson, objective, start, steps=100, progress=False)
    # This covers the weights that no pair uses, which stay as they were.
    assert weights == approx(expected, abs=1e-3)


def test_weights_that_no_pair_uses_are_not_forgotten():
    lesson = random_lesson(0, size=3)
    unused = feature_counts(lesson, 8).sum(axis=0) == 0
    weights, _ = descend(lesson, MaxMargin(1), zeros() + 1, steps=20, progress=False)
    assert set(weights[unused]) == {1}


@each_objective
def test_the_progress_bar_is_optional(objective, capsys):
    descend(random_lesson(0), objective, zeros(), steps=3, progress=False)
    assert capsys.readouterr() == ("", "")
    _, values = descend(random_lesson(0), objective, zeros(), steps=3, progress=True)
    shown = capsys.readouterr().err
    assert "3/3" in shown
    assert f"objective={values[-1]:.1f}" in shown


def test_bad_input_is_named():
    with pytest.raises(BpmError, match="no labelled mention"):
        descend(join_lessons([]), MaxMargin(1), zeros(), steps=1, progress=False)
    with pytest.raises(BpmError, match="`steps` is -1"):
        descend(random_lesson(0), MaxMargin(1), zeros(), steps=-1, progress=False)
