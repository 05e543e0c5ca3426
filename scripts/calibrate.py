"""Fit English weights' confidences and thresholds across genres."""

from pathlib import Path

from spacy_bpm.training import calibration
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.weights import find_weights

from .running import run
from .scoring import make_pipe


def calibrate(
    trained: Path,
    corpus: Path,
    precision: float = 0.87,
    of_descriptions: float = 0.82,
    every: int = 1,
) -> None:
    """TRAINED is a pipeline's folder or a weights file, and is changed in place.

    CORPUS is the converted folder. With --every 3, only every third passage of prose is read.
    Other genres are harder than these, so 85% right names there take a higher --precision here:
    0.87 without an encoder, and 0.9 with one.
    """
    pipe = make_pipe(weights=str(trained))
    pipe.weights.forget_calibration()
    ontogum, gum, prose = (
        read_docs(corpus / f"{name}.spacy", pipe.vocab)
        for name in ("calibration", "calibration_gum", "encoder/held_out")
    )
    n_links, error = calibration.calibrate(pipe, ontogum)
    found = calibration.calibrate_replacements(
        pipe, gum + prose[::every], precision, of_descriptions
    )
    pipe.weights.save(find_weights(trained))
    print(calibration.summary(n_links, error, found))


if __name__ == "__main__":
    run(calibrate)
