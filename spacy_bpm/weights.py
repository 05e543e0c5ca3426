"""The weights file: a zip of plain arrays, with no pickle in it. docs/api.md has the layout."""

import hashlib
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import BpmError
from .spans.store import UNCALIBRATED
from .util.arrays import Floats
from .util.atomic import atomic_path

# What a feature set has learned beside the model's parameters, such as a lexicon.
Tables = Mapping[str, NDArray[Any]]

FORMAT = 2
FILE_NAME = "weights.npz"
DEFAULT_WEIGHTS = "en_mini"
SHIPPED = ("en_mini", "en_max_margin", "en_max_antecedent", "en_context", "xx_context")
SHIPPED_FOLDER = Path(__file__).parent / "trained"
_PARAMS, _TABLES = "params.", "tables."
_FORMAT_1_NAMES = {"links": f"{_PARAMS}W"} | {
    table: _TABLES + table for table in ("lexicon_keys", "lexicon_entries", "boundaries")
}


@dataclass(frozen=True)
class EncoderFile:
    """The fine-tuned encoder that weights were fitted to. They mean nothing with another."""

    name: str  # of its file, which for a shipped encoder lies beside the shipped weights
    checksum: str  # SHA-256
    contents: bytes | None = field(default=None, compare=False, repr=False)  # unless it is shipped

    @classmethod
    def holding(cls, name: str, contents: bytes) -> "EncoderFile":
        """Return an encoder that travels inside the weights."""
        return cls(name, hashlib.sha256(contents).hexdigest(), contents)

    def fits(self, contents: bytes) -> bool:
        """Say whether these are the encoder's bytes."""
        return hashlib.sha256(contents).hexdigest() == self.checksum


@dataclass
class Weights:
    """All that was learned, so that a saved pipeline depends on no later release's tables."""

    feature_set: str
    params: dict[str, Floats]  # the Thinc model's, named as by `ml.linear.parameter_key`
    tables: Tables  # the feature set's
    calibration: Floats | None = None  # for the confidences of links
    naming: Floats | None = None  # for the confidences of replacements
    threshold: float | None = None  # the least confidence of a replacement, by default
    source: str = "the pipe"  # where they were read from, for messages
    encoder: EncoderFile | None = None
    description_threshold: float | None = None  # the same for descriptions, if one was fitted

    def forget_calibration(self) -> None:
        """Drop the confidence models, so that no name counts as sure."""
        self.calibration = self.naming = self.description_threshold = None
        self.threshold = UNCALIBRATED

    def to_bytes(self) -> bytes:
        """Return the contents of a weights file."""
        fields: dict[str, Any] = {
            "format": FORMAT,
            "feature_set": self.feature_set,
            "threshold": self.threshold,
            "description_threshold": self.description_threshold,
        }
        own_encoder = None
        if (encoder := self.encoder) is not None:
            fields["encoder"] = {"name": encoder.name, "sha256": encoder.checksum}
            own_encoder = encoder.contents and np.frombuffer(encoder.contents, dtype=np.uint8)
        arrays: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(fields).encode(), dtype=np.uint8),
            **{_PARAMS + name: array for name, array in self.params.items()},
            **{_TABLES + name: array for name, array in self.tables.items()},
            "calibration": self.calibration,
            "naming": self.naming,
            "encoder": own_encoder,
        }
        narrowed: Any = {name: _narrowed(a) for name, a in arrays.items() if a is not None}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **narrowed)
        return buffer.getvalue()

    def save(self, path: Path) -> None:
        """Write the weights file, whole or not at all."""
        with atomic_path(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: str) -> "Weights":
        """Read a weights file of any released format. Errors say that it came from `source`."""
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                weights = None if header["format"] > FORMAT else cls._read(header, archive, source)
        except Exception as error:  # zipfile, zlib, json and numpy each raise their own.
            raise damaged_weights(source) from error
        if weights is None:
            raise BpmError(
                f"The bpm_coref weights in {source} have format {header['format']}, and this "
                f"release reads up to {FORMAT}. Upgrade spacy-bpm."
            )
        return weights

    @classmethod
    def _read(cls, header: dict[str, Any], archive: Any, source: str) -> "Weights":
        new_names = _FORMAT_1_NAMES if header["format"] == 1 else {}
        arrays = {new_names.get(name, name): _widened(archive[name]) for name in archive}
        params, tables = (
            {name.removeprefix(stem): a for name, a in arrays.items() if name.startswith(stem)}
            for stem in (_PARAMS, _TABLES)
        )
        version, threshold = header["feature_set"], header.get("threshold")
        of_nouns = header.get("description_threshold")
        are_sound = all(x is None or 0 <= x <= 1 for x in (threshold, of_nouns))
        if not isinstance(version, str) or not are_sound:
            raise ValueError("The header has a value that cannot be.")
        if not all(a.dtype.kind in "biuf" and np.isfinite(a).all() for a in arrays.values()):
            raise ValueError("An array holds something other than numbers.")
        calibration, naming = arrays.get("calibration"), arrays.get("naming")
        encoder = None
        if named := header.get("encoder"):
            contents = arrays["encoder"].tobytes() if "encoder" in arrays else None
            encoder = EncoderFile(Path(named["name"]).name, str(named["sha256"]), contents)
        return cls(
            version, params, tables, calibration, naming, threshold, source, encoder, of_nouns
        )


def damaged_weights(source: str) -> BpmError:
    """Return the error for weights that cannot be used."""
    return BpmError(
        f"The bpm_coref weights in {source} are damaged, or are not weights. Copy the file "
        "again, retrain, or reinstall the package that it came in."
    )


def find_weights(name: str | Path, pipe_name: str = "bpm_coref") -> Path:
    """Return the file for a shipped name, a file, or the folder of a saved pipe or pipeline."""
    if name in SHIPPED:
        return SHIPPED_FOLDER / f"{name}.npz"
    path = Path(name).expanduser()
    folders = [path, path / pipe_name, path / "bpm_coref"]
    if len(renamed := list(path.glob(f"*/{FILE_NAME}"))) == 1:
        folders.append(renamed[0].parent)
    for candidate in (path, *(folder / FILE_NAME for folder in folders)):
        if candidate.is_file():
            return candidate
    names = ", ".join(map(repr, SHIPPED))
    raise BpmError(
        f"There are no bpm_coref weights at {str(name)!r}. Use one of {names}, "
        "or the path of a weights file or of a trained pipeline's folder."
    )


def load_weights(name: str | Path, pipe_name: str = "bpm_coref") -> Weights:
    """Read the weights that `find_weights` finds."""
    path = find_weights(name, pipe_name)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BpmError(
            f"Cannot read the bpm_coref weights {path}: {error.strerror}. Check the file's "
            "permissions, or reinstall the package that it came in."
        ) from error
    return Weights.from_bytes(data, str(path))


def _narrowed(array: np.ndarray) -> np.ndarray:
    """Half precision, where that loses nothing."""
    if array.dtype != np.float32 or np.abs(array).max(initial=0) > np.finfo(np.float16).max:
        return array
    half = array.astype(np.float16)
    return half if np.array_equal(half, array) else array


def _widened(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32) if array.dtype == np.float16 else array
