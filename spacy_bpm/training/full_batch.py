"""Load, train and save whole pipelines for the training commands."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp

from ..component import CoreferenceResolver
from ..errors import BpmError
from .line_search import descend


def load_trained(folder: Path) -> Language:
    if not (folder / "config.cfg").is_file():
        raise BpmError(f"{folder} is no saved pipeline. Name a folder like training/model-last.")
    return spacy.load(folder)


def coreference_pipe(nlp: Language) -> CoreferenceResolver:
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, CoreferenceResolver):
            return pipe
    raise BpmError(f"The pipeline has no bpm_coref among {nlp.pipe_names}. Add it to its config.")


def train_full_batch(
    config_path: Path, overrides: dict[str, Any], steps: int
) -> tuple[Language, list[float]]:
    """Train a config by line search. Return the pipeline, and the objective at each step."""
    if not config_path.is_file():
        raise BpmError(f"There is no config at {config_path}. Name a .cfg file.")
    nlp = init_nlp(spacy.util.load_config(config_path, overrides=overrides))
    pipe = coreference_pipe(nlp)
    config = nlp.config.interpolate()
    (corpus,) = spacy.util.resolve_dot_names(config, [config["training"]["train_corpus"]])
    lesson = pipe._training.lesson(list(corpus(nlp)))
    weights, values = descend(
        lesson, pipe._objective, pipe._weights.params["W"], steps=steps, progress=True
    )
    pipe._adopt(replace(pipe._weights, params={"W": weights}))
    return nlp, values


def check_replaceable(folder: Path) -> None:
    if (
        folder.exists()
        and not (folder / "config.cfg").is_file()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise BpmError(f"{folder} exists and is no saved pipeline. Name a new folder.")


def save_pipeline(nlp: Language, folder: Path) -> None:
    """Write the pipeline in full before it takes the place of any earlier one's files."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent) as scratch:
        nlp.to_disk(scratch)
        for file in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            target = folder / file.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
