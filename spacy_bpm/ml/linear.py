"""The linear scorer s(i, j) = w . f(x_i, x_j) as a Thinc layer, and any scorer's parameters."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from thinc.api import Model, NumpyOps

from ..errors import BpmError
from ..util.arrays import Floats
from .templates import Block, DenseBlock, FeatureBlock, is_hashed_vector, weight_rows

Scorer = Model[Sequence[Block], Floats]
N_GROUPS = 3  # of dense features: one for each class of anaphor
LINEAR_NAME = "bpm_linear"


def build_linear_scorer(bits: int) -> Scorer:
    """Return a scorer that, when trained from zero, has `2 ** bits` weights for hashed features.

    These are its parameter "W". If its sample input has a dense block, it also gets "A", with a
    row of weights for each group and a last row that all groups share.
    """
    if not 8 <= bits <= 26:
        raise BpmError(f"The scorer's `bits` is {bits}. Give a number from 8 to 26.")
    # Sparse look-ups gain nothing from a GPU, even where the rest of the pipeline uses one.
    return Model(
        LINEAR_NAME,
        _forward,
        init=_init,
        params={"W": None, "A": None},
        attrs={"bits": bits, "dropout_rate": 0.0},
        ops=NumpyOps(),
    )


def sample_input(width: int) -> list[Block]:
    """Return the input that initializes a scorer for `width` dense features, which may be 0."""
    nothing = np.zeros(0, dtype=np.intp)
    return [DenseBlock(nothing, nothing, np.zeros((0, width), dtype=np.float32))] if width else []


def has_sound_parameters(model: Scorer, params: Mapping[str, Floats], width: int) -> bool:
    """Say whether `params` fit the model's linear layers, given `width` dense features."""
    dense_shape = (N_GROUPS + 1, width) if width else None
    return all(
        is_hashed_vector(params.get(parameter_key(number, "W")))
        and getattr(params.get(parameter_key(number, "A")), "shape", None) == dense_shape
        for number, layer in enumerate(model.walk())
        if layer.name == LINEAR_NAME
    )


def dense_products(weights: Floats, block: DenseBlock) -> Floats:
    """Return each dense feature times its weight, with a row for each pair of the block."""
    products = (weights[:-1] + weights[-1])[block.group]
    products *= block.values
    return products


def dense_gradient(d_scores: Floats, block: DenseBlock) -> Floats:
    """Return the gradient of the dense weights, given that of the scores."""
    active = d_scores[block.pairs].nonzero()[0]
    by_group = np.zeros((N_GROUPS + 1, len(active)), dtype=np.float32)
    by_group[-1] = d_scores[block.pairs[active]]
    by_group[block.group[active], np.arange(len(active))] = by_group[-1]
    return by_group @ block.values[active].astype(np.float32)


def linear_scores(weights: Floats, blocks: Sequence[FeatureBlock]) -> Floats:
    """Return the sum of each pair's hashed weights. The blocks hold each pair once."""
    scores = np.empty(sum(len(block.pairs) for block in blocks), dtype=weights.dtype)
    for block in blocks:
        rows = weight_rows(block.hashes, len(weights))
        scores[block.pairs] = weights.take(rows, mode="wrap").sum(axis=0)
    return scores


def linear_gradient(d_scores: Floats, blocks: Sequence[FeatureBlock], n_weights: int) -> Floats:
    """Return the gradient of the hashed weights, given that of the scores."""
    gradient = np.zeros(n_weights, dtype=d_scores.dtype)
    for block in blocks:
        d_block = d_scores[block.pairs]
        active = d_block.nonzero()[0]
        rows = weight_rows(block.hashes.take(active, axis=1), n_weights)
        np.add.at(gradient, rows.ravel(), np.tile(d_block[active], len(rows)))
    return gradient


def _forward(model: Scorer, blocks: Sequence[Block], is_train: bool) -> tuple[Floats, Callable]:
    hashed = [block for block in blocks if isinstance(block, FeatureBlock)]
    dense = [block for block in blocks if isinstance(block, DenseBlock)]
    weights: Any = model.get_param("W")
    rate = model.attrs["dropout_rate"] if is_train else 0
    # Dropping a weight drops its feature from all of a mention's candidates alike. Dense features
    # are never dropped, since each is too weak to be leant on alone.
    mask = model.ops.get_dropout_mask(weights.shape, rate) if rate else None
    scores = linear_scores(weights if mask is None else weights * mask, hashed)
    for block in dense:
        # A matrix product would round a row according to its place, and so to the batch.
        scores[block.pairs] += dense_products(np.asarray(model.get_param("A")), block).sum(axis=1)

    def backprop(d_scores: Floats) -> Sequence[Block]:
        d_scores = d_scores.astype(np.float32)
        gradient: Any = linear_gradient(d_scores, hashed, len(weights))
        model.inc_grad("W", gradient if mask is None else gradient * mask)
        for block in dense:
            gradient = dense_gradient(d_scores, block)
            model.inc_grad("A", gradient)
        return []

    return scores, backprop


def _init(model: Scorer, X: Any = None, Y: Any = None) -> None:
    model.set_param("W", model.ops.alloc1f(2 ** model.attrs["bits"]))
    for block in X or ():
        if isinstance(block, DenseBlock):
            model.set_param("A", model.ops.alloc2f(N_GROUPS + 1, block.values.shape[1]))


def parameter_key(layer_number: int, name: str) -> str:
    """Return "W" for the outer layer, and "3.W" for the fourth layer of `Model.walk`."""
    return f"{layer_number}.{name}" if layer_number else name


def parameters(model: Model) -> Iterator[tuple[str, Model, str]]:
    """Yield a key, the layer and the name of each parameter that has a value."""
    for key, (layer, name) in _slots(model).items():
        if layer.has_param(name):
            yield key, layer, name


def get_parameters(model: Model) -> dict[str, Floats]:
    """Return the model's parameters by their keys. On a CPU they are not copies."""
    return {
        key: np.asarray(layer.ops.to_numpy(layer.get_param(name)))
        for key, layer, name in parameters(model)
    }


def fit_model(model: Model, params: Mapping[str, Any]) -> bool:
    """Say whether each parameter has a place in the model, and no layer would go without."""
    slots = _slots(model)
    served = {id(layer) for key, (layer, _) in slots.items() if key in params}
    return params.keys() <= slots.keys() and served == {id(layer) for layer, _ in slots.values()}


def set_parameters(model: Model, params: Mapping[str, Any]) -> None:
    """Give the model these parameters, and unset its others."""
    for key, (layer, name) in _slots(model).items():
        if key in params:
            layer.set_param(name, layer.ops.asarray_f(params[key]))
            if layer.has_grad(name):  # It may have another size.
                layer.set_grad(name, layer.get_param(name) * 0)
        else:
            layer.set_param(name, None)


def _slots(model: Model) -> dict[str, tuple[Model, str]]:
    return {
        parameter_key(number, name): (layer, name)
        for number, layer in enumerate(model.walk())
        for name in layer.param_names
    }
