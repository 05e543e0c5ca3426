"""Run an encoder's first layers on one window with torch, and read their attention.

The linear layers compute in 8-bit integers where the processor is quick at those.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..util.arrays import Floats, Ints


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


# Shows which of a layer's inputs run large. They do so in any text, and in any language.
_PROBE = (
    "The mayor thanked Ines Duarte, who had paid $200 (twice) for the old harbour's lamps. "
    "They still work, and it pleases her."
)
Projection = Callable[[Tensor], Tensor]
_FIRST_PROCESS = os.getpid()


def use_one_thread_if_forked() -> None:
    """torch's threads do not survive a fork, so a worker of `n_process` would wait for ever."""
    if os.getpid() != _FIRST_PROCESS and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


class Reading(NamedTuple):
    """What the encoder makes of the chosen words of one window."""

    attention: Floats  # from a word, to a stretch of pieces, by layer and head
    between: Floats  # for each of the chosen pairs of pieces, by layer and head
    states: list[Floats]  # for each layer that reads them, by piece and dimension


def _can(device: torch.device, instructions: str) -> bool:
    """Say whether the device is a processor with these instructions. Emulating them is slow."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get(instructions))


class Network:
    """The first layers of a RoBERTa model, with its tokenizer."""

    def __init__(self, model: Any, tokenizer: Any, n_layers: int, device: torch.device) -> None:
        model.requires_grad_(False).eval().to(device)
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # A "<s>" in the text is only text.
        self.first_id, self.last_id = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._device, self._n_heads = device, model.config.num_attention_heads
        self._embeddings = model.embeddings
        self._norms: list[tuple[Projection, Projection]] = []
        self._projections: list[list[Any]] = []
        for layer in model.encoder.layer[:n_layers]:
            heads, mixer = layer.attention.self, layer.attention.output
            self._norms.append((mixer.LayerNorm, layer.output.LayerNorm))
            linear = [(heads.query, heads.key, heads.value), (mixer.dense,)]
            linear += [(layer.intermediate.dense,), (layer.output.dense,)]
            self._projections.append([Dense(*layers) for layers in linear])
        self._attention_type = torch.bfloat16 if _can(device, "avx512_bf16") else torch.float32
        if _can(device, "avx512_vnni"):
            self._use_integers(VnniDense)
        elif _can(device, "avx2") and torch.backends.mkldnn.is_available():
            self._use_integers(Avx2Dense)

    @torch.inference_mode()
    def read(self, ids: Ints, words: Ints, stretches: Ints, pairs: Ints) -> Reading:
        """Read a window of piece ids.

        `words` are the places of the pieces whose attention is wanted, and `stretches` has a
        start and an end for each run of pieces that they may attend to. Each row of `pairs` has
        two more places, for the attention from the first to the second.
        """
        use_one_thread_if_forked()
        rows, bounds, ends = (
            torch.as_tensor(a, device=self._device) for a in (words, stretches, pairs)
        )
        places = torch.arange(len(ids), device=self._device)[:, None]
        inside = ((places >= bounds[:, 0]) & (places < bounds[:, 1])).float()
        cells = ends[:, 0] * len(ids) + ends[:, 1]
        attention, between, states = [], [], []
        for x, probabilities in self._layers(ids):
            states.append(x.cpu().numpy())
            attention.append(probabilities.index_select(1, rows).float() @ inside)
            between.append(probabilities.flatten(1).index_select(1, cells).float())
        by_pair = torch.cat(attention).permute(1, 2, 0)
        return Reading(by_pair.cpu().numpy(), torch.cat(between).T.cpu().numpy(), states)

    @torch.inference_mode()
    def states(self, ids: Ints, words: Ints, n_layers: int) -> Floats:
        """Return the states of the pieces at the places `words`, after so many layers."""
        use_one_thread_if_forked()
        x, _ = next(islice(self._layers(ids), n_layers, None))
        return x.cpu().numpy()[words]

    def _layers(self, ids: Any) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield each layer's input, and its attention between all pieces, by head."""
        x = self._embeddings(input_ids=torch.as_tensor(ids, device=self._device)[None])[0]
        for number, (project, mix, widen, narrow) in enumerate(self._projections, 1):
            by_head = project(x).view(len(x), 3, self._n_heads, -1).permute(1, 2, 0, 3)
            query, key, value = by_head.to(self._attention_type).contiguous()
            query *= query.shape[-1] ** -0.5
            attention = (query @ key.transpose(1, 2)).softmax(-1)
            yield x, attention
            if number == len(self._projections):  # Nothing reads the last layer's output.
                return
            mixed = (attention @ value).float()
            after_attention, after_network = self._norms[number - 1]
            x = after_attention(mix(mixed.transpose(0, 1).reshape(x.shape)).add_(x))
            x = after_network(narrow(functional.gelu(widen(x))).add_(x))

    def _use_integers(self, form: type[IntegerDense]) -> None:
        """Replace each linear layer by its integer form, as the probe text passes through it."""

        def replace_on_call(layer: list[Any], place: int) -> Projection:
            dense = layer[place]

            def call(x: Tensor) -> Tensor:
                layer[place] = form(dense, x)
                return dense(x)

            return call

        for layer in self._projections:
            layer[:] = [replace_on_call(layer, place) for place in range(len(layer))]
        self._projections[-1][1:] = [None] * 3
        list(self._layers(self.tokenizer.encode(_PROBE).ids))
