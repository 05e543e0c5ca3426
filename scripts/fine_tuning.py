"""What 20 labelled documents bring on LitBank, of which the shipped weights have seen nothing."""

from pathlib import Path

import spacy

from spacy_bpm.training.corpus import read_docs
from spacy_bpm.weights import DEFAULT_WEIGHTS

from . import corpora
from .convert import save
from .running import run
from .scoring import SCORE_COLUMNS, make_pipe, predict, print_table, score_row
from .training_runs import train_config


def measure(data: Path, corpus: Path, runs: Path = Path("training/litbank")) -> None:
    nlp = spacy.load("en_core_web_sm")
    train, dev = corpus / "litbank" / "train.spacy", corpus / "litbank" / "dev.spacy"
    save(nlp, corpora.litbank(data, "train")[:20], train)
    save(nlp, corpora.litbank(data, "dev"), dev)
    paths = {"paths.train": str(train), "paths.dev": str(dev)}
    start = {"paths.weights": DEFAULT_WEIGHTS}
    weights = {
        "Shipped": DEFAULT_WEIGHTS,
        "From zero": train_config("max_margin", paths, runs / "zero"),
        "Fine-tuned": train_config("max_margin", paths | start, runs / "tuned"),
    }
    docs = read_docs(dev, nlp.vocab)
    rows = [[name, *score_row(predict(make_pipe(weights=w), docs))] for name, w in weights.items()]
    print_table("LitBank dev", ["Weights", *SCORE_COLUMNS], rows)


if __name__ == "__main__":
    run(measure)
