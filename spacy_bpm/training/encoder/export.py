"""Turn a fine-tuned network into one 8-bit ONNX file that also holds its tokenizer, and back."""

import io
import json
import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from ...encoder.sheets import INPUTS, TOKENIZER_KEY
from .fine_tuning import Design, Network
from .labelled_sheets import SCHEMES
from .network import VECTOR_SIZE, Dense, Scores

_OPSET = 17
_TURNED = "_Transposed"


def export(network: Network, scheme: Mapping[str, float]) -> bytes:
    """Return the file's contents. `scheme` gives each of SCHEMES the share that it is to have.

    The network is used up.
    """
    design = asdict(network.design) | {"base": _without_folder(network.design.base)}
    for dense in [module for module in network.modules() if isinstance(module, Dense)]:
        dense.merge()
    shares = torch.tensor([float(scheme.get(name, 0)) for name in SCHEMES])
    network.heads.mention.bias.data += shares @ network.heads.schemes.data
    network.encoder.pieces = _BytePieces(network.encoder.pieces.weight)
    window = _OneWindow(network).eval().requires_grad_(False)
    lengths = {name: {0: f"n_{name}"} for name in (*INPUTS, "earlier")}
    traced = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer is deprecated, but needs no further package.
        torch.onnx.export(
            window,
            _sample_window(network),
            traced,  # type: ignore[arg-type]
            input_names=list(lengths),
            output_names=[f"{name}_out" for name in Scores._fields],
            dynamic_axes=lengths,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = _in_8_bits(onnx.load_from_string(traced.getvalue()))
    about = {TOKENIZER_KEY: network.tokenizer.to_str(), "design": json.dumps(design)}
    onnx.helper.set_model_props(model, about)
    return model.SerializeToString()


def restore(contents: bytes) -> Network:
    """Return the network of an exported file, as nearly as 8 bits hold it, to train further."""
    model = onnx.load_from_string(contents)
    about = {entry.key: entry.value for entry in model.metadata_props}
    network = Network(Design(**json.loads(about["design"])))
    arrays = {x.name: torch.tensor(onnx.numpy_helper.to_array(x)) for x in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "MatMulInteger":  # It is named like "/encoder/layers.0/mix/MatMul".
            stem = node.input[1].removesuffix("_quantized")
            name = ".".join([*node.name.split("/")[1:-1], "weight"])
            arrays[name] = (arrays[node.input[1]] * arrays[f"{stem}_scale"]).T
    # The quantiser turns the matrices of the heads, although it does not round them.
    arrays |= {
        name.removesuffix(_TURNED): x.T for name, x in arrays.items() if name.endswith(_TURNED)
    }
    network.load_state_dict(arrays, strict=False)
    return network


def _without_folder(base: str) -> str:
    """A name on the hub stays, and a folder of this machine is known by its own name alone."""
    return Path(base).name if Path(base).exists() else base


def _in_8_bits(model: onnx.ModelProto) -> onnx.ModelProto:
    """Round the encoder's layers. The heads are small, and keep their floats."""
    layers = [node.name for node in model.graph.node if "/layers." in node.name]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "encoder.onnx")
        # Without VNNI two products are added in 16 bits, so weights of 8 full bits would saturate.
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=layers,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )
        return onnx.load(path)


class _OneWindow(nn.Module):
    """The whole network for one window, with the positional arguments that a tracer needs."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.encoder, self.heads = network.encoder, network.heads

    def forward(self, *inputs: Tensor) -> Scores:
        window = dict(zip(INPUTS, inputs[:-1], strict=True))
        (reading,) = self.encoder([window])
        return self.heads(reading, window, inputs[-1], torch.zeros(len(SCHEMES)))


class _BytePieces(nn.Module):
    """The vectors of the word pieces in 8 bits, each with a scale of its own."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.scale = vectors.detach().abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.rounded = (vectors.detach() / self.scale).round().to(torch.int8)

    def forward(self, ids: Tensor) -> Tensor:
        return self.rounded.index_select(0, ids).float() * self.scale.index_select(0, ids)


def _sample_window(network: Network) -> tuple[Tensor, ...]:
    shapes = {
        "ids": (9,),
        "places": (3, 5),
        "columns": (3, network.design.n_columns),
        "anaphor": (4,),
        "antecedent": (4,),
        "relations": (4, network.design.n_relations),
        "edges": (6, 3),
    }
    codes = (torch.zeros(shapes[name], dtype=torch.long) for name in INPUTS)
    return (*codes, torch.zeros(2, VECTOR_SIZE))
