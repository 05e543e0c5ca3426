"""Make the weights that en_context's training starts from."""

from pathlib import Path

import numpy as np

from spacy_bpm.lang.en.feature_sets import EnglishContextFeatures
from spacy_bpm.ml.linear import N_GROUPS
from spacy_bpm.weights import load_weights

from .running import run


def context_start(tables: Path, output: Path) -> None:
    """OUTPUT gets the tables and prior weights of TABLES, and zeros for the encoder's features."""
    weights = load_weights(tables)
    weights.feature_set = EnglishContextFeatures.version
    shape = (N_GROUPS + 1, EnglishContextFeatures.encoder.width)
    weights.params["A"] = np.zeros(shape, dtype=np.float32)
    weights.save(output)


if __name__ == "__main__":
    run(context_start)
