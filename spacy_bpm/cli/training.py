"""`spacy-bpm calibrate` and `spacy-bpm descend`."""

from pathlib import Path
from typing import Annotated, cast

import typer
from spacy.pipeline import TrainablePipe

from ..util.atomic import check_writable


def calibrate(
    pipeline: Annotated[
        Path, typer.Argument(help="A trained pipeline's folder. Changed in place.")
    ],
    corpus: Annotated[Path, typer.Argument(help="Held-out .spacy data: a file or a folder.")],
    precision: Annotated[
        float,
        typer.Option(min=0, max=1, help="The share of replacements that are to be right."),
    ] = 0.8,
    replacements: Annotated[
        Path | None,
        typer.Option(help="Other held-out data to judge replacements by, in place of CORPUS."),
    ] = None,
) -> None:
    """Fit a trained pipeline's confidences, and the threshold of its resolved text."""
    from ..training import calibration
    from ..training.corpus import read_docs
    from ..training.full_batch import coreference_pipe, load_trained

    nlp = load_trained(pipeline)
    pipe = coreference_pipe(nlp)
    check_writable(pipeline / pipe.name, folder=True)
    docs = read_docs(corpus, nlp.vocab)
    others = read_docs(replacements, nlp.vocab) if replacements else docs
    n_links, error = calibration.calibrate(pipe, docs)
    threshold = calibration.calibrate_replacements(pipe, others, precision)
    cast(TrainablePipe, pipe).to_disk(pipeline / pipe.name)
    print(calibration.summary(n_links, error, threshold))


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
