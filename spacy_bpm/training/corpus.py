"""Read parsed, labelled Docs. spaCy's own reader would throw their parse away."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from ..errors import BpmError
from ..spans.keys import PARTIAL_KEY
from ..spans.store import chain_keys


class ParsedCorpus:
    """This reader gives the same Examples at every epoch, so their features are computed once."""

    def __init__(self, path: Path | None, prefix: str) -> None:
        self._path, self._prefix = path, prefix
        self._examples: list[Example] | None = None

    def __call__(self, nlp: Language) -> list[Example]:
        if self._path is None:
            raise BpmError("No corpus was given. Pass --paths.train and --paths.dev.")
        if self._examples is None:
            docs = read_docs(Path(self._path), nlp.vocab)
            self._examples = [Example(without_gold(doc, self._prefix), doc) for doc in docs]
        return list(self._examples)


def read_docs(path: Path, vocab: Vocab) -> list[Doc]:
    """Return the Docs of a .spacy file, or of all such files in a folder."""
    files = sorted(path.rglob("*.spacy")) if path.is_dir() else [path]
    if not path.exists() or not files:
        raise BpmError(f"There is no .spacy file at {path}. Make one with `spacy-bpm convert`.")
    docs: list[Doc] = []
    for file in files:
        try:
            docs += DocBin(store_user_data=True).from_disk(file).get_docs(vocab)
        except (ValueError, KeyError, TypeError) as error:
            raise BpmError(
                f"{file} is damaged or is no .spacy file. Make one with `spacy-bpm convert`."
            ) from error
    return docs


def without_gold(reference: Doc, prefix: str) -> Doc:
    """Return a copy of a labelled Doc that has its parse, but not its chains."""
    doc = reference.copy()
    for key in [key for _, key in chain_keys(doc, prefix)] + [PARTIAL_KEY]:
        doc.spans.pop(key, None)
    return doc
