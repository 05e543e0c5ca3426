"""Read and set all the parameters of a Thinc model, whatever its layers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from thinc.api import Model

from ..util.arrays import Floats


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
