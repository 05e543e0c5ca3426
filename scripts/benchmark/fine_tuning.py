"""What `spacy-bpm train` gains from a few labelled documents of another domain."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_bpm.cli.training import calibrate
from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.formats import to_docs
from spacy_bpm.metrics import score_coref
from spacy_bpm.training.adaptation import Adaptation, Scores, count_names
from spacy_bpm.training.calibration import judge_replacements
from spacy_bpm.training.corpus import read_docs

from .. import corpora
from ..scoring import conll_f1, make_pipe, predict, print_table
from ..tables import build_tables
from ..training_runs import train_config

_SIZES = (5, 20, 80)


def report_fine_tuning(
    base: Language, gum_dev: Sequence[Doc], data: Path, corpus: Path, wordnet: Path
) -> None:
    """Adapt weights that never saw LitBank to its first training documents, and print scores."""
    train = read_docs(corpus / "train" / "litbank.spacy", base.vocab)
    documents = corpora.litbank(data, "dev")
    dev = list(to_docs(documents, base))
    others = train[20:50]  # Ten dev documents are a noisy measure, and they guide training.

    def row(size: int, scores: Scores, pipe: CoreferenceResolver, corrected: str) -> list[object]:
        of_others = _cell(_scores(pipe, others)) if size <= 20 else ""
        return [size, _cell(scores), of_others, f"{conll_f1(pipe, gum_dev):.1f}", corrected]

    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        start = weights_without_litbank(data, wordnet, corpus, Path(folder))
        for size in _SIZES:
            pipe = make_pipe(weights=start)
            adaptation = Adaptation(pipe)
            for doc in train[:size]:
                adaptation.add_training(doc)
            for document, doc in zip(documents, dev, strict=True):
                adaptation.add_dev(document, doc)
            outcome = adaptation.train()
            rows = rows or [row(0, outcome.before, make_pipe(weights=start), "")]
            scores = outcome.after if outcome.kept else outcome.before
            rows.append(row(size, scores, pipe, f"{outcome.n_learned} of {outcome.n_corrections}"))
    header = ["Documents", "LitBank dev", "Other LitBank", "OntoGUM dev"]
    title = "CoNLL F1 (right / wrong names) after training on LitBank"
    print_table(title, [*header, "Links corrected"], rows)


def _scores(pipe: CoreferenceResolver, references: Sequence[Doc]) -> Scores:
    examples = predict(pipe, references)
    names = [n for eg in examples for n in judge_replacements(eg.x, eg.y, pipe.spans_prefix)]
    conll_f = score_coref(examples)["coref_conll_f"]
    return Scores(conll_f, *count_names(names, pipe.weights.threshold))


def _cell(scores: Scores) -> str:
    return f"{100 * scores.conll_f:.1f} ({scores.right_names:,} / {scores.wrong_names:,})"


def weights_without_litbank(data: Path, wordnet: Path, corpus: Path, folder: Path) -> str:
    """Follow en_max_margin's recipe on all its data but LitBank, and return the weights' path."""
    shutil.copytree(
        corpus / "train", folder / "train", ignore=shutil.ignore_patterns("litbank.spacy")
    )
    build_tables(data, wordnet, folder / "train" / "ontogum.spacy", folder / "tables.npz")
    paths = {
        "paths.train": folder / "train",
        "paths.dev": folder / "train" / "sample.spacy",  # It changes no weight, so it is small.
        "paths.weights": folder / "tables.npz",
    }
    weights = train_config("max_margin", {key: str(path) for key, path in paths.items()}, folder)
    calibrate(Path(weights), corpus / "calibration.spacy", 0.82, corpus / "calibration_gum.spacy")
    return weights
