"""Plot the precision of replacements against their recall, as the threshold moves."""

from pathlib import Path

import numpy as np
import spacy
from matplotlib.figure import Figure

from spacy_bpm.training.corpus import read_docs
from spacy_bpm.util.atomic import atomic_path
from spacy_bpm.weights import DEFAULT_WEIGHTS

from .benchmark.replacements import measure_replacements, with_gum_chains
from .running import run
from .scoring import make_pipe

_LABELLED = (0, 0.6, 0.7, 0.8, 0.9)


def plot_threshold(data: Path, corpus: Path, output: Path) -> None:
    """Measure the shipped weights on CORPUS/test.spacy, and save the plot as the PNG OUTPUT."""
    docs = with_gum_chains(read_docs(corpus / "test.spacy", spacy.blank("en").vocab), data, "test")
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="Recall, % on GUM test", ylabel="Precision, %", ylim=(50, 102))
    for name in (DEFAULT_WEIGHTS, "en_max_margin"):
        pipe = make_pipe(weights=name)
        measured = measure_replacements(pipe, docs)
        precision, recall = np.transpose(
            [measured.precision_and_recall(threshold) for threshold in np.arange(0, 0.93, 0.02)]
        )
        (line,) = axes.plot(recall, precision, label=name)
        for threshold in _LABELLED:
            y, x = measured.precision_and_recall(threshold)
            axes.plot(x, y, ".", color=line.get_color())
            axes.annotate(f"{threshold:g}", (x, y), (4, 4), textcoords="offset points", size=8)
        y, x = measured.precision_and_recall(pipe.weights.threshold or 0)
        axes.plot(x, y, "*", color=line.get_color(), markersize=12)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left", title="Numbers: min_confidence. Star: the default.")
    with atomic_path(output) as scratch:
        figure.savefig(scratch, format="png", dpi=110)


if __name__ == "__main__":
    run(plot_threshold)
