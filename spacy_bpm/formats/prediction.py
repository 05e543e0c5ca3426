"""Run a pipeline on the documents of a corpus without showing it their chains."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..documents.layout import Layout
from ..documents.long_text import Processed, coref_position, link
from ..documents.sources import Source
from ..errors import BpmError
from ..spans.keys import PARTIAL_KEY, SPEAKERS_KEY
from ..spans.members import members_key
from ..spans.store import chain_keys, last_run
from .document import HINTS_KEY, Document, Offsets, Pair, move_mentions, trimmed, without_labels
from .parsing import parse_as_read, stored_as_read
from .reading import labelled_records, with_words
from .records import ReadingOptions
from .report import Report
from .rereading import fields_with_note
from .spacy_docs import add_turns, from_doc
from .trees import Tree, has_tree, syntax_of


def predict_documents(
    documents: Iterable[Document], nlp: Language, *, speakers: bool = True
) -> Iterator[Pair]:
    """Yield each gold document with what `nlp`, which has a `bpm_coref`, makes of its tokens."""
    for document, doc, layout in parse_as_read(map(with_words, documents), nlp):
        yield document, predicted_document(_link(nlp, doc, layout, document, speakers), document)


def predict_parsed(
    parsed: Iterable[tuple[Document, Doc]], nlp: Language, *, speakers: bool
) -> Iterator[Pair]:
    """Run only the coreference pipe, on Docs that are parsed already."""
    for document, stored in parsed:
        doc, layout = stored_as_read(document, stored, nlp)
        yield document, predicted_document(_link(nlp, doc, layout, document, speakers), document)


def annotate_document(nlp: Language, document: Document) -> Processed:
    """Return what the whole of `nlp` makes of a document's tokens and speakers."""
    [(_, parsed, layout)] = parse_as_read([document], nlp)
    doc = _link(nlp, parsed, layout, document, speakers=True)
    for _, pipe in nlp.pipeline[coref_position(nlp) + 1 :]:
        doc = pipe(doc)
    return Processed(doc, parsed, layout)


def _link(
    nlp: Language, doc: Doc, layout: Layout | None, document: Document, speakers: bool
) -> Doc:
    if (hints := document.fields.get(HINTS_KEY)) is not None:
        doc._.bpm_hints = hints
    if layout:
        layout.turns = layout.turns if speakers else []
        return link(nlp, [doc], [layout])[0]
    name, pipe = nlp.pipeline[coref_position(nlp)]
    speakers_key = nlp.get_pipe_config(name).get("speakers_key", SPEAKERS_KEY)
    if speakers and speakers_key:
        add_turns(doc, document.turns, speakers_key)
    return pipe(doc)


def predicted_document(doc: Doc, source: Document) -> Document:
    """Return `source` with the chains that were predicted on `doc` in place of its own."""
    found = from_doc(doc)
    document = replace(
        without_labels(source),
        fields=fields_with_note(source),
        source=None,
        chains=found.chains,
        plurals=found.plurals,
        antecedents=found.antecedents,
        tokens=found.tokens if source.tokens is None else source.tokens,
        sentence_starts=source.sentence_starts or found.sentence_starts,
    )
    if source.original_in("conllu"):
        _keep_within_sentences(document, Tree(syntax_of(found)))
    # The Doc has no words of its own for a contraction, which the file's lines need.
    if not has_tree(source) and len(source.syntax) <= len(found.syntax):
        document.syntax = found.syntax
    return document


def _keep_within_sentences(document: Document, parse: Tree) -> None:
    """Cut each mention down to the sentence of its head, since CorefUD lets none cross an end."""
    edges = [0, *document.sentence_starts[1:], len(document.text)]

    def cut(bounds: Offsets) -> Offsets:
        start, end = bounds
        if edges[bisect_right(edges, start)] >= end:
            return bounds
        after = bisect_right(edges, parse.words[parse.head(parse.span(start, end))].start)
        return trimmed(document.text, max(start, edges[after - 1]), min(end, edges[after]))

    move_mentions(document, cut)


def stored_parses(
    sources: list[Source], nlp: Language, report: Report, *, skip_bad: bool = False
) -> Iterator[tuple[Document, Doc]]:
    """Yield the documents of .spacy files, each with its Doc stripped of chains and speakers."""
    options = ReadingOptions(labelled=True, vocab=nlp.vocab)
    for document, record in labelled_records(sources, options, report, skip_bad):
        doc = record.parsed
        if doc is None or (len(doc) and not doc.has_annotation("DEP")):
            raise BpmError(
                f"{record.place} holds no parse to reuse. Convert it to .spacy, or drop "
                "--reuse-parse."
            )
        run = last_run(doc)
        labels = [*(key for _, key in chain_keys(doc, run.prefix)), members_key(run.prefix)]
        for key in (*labels, run.speakers_key, SPEAKERS_KEY, PARTIAL_KEY):
            doc.spans.pop(key or "", None)
        yield with_words(document), doc
