"""Copy trained, calibrated weights into the package, at half precision."""

from pathlib import Path

import numpy as np

from spacy_bpm.errors import BpmError
from spacy_bpm.linker.weights import SHIPPED_FOLDER, load_weights

from .running import run


def ship(trained: Path, name: str) -> None:
    weights = load_weights(trained)
    if weights.calibration is None:
        raise BpmError(f"{trained} is not calibrated. Run `spacy-bpm calibrate` on it first.")
    weights.params = {k: a.astype(np.float16).astype(np.float32) for k, a in weights.params.items()}
    weights.save(SHIPPED_FOLDER / f"{name}.npz")


if __name__ == "__main__":
    run(ship)
