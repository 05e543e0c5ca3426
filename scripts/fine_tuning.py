"""Measure what 20 labelled documents bring on LitBank."""

from pathlib import Path

import spacy

from spacy_bpm.training.corpus import read_docs

from . import corpora
from .convert import save
from .running import run
from .scoring import conll_f1, make_pipe, print_table
from .training_runs import train_config

# Today's shipped weights have learned from LitBank. Those of 0.1.0 have seen no fiction.
_START = str(Path(__file__).parent.parent / "tests/released/0.1.0/pipeline")


def measure(data: Path, corpus: Path, runs: Path = Path("training/litbank")) -> None:
    """Train on 20 LitBank documents from DATA, from zero and by fine-tuning, and print scores.

    The parsed documents are saved in CORPUS, which must hold OntoGUM's dev.spacy.
    """
    nlp = spacy.load("en_core_web_sm")
    train, rest, dev = (corpus / "litbank" / f"{name}.spacy" for name in ("train", "rest", "dev"))
    documents = corpora.litbank(data, "train")
    save(nlp, documents[:20], train)
    save(nlp, documents[20:], rest)  # Dev's ten documents alone are a noisy measure.
    save(nlp, corpora.litbank(data, "dev"), dev)
    paths = {"paths.train": str(train), "paths.dev": str(dev)}
    start = {"paths.weights": _START}
    weights = {
        "Before": _START,
        "From zero": train_config("max_margin", paths | {"paths.tables": _START}, runs / "zero"),
        "Fine-tuned": train_config("max_margin", paths | start, runs / "tuned"),
    }
    paths_by_title = {
        "LitBank dev": dev,
        "Other LitBank": rest,
        "OntoGUM dev": corpus / "dev.spacy",
    }
    corpus_docs = [read_docs(path, nlp.vocab) for path in paths_by_title.values()]
    rows = [
        [name, *(f"{conll_f1(make_pipe(weights=w), docs):.1f}" for docs in corpus_docs)]
        for name, w in weights.items()
    ]
    print_table("CoNLL F1", ["Weights", *paths_by_title], rows)


if __name__ == "__main__":
    run(measure)
