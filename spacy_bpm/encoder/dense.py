"""An encoder's linear layers, in 32-bit floats and in the integers that processors are quick at."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


class Dense:
    """One or more linear layers that read the same input, as one."""

    def __init__(self, *layers: Any) -> None:
        self.weight = torch.cat([layer.weight.detach() for layer in layers])
        self.bias = torch.cat([layer.bias.detach() for layer in layers])

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)


class IntegerDense(ABC):
    """The same layer in 8-bit integers. Each piece has its own scale, so no other affects it."""

    largest_weight: int

    def __init__(self, dense: Dense, sample: Tensor) -> None:
        # A few inputs are always huge, and would round the rest to 0. The weights take that over.
        largest = sample.abs().amax(0).clamp(min=0.5)
        self._shrink = (dense.weight.abs().amax(0) / largest).sqrt()
        weight = dense.weight / self._shrink
        self._scale = weight.abs().amax(1) / self.largest_weight
        self._bias = dense.bias
        self._keep((weight / self._scale[:, None]).round().to(torch.int8))

    def __call__(self, x: Tensor) -> Tensor:
        x = x * self._shrink
        scale = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).div_(127)
        return self._apply(x.div_(scale), scale)

    @abstractmethod
    def _keep(self, weight: Tensor) -> None:
        """Store the rounded weights, in the layout that `_apply` reads."""

    @abstractmethod
    def _apply(self, x: Tensor, scale: Tensor) -> Tensor:
        """Return the layer's output for `x` times `scale`. No entry of `x` is beyond ±127."""


class VnniDense(IntegerDense):
    """The integer layer for processors with AVX-512 VNNI."""

    largest_weight = 127

    def _keep(self, weight: Tensor) -> None:
        self._weight = weight.T.contiguous()

    def _apply(self, x: Tensor, scale: Tensor) -> Tensor:
        product = torch._int_mm(x.round_().to(torch.int8), self._weight)
        # In place, since fresh memory for each step costs more than the arithmetic.
        result = product.view(torch.float32).copy_(product).mul_(scale)
        return torch.addcmul(self._bias, result, self._scale, out=result)


class Avx2Dense(IntegerDense):
    """The integer layer for processors with AVX2, which multiplies unsigned by signed bytes."""

    largest_weight = 64  # It adds two products in 16 bits, so 2 * 255 * 64 must fit.

    def _keep(self, weight: Tensor) -> None:
        self._weight = torch.ops.onednn.qlinear_prepack(weight, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def _apply(self, x: Tensor, scale: Tensor) -> Tensor:
        inputs = x.add_(128.5).to(torch.int16).to(torch.uint8), 1.0, 128
        weights = self._weight, self._scale, self._zeros, None
        output: Any = 1.0, 0, torch.float32, "none", [], ""
        result = torch.ops.onednn.qlinear_pointwise(*inputs, *weights, *output)
        return torch.addcmul(self._bias, result, scale, out=result)
