"""Run a pipeline on gold documents without showing it their chains."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import BpmError
from ..formats import Document, Report, from_doc
from ..formats.parsing import parse_documents
from ..formats.reading import build, format_by_name, read_docbin
from ..formats.spacy_docs import add_turns
from ..spans.keys import PARTIAL_KEY, SPEAKERS_KEY
from ..spans.store import chain_keys, last_run
from ..text.long_text import coref_position
from .pairing import Pair


def predict_documents(
    documents: Iterable[Document], nlp: Language, *, speakers: bool = True
) -> Iterator[Pair]:
    """Each gold document with what `nlp`, which has a `bpm_coref`, makes of its tokens."""
    return predict_parsed(parse_documents(map(_with_words, documents), nlp), nlp, speakers=speakers)


def predict_parsed(
    parsed: Iterable[tuple[Document, Doc]], nlp: Language, *, speakers: bool
) -> Iterator[Pair]:
    """Run only the coreference pipe, on Docs that are parsed already."""
    name, pipe = nlp.pipeline[coref_position(nlp)]
    speakers_key = nlp.get_pipe_config(name).get("speakers_key", SPEAKERS_KEY)
    for document, doc in parsed:
        if speakers and speakers_key:
            add_turns(doc, document.turns, speakers_key)
        yield document, from_doc(pipe(doc), document.id)


def stored_parses(
    files: list[Path], nlp: Language, report: Report, *, skip_bad: bool = False
) -> Iterator[tuple[Document, Doc]]:
    """The documents of .spacy files, each with its Doc stripped of chains and speakers."""
    for path in files:
        if format_by_name(path) != "spacy":
            raise BpmError(
                f"{path} holds no parse to reuse. Convert it to .spacy, or drop --reuse-parse."
            )
        for doc, pending in read_docbin(path, path.read_bytes(), nlp.vocab):
            if document := build(pending, report, skip_bad=skip_bad):
                if len(doc) and not doc.has_annotation("DEP"):
                    raise BpmError(f"{path} holds no parse to reuse. Drop --reuse-parse.")
                run = last_run(doc)
                chains = [key for _, key in chain_keys(doc, run.prefix)]
                for key in (*chains, run.speakers_key, SPEAKERS_KEY, PARTIAL_KEY):
                    doc.spans.pop(key or "", None)
                yield _with_words(document), doc


def _with_words(document: Document) -> Document:
    if not document.has_words:
        raise BpmError(
            f"{document.name} has chains but no words for a pipeline to read. "
            "Add them with `spacy-bpm convert --words-from`."
        )
    return document
