"""Parse the corpora once, and save them as .spacy files."""

from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_bpm.formats import Document, to_docs
from spacy_bpm.util.atomic import atomic_path

from . import corpora
from .benchmark.replacements import with_gum_chains
from .running import run


def convert(output: Path, data: Path | None = None, base: str = "en_core_web_sm") -> None:
    """Write the .spacy files into OUTPUT. Without --data, convert the sample alone."""
    nlp = spacy.load(base)
    sample = list(corpora.marked_texts(corpora.SAMPLE / "train.txt"))
    if data is None:
        save(nlp, sample, output / "train.spacy")
        save(nlp, corpora.marked_texts(corpora.SAMPLE / "dev.txt"), output / "dev.spacy")
        return
    save(nlp, corpora.gum(data, "train", open_only=True), output / "train" / "ontogum.spacy")
    save(nlp, corpora.gap(data, "development"), output / "train" / "gap.spacy")
    save(nlp, corpora.litbank(data, "train"), output / "train" / "litbank.spacy")
    save(nlp, sample, output / "train" / "sample.spacy")
    held_out = list(to_docs(corpora.gum(data, "dev", open_only=True), nlp))
    save_docs(held_out, output / "calibration.spacy")
    save_docs(with_gum_chains(held_out, data, "dev"), output / "calibration_gum.spacy")
    for split in ("dev", "test"):
        save(nlp, corpora.gum(data, split), output / f"{split}.spacy")


def save(nlp: Language, documents: Iterable[Document], path: Path) -> None:
    """Parse the documents, and write them with their chains."""
    save_docs(to_docs(documents, nlp), path)


def save_docs(parsed: Iterable[Doc], path: Path) -> None:
    """Write parsed Docs as one .spacy file."""
    docs = DocBin(store_user_data=True, docs=parsed)
    with atomic_path(path) as scratch:
        docs.to_disk(scratch)
    print(f"{path}: {len(docs)} documents")


if __name__ == "__main__":
    run(convert)
