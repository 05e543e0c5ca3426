"""Open and save trained pipelines, with nothing in them of the corpus."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import cast

import spacy
from spacy.language import Language
from spacy.vocab import create_vocab

from ..errors import BpmError
from ..util.atomic import check_writable
from .minibatch import LearningPipe

_LICENCES = "LICEN[CS]E*"
# These describe the base alone. Its licence, sources and requirements hold for the whole, and stay.
_OF_THE_BASE = ("author", "email", "url", "performance")
# The base's own name would make the package take the base's place.
_IDENTITY = {"name": "coref", "version": "1.0.0"}


def load_trained(folder: Path) -> Language:
    """Open the folder of a saved pipeline."""
    if not (folder / "config.cfg").is_file():
        raise BpmError(f"{folder} is no saved pipeline. Name a folder like training/model-last.")
    return spacy.load(folder)


def coreference_pipe(nlp: Language) -> LearningPipe:
    """Return the pipeline's first `bpm_coref`, whatever its name."""
    for name, pipe in nlp.pipeline:
        if nlp.get_pipe_meta(name).factory == "bpm_coref":
            return cast(LearningPipe, pipe)
    raise BpmError(f"The pipeline has no bpm_coref among {nlp.pipe_names}. Add it to its config.")


def without_corpus(nlp: Language) -> Language:
    """Return a view of the pipeline to save, without the words that it read."""
    clean = copy(nlp)
    clean.vocab = create_vocab(nlp.lang, nlp.Defaults)
    clean.vocab.from_bytes(nlp.vocab.to_bytes(exclude=["strings"]), exclude=["strings"])
    labels = [label for labels in nlp.pipe_labels.values() for label in labels]
    known = nlp.vocab.strings
    for string in [*labels, *(known[key] for key in nlp.vocab.vectors.key2row if key in known)]:
        clean.vocab.strings.add(string)
    return clean


def save_with_base(nlp: Language, folder: Path) -> None:
    """Save a base pipeline with its bpm_coref for `spacy package`, before it reads any corpus."""
    base = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}"
    saved = copy(nlp)
    saved.meta = {key: value for key, value in nlp.meta.items() if key not in _OF_THE_BASE}
    saved.meta |= _IDENTITY | {"description": f"Coreference resolution on top of {base}."}
    saved.to_disk(folder)
    for licence in nlp.path.glob(_LICENCES) if nlp.path else ():
        shutil.copyfile(licence, folder / licence.name)


@contextmanager
def pipeline_folder(folder: Path, overwrite: bool, config: Path | None = None) -> Iterator[Path]:
    """Yield a scratch folder, whose contents become those of `folder` if the block finishes.

    Only with `overwrite` do they replace an earlier pipeline, and never the `config` being trained.
    """
    check_writable(folder, folder=True)
    if config and folder.resolve() in config.resolve().parents:
        raise BpmError(f"{folder} holds the config that is trained. Name another folder.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    earlier = _replaceable(folder, overwrite)
    try:
        with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as scratch:
            new = Path(scratch, "new")
            yield new
            for entry in earlier:
                entry.rename(Path(scratch, f"old {entry.name}"))
            for entry in list(new.iterdir()):
                entry.rename(folder / entry.name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _replaceable(folder: Path, overwrite: bool) -> list[Path]:
    """Return what the folder holds, or raise a BpmError if any of that must not be replaced."""
    entries = sorted(folder.iterdir())
    if not entries:
        return []
    if not (folder / "config.cfg").is_file() or not (folder / "meta.json").is_file():
        raise BpmError(f"{folder} is not empty, and is no saved pipeline. Name a new folder.")
    if not overwrite:
        raise BpmError(f"{folder} holds a pipeline. Name a new folder, or add --overwrite.")
    pipes = spacy.util.load_meta(folder / "meta.json").get("components", [])
    own = {"config.cfg", "meta.json", "tokenizer", "vocab", *pipes, *(f"{p}.json" for p in pipes)}
    for entry in entries:
        if entry.name not in own and not entry.match(_LICENCES):
            raise BpmError(f"{entry} is no part of a pipeline. Move it, or name a new folder.")
    return entries
