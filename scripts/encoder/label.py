"""Let a teacher label texts, a file at a time, so that an interrupted run goes on where it was."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.util import minibatch

from ..convert import save_docs
from ..running import run
from .convert import labelled_names
from .prose import gathered, passages

_PASSAGES_A_FILE = 200


def label(
    teacher: str, texts: Path, output: Path, base: str = "en_core_web_sm", device: str = "cpu"
) -> None:
    """TEACHER names weights. TEXTS is the folder of the assets, or one of your own .txt files."""
    nlp = spacy.load(base)
    nlp.add_pipe("bpm_coref", config={"weights": teacher, "device": device})
    for number, batch in enumerate(minibatch(_unlabelled(texts), _PASSAGES_A_FILE)):
        if not (path := output / f"{number:04}.spacy").exists():
            save_docs(nlp.pipe(batch, batch_size=16), path)


def _unlabelled(texts: Path) -> Iterator[str]:
    if (texts / "prose").is_dir():
        # Some of these are held out, and the newspaper tells each of its stories twice.
        labelled = labelled_names("prose")
        for name, text in passages(texts):
            if name.replace("-ele/", "-adv/") not in labelled:
                yield text
    else:
        for path in sorted(texts.rglob("*.txt")):
            yield from gathered(path.read_text("utf-8-sig").split("\n\n"))


if __name__ == "__main__":
    run(label)
