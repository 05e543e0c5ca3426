"""Measure what 20 Norwegian documents bring to weights that saw only English."""

from pathlib import Path

import spacy
from spacy.tokens import DocBin

from spacy_bpm.training.corpus import read_docs

from .benchmark.languages import any_language_pipe, conll_by_head, pronoun_accuracy
from .probes import fit_probes
from .running import run
from .scoring import predict, print_table
from .training_runs import train_config

_N_DOCUMENTS = 20


def measure(corpus: Path, runs: Path = Path("training/new_language")) -> None:
    """CORPUS is the output of scripts.convert_languages. The weights are written to --runs."""
    english, dev = corpus / "train" / "en.spacy", corpus / "dev" / "nb.spacy"
    few, probes = runs / "few.spacy", runs / "probes.npz"
    runs.mkdir(parents=True, exist_ok=True)
    vocab = spacy.blank("nb").vocab
    docs = read_docs(corpus / "train" / "nb.spacy", vocab)[:_N_DOCUMENTS]
    DocBin(docs=docs, store_user_data=True).to_disk(few)
    fit_probes([english], probes)

    def trained(name: str, train: Path, start: dict[str, str]) -> str:
        # Training scores its dev set, which costs time and changes no weight, so it is small.
        paths = {"paths.train": str(train), "paths.dev": str(few)}
        return train_config("xx_context", paths | start, runs / name)

    from_zero = {"paths.tables": str(probes)}
    only_english = trained("english", english, from_zero)
    weights = {
        "English alone": only_english,
        "The Norwegian documents alone": trained("zero", few, from_zero),
        "English, then those documents": trained("tuned", few, {"paths.weights": only_english}),
    }
    references, rows = read_docs(dev, vocab), []
    for title, name in weights.items():
        examples = predict(any_language_pipe("nb", name), references)
        pronouns, _ = pronoun_accuracy(examples, "nb")
        rows.append([title, f"{pronouns:.1f}", f"{conll_by_head(examples):.1f}"])
    title = f"Norwegian dev, given {len(docs)} documents of {sum(map(len, docs)):,} tokens"
    print_table(title, ["Trained on", "Pronouns linked rightly", "CoNLL F1"], rows)


if __name__ == "__main__":
    run(measure)
