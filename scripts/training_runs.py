"""Train a config with either solver, for the scripts that compare several runs."""

import io
from pathlib import Path
from typing import Any

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_bpm.training.full_batch import train_full_batch
from spacy_bpm.training.saving import pipeline_folder

CONFIGS = Path(__file__).parent.parent / "configs"


def train_config(name: str, overrides: dict[str, Any], output: Path, steps: int = 0) -> str:
    """Train configs/<name>.cfg into `output`, and return the path to give as `weights`.

    With `steps`, the solver is that many steps of line search. Otherwise it is minibatches.
    """
    path = CONFIGS / f"{name}.cfg"
    output.mkdir(parents=True, exist_ok=True)
    if steps:
        with pipeline_folder(output, overwrite=True) as scratch:
            train_full_batch(path, overrides, steps)[0].to_disk(scratch)
        return str(output)
    config = spacy.util.load_config(path, overrides=overrides | {"training.eval_frequency": 10**6})
    train(init_nlp(config), output, stdout=io.StringIO())
    return str(output / "model-last")
