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
    for number, layer in enumerate(model.walk()):
        for name in layer.param_names:
            if layer.has_param(name):
                yield parameter_key(number, name), layer, name


def get_parameters(model: Model) -> dict[str, Floats]:
    """Return the model's parameters by their keys. On a CPU they are not copies."""
    return {
        key: np.asarray(layer.ops.to_numpy(layer.get_param(name)))
        for key, layer, name in parameters(model)
    }


def set_parameters(model: Model, params: Mapping[str, Any]) -> bool:
    """Give the model these parameters and no others, if they fit it. Say whether they did."""
    layers = list(model.walk())
    slots = {
        parameter_key(number, name): (layer, name)
        for number, layer in enumerate(layers)
        for name in layer.param_names
    }
    if not params.keys() <= slots.keys():
        return False
    for key, (layer, name) in slots.items():
        if key in params:
            layer.set_param(name, layer.ops.asarray_f(params[key]))
            if layer.has_grad(name):  # It may have another size.
                layer.set_grad(name, layer.get_param(name) * 0)
        else:
            layer.set_param(name, None)
    return True
