"""A fine-tuned encoder on ONNX Runtime, which gives each pair and each edge one score.

ONNX Runtime and the tokenizer are imported when the first text is read.
"""

import os
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import BpmError
from ..linker.protocols import Batch, EdgeListener, Placement
from ..ml.candidates import NULL, Pairs
from ..ml.templates import DenseBlock
from ..util.arrays import Floats, Ints
from ..weights import SHIPPED_FOLDER, EncoderFile
from .sheets import TOKENIZER_KEY, Sheet, calls_of, sheets_of

_SCALE = 1 / 4  # So that one learning rate and one penalty suit the score and the hashed features.
_NO_EDGES = np.zeros((0, 3), dtype=np.intp)
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_loading = threading.Lock()


class Runtime(NamedTuple):
    """An opened encoder. Threads may share it."""

    session: Any
    tokenizer: Any
    vector_size: int

    def read(self, sheet: Sheet) -> tuple[Floats, Floats]:
        """Return the log odds of each pair against the null antecedent, and each edge's score."""
        links, edges = (np.zeros(len(x), dtype=np.float32) for x in (sheet.relations, sheet.edges))
        vectors = np.zeros((len(sheet.places), self.vector_size), dtype=np.float16)
        # The scale of 8-bit numbers follows all that a call holds, so each window is a call.
        for call in calls_of(sheet, self.tokenizer):
            inputs = call.inputs | {"earlier": vectors[call.earlier].astype(np.float32)}
            links[call.pairs], edges[call.edges], seen = self.session.run(None, inputs)
            vectors[call.seen][call.n_reread :] = seen[call.n_reread :]
        return links, edges


class TunedScores:
    """The encoder's score of each of a batch's pairs, as that pair's one dense feature."""

    def __init__(self, batch: Batch, links: Floats) -> None:
        self.groups = {"the encoder's reading of the text": 1}
        keys = [_keys(*block)[block.antecedent != NULL] for block in batch.blocks]
        self._keys, self._values, self._classes = np.concatenate(keys), links, batch.classes

    def __call__(self, pairs: Pairs) -> DenseBlock:
        """Return the feature of all but the null pairs."""
        which = (pairs.antecedent != NULL).nonzero()[0]
        values = self._values[self._keys.searchsorted(_keys(*pairs)[which])] * _SCALE
        return DenseBlock(which, self._classes[pairs.anaphor[which]], values[:, None])

    def read_remaining_edges(self) -> None:
        """The listener has had every edge by now."""


@dataclass(frozen=True)
class TunedEncoder:
    """The encoder that the weights name. It is opened on first use, once in a process."""

    file: EncoderFile | None = None
    placement: Placement = field(default_factory=Placement)
    width = 1

    def placed(self, placement: Placement, file: EncoderFile | None) -> "TunedEncoder":
        """Return the encoder of these weights, as the config places it."""
        if file is None:
            raise BpmError(
                "The pipe's `features` read a fine-tuned encoder, and these weights name none. "
                "Start from the weights 'en_mini', or leave `features` out."
            )
        return TunedEncoder(file, placement)

    @property
    def runtime(self) -> Runtime:
        """The opened encoder."""
        with _loading:
            # A session's threads do not survive a fork, so a child then opens its own.
            owner = os.getpid() if self.placement[1:] != Placement()[1:] else None
            return _open(self.file, self.placement, owner)

    def pair_features(self, batch: Batch, listener: EdgeListener | None = None) -> TunedScores:
        """Read the batch, and return its pairs' features. The listener gets those of its edges."""
        links = [np.zeros(0, dtype=np.float32)]
        for sheet, edges in sheets_of(batch, _NO_EDGES if listener is None else listener.words):
            of_pairs, of_edges = self.runtime.read(sheet)
            links.append(of_pairs)
            if listener is not None:
                listener.take(edges, of_edges[:, None])
        return TunedScores(batch, np.concatenate(links))


def _keys(anaphor: Ints, antecedent: Ints) -> Ints:
    """Return numbers that rise in the order of the pairs."""
    return (anaphor.astype(np.int64) << 32) - antecedent


@lru_cache(maxsize=4)
def _open(file: EncoderFile, placement: Placement, owner: int | None) -> Runtime:
    import onnxruntime
    from tokenizers import Tokenizer

    kind, _, number = (placement.device or "cpu").partition(":")
    provider = _PROVIDERS.get(kind)
    if provider not in onnxruntime.get_available_providers() or not (number or "0").isdecimal():
        raise BpmError(
            f"ONNX Runtime cannot use the device {placement.device!r}. Set the config `device` to "
            "'cpu'. For 'cuda' or 'cuda:1', install onnxruntime-gpu in place of onnxruntime."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = placement.threads, 1
    options.log_severity_level = 3  # Only errors.
    settings = {"device_id": number or "0"} if kind == "cuda" else {}
    session = onnxruntime.InferenceSession(
        _contents(file, placement.path), options, providers=[(provider, settings)]
    )
    tokenizer = Tokenizer.from_str(session.get_modelmeta().custom_metadata_map[TOKENIZER_KEY])
    tokenizer.encode_special_tokens = True  # A "[SEP]" in the text is only text.
    return Runtime(session, tokenizer, session.get_inputs()[-1].shape[1])


def _contents(file: EncoderFile, given: str | None) -> bytes:
    """Return the encoder's bytes: from the config's path, the weights themselves or the package."""
    path = Path(given).expanduser() if given else SHIPPED_FOLDER / file.name
    cure = "Leave the config `encoder` out." if given else "Reinstall spacy-bpm."
    if file.contents is not None and not given:
        contents, place, cure = file.contents, "in the weights", "Copy the weights again."
    else:
        try:
            contents, place = path.read_bytes(), str(path)
        except OSError as error:
            raise BpmError(
                f"Cannot read the encoder {path}: {error.strerror}. These weights need the file "
                f"{file.name}. {cure}"
            ) from error
    if not file.fits(contents):
        raise BpmError(
            f"The encoder {place} is damaged, or is not the one that the weights were fitted to: "
            f"its checksum differs. {cure}"
        )
    return contents
