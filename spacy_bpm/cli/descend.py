"""`spacy-bpm descend`."""

from pathlib import Path
from typing import Annotated

import typer

from ..util.atomic import check_writable


def descend(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A config as for `spacy train`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the pipeline.")],
    steps: Annotated[int, typer.Option(min=1, help="The most steps to take.")] = 200,
) -> None:
    """Train by full-batch gradient descent with a line search, as the papers do.

    Takes the same overrides as `spacy train`, such as --paths.train.
    """
    from spacy.cli._util import parse_config_overrides

    from ..training.full_batch import check_replaceable, save_pipeline, train_full_batch

    check_replaceable(output)
    check_writable(output, folder=True)
    nlp, values = train_full_batch(config, parse_config_overrides(context.args), steps)
    save_pipeline(nlp, output)
    print(f"The objective fell from {values[0]:,.1f} to {values[-1]:,.1f}. Saved to {output}.")
