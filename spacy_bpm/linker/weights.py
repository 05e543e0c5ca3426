"""The weights file: a zip of plain arrays, with no pickle in it. docs/api.md has the layout."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import BpmError
from ..util.arrays import Floats
from ..util.atomic import atomic_path
from .mentions import Tables

FORMAT = 1
FILE_NAME = "weights.npz"
DEFAULT_WEIGHTS = "en_max_margin"
SHIPPED = (DEFAULT_WEIGHTS, "en_max_antecedent")
SHIPPED_FOLDER = Path(__file__).parent.parent / "trained"
_TABLES = ("lexicon_keys", "lexicon_entries", "boundaries")


@dataclass
class Weights:
    """All that was learned, so that a saved pipeline depends on no later release's tables."""

    feature_set: str
    links: Floats
    tables: Tables
    calibration: Floats | None = None

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": FORMAT, "feature_set": self.feature_set}).encode()
        arrays = {"header": np.frombuffer(header, dtype=np.uint8), "links": self.links}
        arrays |= self.tables
        if self.calibration is not None:
            arrays["calibration"] = self.calibration
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **{name: _narrowed(a) for name, a in arrays.items()})  # type: ignore[arg-type]
        return buffer.getvalue()

    def save(self, path: Path) -> None:
        with atomic_path(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: str) -> "Weights":
        damaged = BpmError(
            f"The bpm_coref weights in {source} are damaged, or are not weights. Copy the file "
            "again, retrain, or reinstall the package that it came in."
        )
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                is_newer = header["format"] > FORMAT
                arrays = {} if is_newer else {name: _widened(archive[name]) for name in archive}
            if not is_newer:
                tables = {name: arrays[name] for name in _TABLES}
                weights = cls(
                    header["feature_set"], arrays["links"], tables, arrays.get("calibration")
                )
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            LookupError,
            ValueError,
            TypeError,
            RuntimeError,
            AttributeError,
        ) as error:
            raise damaged from error
        if is_newer:
            raise BpmError(
                f"The bpm_coref weights in {source} have format {header['format']}, and this "
                f"release reads up to {FORMAT}. Upgrade spacy-bpm."
            )
        if not weights._is_sound():
            raise damaged
        return weights

    def _is_sound(self) -> bool:
        keys, entries = self.tables["lexicon_keys"], self.tables["lexicon_entries"]
        vectors = (self.links, self.tables["boundaries"])
        return (
            all(v.dtype == np.float32 and v.ndim == 1 and len(v).bit_count() == 1 for v in vectors)
            and all(np.isfinite(v).all() for v in vectors)
            and keys.ndim == 1
            and entries.ndim == 2
            and len(keys) == len(entries) > 0
        )


def find_weights(name: str | Path, pipe_name: str = "bpm_coref") -> Path:
    """The file for a shipped name, a file, or the folder of a saved pipe or pipeline."""
    if name in SHIPPED:
        return SHIPPED_FOLDER / f"{name}.npz"
    path = Path(name).expanduser()
    folders = [path, path / pipe_name, path / "bpm_coref"]
    if len(renamed := list(path.glob(f"*/{FILE_NAME}"))) == 1:
        folders.append(renamed[0].parent)
    for candidate in (path, *(folder / FILE_NAME for folder in folders)):
        if candidate.is_file():
            return candidate
    raise BpmError(
        f"There are no bpm_coref weights at {str(name)!r}. Use {' or '.join(map(repr, SHIPPED))}, "
        f"or the path of a weights file or of a trained pipeline's folder."
    )


def load_weights(name: str | Path, pipe_name: str = "bpm_coref") -> Weights:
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
