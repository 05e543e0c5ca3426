"""Plot precision and recall against the margin."""

from pathlib import Path

import numpy as np
import spacy
from matplotlib.figure import Figure

from spacy_bpm.metrics import score_coref
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.util.atomic import atomic_path

from .running import run
from .scoring import make_pipe, predict

_LINES = {
    "coref_muc_p": "Link precision (MUC)",
    "coref_muc_r": "Link recall (MUC)",
    "coref_conll_f": "CoNLL F1",
}


def plot_margin(corpus: Path, output: Path) -> None:
    """Score the shipped weights on CORPUS at each margin, and save the plot as the PNG OUTPUT."""
    docs = read_docs(corpus, spacy.blank("en").vocab)
    margins = np.arange(-0.5, 2.01, 0.5).tolist()
    scores = [score_coref(predict(make_pipe(margin=margin), docs)) for margin in margins]
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="margin", ylabel="% on OntoGUM dev", ylim=(0, 100))
    for (key, label), marker in zip(_LINES.items(), "os^", strict=True):
        axes.plot(margins, [100 * score[key] for score in scores], marker=marker, label=label)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    with atomic_path(output) as scratch:
        figure.savefig(scratch, format="png", dpi=110)


if __name__ == "__main__":
    run(plot_margin)
