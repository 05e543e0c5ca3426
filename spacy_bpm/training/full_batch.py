"""Train a pipeline with the papers' solver: full-batch gradient descent with a line search."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
from scipy import sparse
from spacy.language import Language
from spacy.training.initialize import init_nlp
from tqdm import tqdm

from ..errors import BpmError
from ..ml.objectives import Gold, Objective
from ..ml.templates import FeatureBlock, weight_rows
from ..util.arrays import Floats, offsets_of
from .lessons import Lesson
from .saving import coreference_pipe, without_corpus

_HALVINGS = 0.5 ** np.arange(32)


class _Point(NamedTuple):
    weights: Floats  # less those at the start
    scores: Floats
    value: float  # with the L2 term
    d_scores: Floats


class FeatureMatrix:
    """A sparse matrix with a row for each pair, and a column for each weight that is used."""

    def __init__(self, blocks: Sequence[FeatureBlock], weights: Floats) -> None:
        self.used = np.zeros(len(weights), dtype=bool)
        for block in blocks:
            self.used[weight_rows(block.hashes, len(weights))] = True
        column = (self.used.cumsum() - 1).astype(np.int32)
        self._pairs = np.concatenate([block.pairs for block in blocks])
        lengths = np.repeat([len(b.hashes) for b in blocks], [len(b.pairs) for b in blocks])
        columns = np.empty(lengths.sum(), dtype=np.int32)
        offsets = offsets_of(np.array([block.hashes.size for block in blocks]))
        for block, low, high in zip(blocks, offsets, offsets[1:], strict=False):
            columns[low:high] = column[weight_rows(block.hashes, len(weights)).T.ravel()]
        self._matrix = sparse.csr_matrix(
            (np.ones(len(columns)), columns, offsets_of(lengths)),
            shape=(len(self._pairs), self.used.sum()),
        )

    def scores(self, weights: Floats) -> Floats:
        """Return each pair's score, given the weights that are used."""
        scores = np.empty(len(self._pairs))
        scores[self._pairs] = self._matrix @ weights
        return scores

    def gradient(self, d_scores: Floats) -> Floats:
        """Return the gradient of the weights that are used, given that of the scores."""
        return self._matrix.T @ d_scores[self._pairs]


def descend(
    lesson: Lesson, objective: Objective, weights: Floats, *, steps: int, progress: bool
) -> tuple[Floats, list[float]]:
    """Minimise objective + c/2 * |w - weights|^2 from `weights`, which are left as they are.

    Returns the new weights, and the value at the start and after each step. Each value is below
    the one before; there are fewer than `steps` steps if at some point none helps.
    """
    if steps < 0:
        raise BpmError(f"`steps` is {steps}. Give a whole number of 0 or more.")
    if not len(lesson.gold.anaphor):
        raise BpmError(
            "The training data has no labelled mention to learn from. Give parsed documents "
            "with chains, as `spacy-bpm convert` makes them."
        )
    hashed = [block for block in lesson.blocks if isinstance(block, FeatureBlock)]
    if len(hashed) < len(lesson.blocks):
        raise BpmError("The line search cannot train an encoder's features. Use `spacy train`.")
    features = FeatureMatrix(hashed, weights)
    start = weights[features.used].astype(float)
    point = _evaluate(objective, lesson.gold, np.zeros(len(start)), features.scores(start))
    values = [point.value]
    path = islice(_steps(objective, lesson.gold, features, point), steps)
    with tqdm(total=steps, desc="Line search", unit="step", disable=not progress) as bar:
        for point in path:
            values.append(point.value)
            bar.set_postfix(objective=f"{point.value:.1f}", refresh=False)
            bar.update()
    result = weights.astype(np.float32)
    result[features.used] = start + point.weights
    return result, values


def _steps(
    objective: Objective, gold: Gold, features: FeatureMatrix, point: _Point
) -> Iterator[_Point]:
    """Yield ever better points, for as long as a step down the gradient finds one."""
    # Without this scale the commonest features set the step size, and rare ones barely move.
    counts = features.gradient(np.ones(len(point.scores)))
    scale = 1 / np.sqrt(1 + objective.c + counts)
    gradient = features.gradient(point.d_scores) + objective.c * point.weights
    guess = 1.0
    while True:
        direction = -scale * gradient
        slopes = features.scores(direction)  # Scores are linear in the step size.
        # Beside a kink the guess dwindles, though a long step may still get across.
        for size in [*guess * _HALVINGS, *_HALVINGS[guess < _HALVINGS]]:
            weights, scores = point.weights + size * direction, point.scores + size * slopes
            trial = _evaluate(objective, gold, weights, scores)
            if trial.value < point.value:
                break
        else:
            return
        yield trial
        new_gradient = features.gradient(trial.d_scores) + objective.c * trial.weights
        curvature = direction @ (new_gradient - gradient)
        # Barzilai and Borwein's step size, where the objective curves upwards.
        guess = size * (-(direction @ gradient) / curvature if curvature > 0 else 2)
        point, gradient = trial, new_gradient


def _evaluate(objective: Objective, gold: Gold, weights: Floats, scores: Floats) -> _Point:
    loss, d_scores = objective(scores, gold)
    return _Point(weights, scores, loss + objective.c / 2 * float(weights @ weights), d_scores)


def train_full_batch(
    config_path: Path, overrides: dict[str, Any], steps: int
) -> tuple[Language, list[float]]:
    """Train a config by line search. Return the pipeline to save, and each step's objective."""
    if not config_path.is_file():
        raise BpmError(f"There is no config at {config_path}. Name a .cfg file.")
    nlp = init_nlp(spacy.util.load_config(config_path, overrides=overrides))
    pipe = coreference_pipe(nlp)
    config = nlp.config.interpolate()
    (corpus,) = spacy.util.resolve_dot_names(config, [config["training"]["train_corpus"]])
    lesson = pipe.trainer.lesson(list(corpus(nlp)))
    weights, values = descend(
        lesson, pipe.objective, pipe.weights.params["W"], steps=steps, progress=True
    )
    pipe.adopt(replace(pipe.weights, params={"W": weights}))
    return without_corpus(nlp), values
