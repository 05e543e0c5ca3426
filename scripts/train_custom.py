"""Train a component on Docs that any base pipeline has parsed. This is `custom-train`."""

from pathlib import Path

import spacy
from spacy.cli.train import train

from spacy_bpm.errors import BpmError
from spacy_bpm.formats.parsing import load_base
from spacy_bpm.weights import DEFAULT_WEIGHTS

from .running import run


def train_for_base(
    config: Path, corpus: Path, output: Path, base: str = "en_core_web_sm", start: str = "shipped"
) -> None:
    """Run `spacy train` on CORPUS/train.spacy and CORPUS/dev.spacy, in the language of --base.

    --start names the weights to fine-tune. "shipped" takes those that belong to CONFIG, and
    "null" trains from zero.
    """
    if not config.is_file():
        names = ", ".join(sorted(path.stem for path in config.parent.glob("*.cfg")))
        raise BpmError(f"There is no config at {config}. Set --vars.config to one of: {names}.")
    overrides = {
        "nlp.lang": load_base(base).lang,
        "paths.train": str(corpus / "train.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        "training.eval_frequency": 50,
    }
    if start == "shipped":
        pipe = spacy.util.load_config(config, interpolate=True)["components"]["bpm_coref"]
        start = pipe.get("weights", DEFAULT_WEIGHTS)
    if start != "null":
        overrides["paths.weights"] = start
    train(config, output, overrides=overrides)


if __name__ == "__main__":
    run(train_for_base)
