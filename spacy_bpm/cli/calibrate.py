"""`spacy-bpm calibrate`."""

from pathlib import Path
from typing import Annotated

import typer


def calibrate(
    pipeline: Annotated[
        Path, typer.Argument(help="A trained pipeline's folder. Changed in place.")
    ],
    corpus: Annotated[Path, typer.Argument(help="Held-out .spacy data: a file or a folder.")],
) -> None:
    """Give a trained pipeline's links confidences."""
    from ..training.corpus import read_docs
    from ..tuning.calibration import calibrate as fit
    from ..tuning.full_batch import coreference_pipe, load_trained

    nlp = load_trained(pipeline)
    pipe = coreference_pipe(nlp)
    n_links, error = fit(pipe, read_docs(corpus, nlp.vocab))
    pipe.to_disk(pipeline / pipe.name)
    print(f"Calibrated on {n_links:,} links, on which the expected error is {error:.3f}.")
