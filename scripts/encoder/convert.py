"""Parse the texts that a language model has labelled, and save them as .spacy files."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import spacy

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Document, Mention

from .. import corpora
from ..convert import save
from ..markup import read_cases
from ..running import run
from .prose import passages

LABELS, WRITTEN = (corpora.SAMPLE.with_name(name) for name in ("model_labels", "written"))


def convert(output: Path, data: Path, base: str = "en_core_web_sm") -> None:
    """Write the files that OUTPUT lacks. DATA is the folder of the assets."""
    nlp, texts = spacy.load(base), dict(passages(data))
    gap = {f"gap/{document.id}": document for document in corpora.gap(data, "development")}
    gap_texts = {name: document.text for name, document in gap.items()}
    labelled = labelled_names("gap")
    files = {
        "prose": model_labelled("prose", texts, "train"),
        "held_out": model_labelled("prose", texts, "held-out"),
        "gap": model_labelled("gap", gap_texts, "train"),
        # Where the model's labels disagree with GAP's own, only those are learned from.
        "gap_rest": (document for name, document in gap.items() if name not in labelled),
        "written": (d for path in sorted(WRITTEN.iterdir()) for d in corpora.marked_texts(path)),
    }
    for name, documents in files.items():
        if not (output / f"{name}.spacy").exists():
            save(nlp, documents, output / f"{name}.spacy")


def labelled_names(labels: str) -> set[str]:
    """Return the names of the texts that a file of labels covers."""
    return {name for name, *_ in read_cases(LABELS / f"{labels}.tsv")}


def model_labelled(labels: str, texts: Mapping[str, str], use: str) -> Iterator[Document]:
    """Join a file of labels to the texts that they were made for, of those with this use."""
    for name, checksum, own_use, chains in read_cases(LABELS / f"{labels}.tsv"):
        if own_use == use:
            if f"{zlib.crc32(texts.get(name, '').encode()):08x}" != checksum:
                raise BpmError(
                    f"The text {name} is not the one that was labelled. Fetch the assets at the "
                    "commits that project.yml notes."
                )
            bounds = [[m.split("-") for m in chain.split()] for chain in chains.split(";") if chain]
            mentions = [[Mention(int(start), int(end)) for start, end in c] for c in bounds]
            yield Document(name, texts[name], mentions)


if __name__ == "__main__":
    run(convert)
