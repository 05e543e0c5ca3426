"""Export a checkpoint's encoder, inside weights that add its score to the hashed features'."""

from pathlib import Path

import numpy as np

from spacy_bpm.lang.en.feature_sets import EnglishTunedFeatures
from spacy_bpm.lang.en.finder.phrases import DENSE_TABLE, HASHED_TABLE
from spacy_bpm.linker.protocols import THIRD_PERSON
from spacy_bpm.ml.linear import N_GROUPS
from spacy_bpm.util.arrays import Floats
from spacy_bpm.util.extras import import_extra
from spacy_bpm.weights import EncoderFile, Weights, load_weights

from ..running import run
from .fine_tune import BOUNDARY_SHARE

# These were chosen on dev. The encoder counts double for a pronoun of the third person.
_HASHED_SHARE = 0.4
_SCHEME = {"gold": 0.5, "model": 0.5}


def export(checkpoint: Path, output: Path, hashed: str = "en_max_margin") -> None:
    """Write the weights file OUTPUT. --hashed names the weights that lend it the other features."""
    for package in ("torch", "transformers", "onnx"):
        import_extra(package, "Exporting an encoder", "tune")
    from spacy_bpm.training.encoder import export, fine_tuning

    contents = export.export(fine_tuning.read_checkpoint(checkpoint), _SCHEME)
    starting_weights(load_weights(hashed), contents).save(output)


def starting_weights(lender: Weights, encoder: bytes) -> Weights:
    """Return weights that add the encoder's scores to a share of the lender's."""
    dense = np.zeros((N_GROUPS + 1, 1), dtype=np.float32)
    dense[[THIRD_PERSON, -1]] = 1
    edges: dict[str, Floats] = {
        HASHED_TABLE: BOUNDARY_SHARE * lender.tables["boundaries"],
        DENSE_TABLE: np.ones((2, 1), dtype=np.float32),
    }
    return Weights(
        EnglishTunedFeatures.version,
        {"W": _HASHED_SHARE * lender.params["W"], "A": dense},
        {**lender.tables, **edges},
        encoder=EncoderFile.holding("encoder.onnx", encoder),
    )


if __name__ == "__main__":
    run(export)
