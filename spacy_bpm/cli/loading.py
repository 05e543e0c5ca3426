"""Load the pipeline that a command runs."""

import json
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..documents.long_text import FACTORY
from ..errors import BpmError
from ..hints.reading import read_hints
from ..util.text import decode_text

HINTS_EXAMPLE = '{"pronouns": {"she": ["Thandiwe"]}, "aliases": [["Acme Ltd", "the Supplier"]]}'


def read_hints_file(path: Path) -> dict[str, Any]:
    """Return the config keys that a JSON file of hints sets."""
    text = decode_text(path.read_bytes(), str(path))
    try:
        hints = json.loads(text)
    except json.JSONDecodeError as error:
        raise BpmError(
            f"{path}, line {error.lineno}: Not JSON ({error.msg}). Hints look like {HINTS_EXAMPLE}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise BpmError(f"{path}: {error}") from None
    read_hints(hints, str(path))
    return {key: value for key, value in hints.items() if value}


def load_pipeline(model: str, config: dict[str, Any], *, must_parse: bool = True) -> Language:
    """Load `model`, and add a `bpm_coref` unless it has one. `config` overrides the pipe's."""
    try:
        nlp = spacy.load(model)
    except (OSError, ValueError) as error:
        if Path(model).exists() or spacy.util.is_package(model):
            raise BpmError(f"Cannot load the pipeline {model}: {error}") from None
        raise BpmError(
            f"No pipeline is called {model}. Install it (`python -m spacy download "
            f"{model if model.isidentifier() else 'en_core_web_sm'}`), or give the folder "
            "of a saved one."
        ) from None
    own = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == FACTORY]
    if must_parse and own and own == nlp.pipe_names:
        raise BpmError(
            f"{model} has a {FACTORY} and no parser, as `spacy train` leaves it. Use "
            f"en_core_web_sm as the pipeline, with --weights {model}."
        )
    if not own:
        nlp.add_pipe(FACTORY, config=config)
    elif "weights" in config:
        raise BpmError(
            f"{model} has a {FACTORY} with weights of its own. Leave out --weights, or use "
            "a pipeline without that component."
        )
    elif config:
        nlp = spacy.load(model, config={"components": {own[0]: config}})
    # Weights load and a missing parser shows on the first text, which must not take the blame.
    nlp("She said that she would." if must_parse else "")
    return nlp
