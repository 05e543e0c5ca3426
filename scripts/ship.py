"""Copy trained, calibrated weights into the package, rounded so that they take little room."""

from pathlib import Path

import numpy as np

from spacy_bpm.errors import BpmError
from spacy_bpm.util.arrays import Floats
from spacy_bpm.util.atomic import atomic_path
from spacy_bpm.weights import SHIPPED_FOLDER, EncoderFile, load_weights

from .running import run

# Hashed weights are many and small. In steps of 1/256 they compress to a third, and a pair's
# score moves by about 0.01.
_STEPS, _FEWEST_HASHED = 256, 2**16


def ship(trained: Path, name: str) -> None:
    """TRAINED is a pipeline's folder or a weights file. NAME is what `weights` will call it."""
    weights = load_weights(trained)
    if weights.calibration is None:
        raise BpmError(f"{trained} is not calibrated. Run `spacy-bpm calibrate` on it first.")
    weights.params = {name: _rounded(array) for name, array in weights.params.items()}
    if (encoder := weights.encoder) is not None and encoder.contents is not None:
        weights.encoder = EncoderFile(f"{name}.onnx", encoder.checksum)
        with atomic_path(SHIPPED_FOLDER / weights.encoder.name) as scratch:
            scratch.write_bytes(encoder.contents)
    weights.save(SHIPPED_FOLDER / f"{name}.npz")


def _rounded(weights: Floats) -> Floats:
    if weights.ndim == 1 and len(weights) >= _FEWEST_HASHED:
        weights = (weights * _STEPS).round() / _STEPS + 0  # Adding 0 leaves no -0 to be stored.
    return weights.astype(np.float16).astype(np.float32)


if __name__ == "__main__":
    run(ship)
