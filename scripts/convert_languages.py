"""Parse the corpora that xx_context is trained and measured on, and save them as .spacy files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import spacy

from spacy_bpm.formats import Document, read_documents

from . import corpora
from .convert import save
from .running import run

BASES = {
    "en": "en_core_web_sm",
    "nb": "nb_core_news_md",
    "fr": "fr_core_news_md",
    "es": "es_core_news_md",
    "de": "de_core_news_sm",
}
# These languages are only ever measured on.
UNSEEN = {"fr": "democrat", "es": "ancora", "de": "gerdracor"}
_TRAINING_WORDS = 110_000  # of each language; the encoder's time sets the limit
_NORWEGIAN_DEV_WORDS = 25_000


def convert_languages(output: Path, data: Path) -> None:
    """Write train/ and dev/ for English and Norwegian, and unseen/ for the other languages."""
    norwegian = _shuffled(list(_narc(data)))
    held_out = _first_words(norwegian, _NORWEGIAN_DEV_WORDS)
    english = _shuffled(corpora.gum(data, "train", open_only=True, entities=True))
    parts = {
        "en": {
            "train": _first_words(english, _TRAINING_WORDS),
            "dev": corpora.gum(data, "dev", open_only=True, entities=True),
        },
        "nb": {"train": _first_words(norwegian[len(held_out) :], _TRAINING_WORDS), "dev": held_out},
    }
    for lang, folder in UNSEEN.items():
        files = sorted(corpora.asset(data, folder).rglob("*.conll*"))
        parts[lang] = {"unseen": list(read_documents(files))}
    for lang, splits in parts.items():
        nlp = spacy.load(BASES[lang])
        for split, documents in splits.items():
            save(nlp, documents, output / split / f"{lang}.spacy")


def _narc(data: Path) -> Iterator[Document]:
    """NARC has a sentence a line. As running text it is more like what users give."""
    files = sorted(corpora.asset(data, "narc/annotation_bokmaal").glob("*.ann"))
    for document in read_documents(files):
        yield replace(document, text=document.text.replace("\n", " "))


def _shuffled(documents: Sequence[Document]) -> list[Document]:
    return sorted(documents, key=lambda document: crc32(document.id.encode()))


def _first_words(documents: Sequence[Document], n_words: int) -> list[Document]:
    chosen = []
    for document in documents:
        if n_words <= 0:
            break
        chosen.append(document)
        n_words -= len(document.text.split())
    return chosen


if __name__ == "__main__":
    run(convert_languages)
