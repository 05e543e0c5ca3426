"""`spacy-bpm convert`: labelled data from one format to another."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from ..documents.format_table import LABELLED_OUTPUTS
from ..documents.sources import find_sources, refuse_overwriting
from ..errors import BpmError
from ..formats import Document, Report, fill_words
from ..formats.parsing import Writing, with_trees
from ..formats.reading import read_labelled
from ..formats.writing import labelled_format, write_labelled
from ..spans.keys import DEFAULT_PREFIX
from ..util.text import counted, some_of
from .common import (
    PartialOption,
    SkipBadOption,
    TokenEndsOption,
    choices,
    print_report,
    with_progress,
)

CorpusFormat: TypeAlias = choices(LABELLED_OUTPUTS)  # type: ignore[valid-type]


def convert(
    inputs: Annotated[list[Path], typer.Argument(help="Files or folders.", show_default=False)],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file, or for brat the folder, to write."),
    ] = None,
    output_format: Annotated[
        CorpusFormat | None,
        typer.Option("--format", "-f", help="By default, from the output's suffix."),
    ] = None,
    model: Annotated[
        str,
        typer.Option("--model", "-m", help="The pipeline that parses, and tokenizes raw text."),
    ] = "en_core_web_sm",
    partial: PartialOption = False,
    skip_bad: SkipBadOption = False,
    token_ends: TokenEndsOption = None,
    words_from: Annotated[
        Path | None, typer.Option(help="A corpus with the words of inputs that have only offsets.")
    ] = None,
    parse: Annotated[
        bool, typer.Option("--parse", help="Add trees to CoNLL-U, or replace the parse of .spacy.")
    ] = False,
) -> None:
    """Convert labelled data between CoNLL-2012, CoNLL-U, JSON Lines, brat and .spacy.

    The format of each input is detected. All documents go to one file or folder.
    """

    format = output_format.value if output_format else None
    output = None if output == Path("-") else output
    if output is None and format in (None, "spacy", "brat"):
        raise BpmError(
            "Name the output, as in `-o train.spacy`, or print a text format with --format."
        )
    report = Report()
    sources = find_sources(inputs, report.notes, labelled=True)
    word_sources = find_sources(words_from or [], [], labelled=True)
    refuse_overwriting([output], sources + word_sources)
    if output:
        format = labelled_format(output, format)
    if parse and format not in ("conllu", "spacy"):
        raise BpmError("--parse adds trees. Leave it out, or write a .conllu or a .spacy file.")
    ends = token_ends.value if token_ends else None
    documents = read_labelled(sources, report, skip_bad=skip_bad, partial=partial, token_ends=ends)
    if word_sources:
        documents = fill_words(documents, read_labelled(word_sources, Report()))
    if parse and format == "conllu":
        documents = with_trees(documents, model)
    counts: Counter[str] = Counter()
    checked = with_progress(_checked(documents, counts, report))
    try:
        write_labelled(checked, str(format), output, Writing(model, report, reparse=parse))
        if report.treeless:
            report.notes.append(
                f"No dependency tree in {counted(len(report.treeless), 'document')}: "
                f"{some_of(report.treeless)}. Each word hangs from the first of its sentence, and "
                "a mention's head is its first word. --parse adds a real tree."
            )
    finally:
        print_report(report)
    summary = ", ".join(counted(counts[noun], noun) for noun in ("document", "chain", "mention"))
    print(f"Converted {summary}" + (f" to {output}." if output else "."), file=sys.stderr)


def _checked(
    documents: Iterable[Document], counts: Counter[str], report: Report
) -> Iterator[Document]:
    """Count the documents as they pass, and note what would spoil training on them."""

    names: Counter[str] = Counter()
    wordless = []
    for document in documents:
        chains = document.chains
        counts.update(document=1, chain=len(chains), mention=sum(map(len, chains)))
        names[document.name] += 1
        if not document.has_words:
            wordless.append(document.name)
        yield document
    if not names and not report.masked:
        raise BpmError("The input holds no document that can be read, so nothing was written.")
    if wordless:
        report.notes.append(
            f"No words in {counted(len(wordless), 'document')}: {some_of(wordless)}. Each token is "
            "written as [WORD], which is enough for scoring. --words-from adds the real ones."
        )
    if repeated := [name for name, count in names.items() if count > 1]:
        report.notes.append(f"Several documents share an id: {some_of(repeated)}.")
    if names and not counts["chain"]:
        report.notes.append(
            "The input has no chains. They belong in CoNLL's last column, CoNLL-U's Entity=, "
            f'JSON\'s "chains" or "clusters", brat\'s .ann files, or the span groups '
            f"{DEFAULT_PREFIX}_1, _2 and so on."
        )
