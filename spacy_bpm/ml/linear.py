"""The linear scorer s(i, j) = w . f(x_i, x_j), as a Thinc layer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from thinc.api import Model, NumpyOps

from ..errors import BpmError
from ..util.arrays import Floats
from .parameters import parameter_key
from .templates import FeatureBlock, is_hashed_vector, weight_rows

Scorer = Model[Sequence[FeatureBlock], Floats]
_NAME = "bpm_linear"


def build_linear_scorer(bits: int) -> Scorer:
    """A scorer that, when trained from zero, has `2 ** bits` weights."""
    if not 8 <= bits <= 26:
        raise BpmError(f"The scorer's `bits` is {bits}. Give a number from 8 to 26.")
    # Sparse look-ups gain nothing from a GPU, even where the rest of the pipeline uses one.
    return Model(
        _NAME,
        _forward,
        init=_init,
        params={"W": None},
        attrs={"bits": bits, "dropout_rate": 0.0},
        ops=NumpyOps(),
    )


def has_sound_parameters(model: Scorer, params: Mapping[str, Floats]) -> bool:
    """Say whether each linear scorer among the model's layers can use its weights in `params`."""
    layers = enumerate(model.walk())
    keys = [parameter_key(number, "W") for number, layer in layers if layer.name == _NAME]
    return all(is_hashed_vector(params.get(key)) for key in keys)


def linear_scores(weights: Floats, blocks: Sequence[FeatureBlock]) -> Floats:
    scores = np.empty(sum(len(block.pairs) for block in blocks), dtype=weights.dtype)
    for block in blocks:
        rows = weight_rows(block.hashes, len(weights))
        scores[block.pairs] = weights.take(rows, mode="wrap").sum(axis=0)
    return scores


def linear_gradient(d_scores: Floats, blocks: Sequence[FeatureBlock], n_weights: int) -> Floats:
    gradient = np.zeros(n_weights, dtype=d_scores.dtype)
    for block in blocks:
        d_block = d_scores[block.pairs]
        active = d_block.nonzero()[0]
        rows = weight_rows(block.hashes.take(active, axis=1), n_weights)
        np.add.at(gradient, rows.ravel(), np.tile(d_block[active], len(rows)))
    return gradient


def _forward(
    model: Scorer, blocks: Sequence[FeatureBlock], is_train: bool
) -> tuple[Floats, Callable]:
    weights: Any = model.get_param("W")
    rate = model.attrs["dropout_rate"] if is_train else 0
    # Dropping a weight drops its feature from all of a mention's candidates alike.
    mask = model.ops.get_dropout_mask(weights.shape, rate) if rate else None

    def backprop(d_scores: Floats) -> Sequence[FeatureBlock]:
        gradient: Any = linear_gradient(d_scores.astype(np.float32), blocks, len(weights))
        model.inc_grad("W", gradient if mask is None else gradient * mask)
        return []

    return linear_scores(weights if mask is None else weights * mask, blocks), backprop


def _init(model: Scorer, X: Any = None, Y: Any = None) -> None:
    model.set_param("W", model.ops.alloc1f(2 ** model.attrs["bits"]))
