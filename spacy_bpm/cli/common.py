"""What the commands share: options, loading a pipeline, and messages."""

import json
import sys
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import spacy
import typer
from spacy.language import Language
from tqdm import tqdm

from ..documents.long_text import FACTORY
from ..errors import BpmError
from ..formats import Report
from ..hints.reading import read_hints
from ..util.text import decode_text

HINTS_EXAMPLE = '{"pronouns": {"she": ["Thandiwe"]}, "aliases": [["Acme Ltd", "the Supplier"]]}'

Item = TypeVar("Item")


def choices(names: Iterable[str]) -> Any:
    """Return the type of an option that takes one of these names."""
    return Enum("Choice", {name: name for name in names}, type=str)


class TokenEnds(str, Enum):
    inclusive = "inclusive"
    exclusive = "exclusive"


SkipBadOption = Annotated[
    bool, typer.Option("--skip-bad", help="Report and skip bad documents instead of stopping.")
]
PartialOption = Annotated[
    bool,
    typer.Option("--partial", help="The data is partly labelled: unmarked phrases are unknown."),
]
TokenEndsOption = Annotated[
    TokenEnds | None,
    typer.Option(help="Whether JSON token offsets include their end. By default, detected."),
]


def with_progress(documents: Iterable[Item]) -> Iterable[Item]:
    return tqdm(documents, unit=" documents", leave=False, disable=None, delay=1)


def print_report(report: Report) -> None:
    for message in report.messages():
        print(message, file=sys.stderr)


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


def given(**options: Any) -> dict[str, Any]:
    """Return the options that the user set. The others keep their defaults."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
