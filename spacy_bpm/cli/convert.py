"""`spacy-bpm convert`: labelled data from one format to another."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import BpmError
from ..spans.keys import DEFAULT_PREFIX
from .corpus_options import (
    PartialOption,
    SkipBadOption,
    TokenEndsOption,
    print_report,
    refuse_input_as_output,
    with_progress,
)

if TYPE_CHECKING:
    from ..formats import Document, Report


class CorpusFormat(str, Enum):
    spacy = "spacy"
    conll = "conll"
    conllu = "conllu"
    jsonl = "jsonl"
    jsonl_tokens = "jsonl-tokens"
    brat = "brat"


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
        bool, typer.Option("--parse", help="Give CoNLL-U the pipeline's tree where there is none.")
    ] = False,
) -> None:
    """Convert labelled data between CoNLL-2012, CoNLL-U, JSON Lines, brat and .spacy.

    The format of each input is detected. All documents go to one file or folder.
    """
    from ..formats import Report, fill_words, read_documents, write_documents
    from ..formats.parsing import with_trees
    from ..formats.reading import corpus_files
    from ..formats.writing import check_output, to_texts
    from ..util.text import counted, some_of

    format = output_format.value if output_format else None
    output = None if output == Path("-") else output
    if output is None and format in (None, "spacy", "brat"):
        raise BpmError(
            "Name the output, as in `-o train.spacy`, or print a text format with --format."
        )
    report = Report()
    files = corpus_files(inputs, report)
    word_files = corpus_files(words_from or [], Report())
    refuse_input_as_output(output, files + word_files)
    if output:
        format = check_output(output, format)
    if parse and format != "conllu":
        raise BpmError("--parse adds trees to CoNLL-U. Leave it out, or write a .conllu file.")
    ends = token_ends.value if token_ends else None
    documents = read_documents(
        files, skip_bad=skip_bad, partial=partial, token_ends=ends, report=report
    )
    if word_files:
        documents = fill_words(documents, read_documents(word_files, report=Report()))
    if parse:
        documents = with_trees(documents, model)
    counts: Counter[str] = Counter()
    checked = with_progress(_checked(documents, counts, report))
    try:
        if output:
            write_documents(checked, output, format=format, base=model, report=report)
        elif format:
            sys.stdout.buffer.writelines(
                t.encode() for t in to_texts(checked, format, model, report)
            )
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
    documents: Iterable["Document"], counts: Counter[str], report: "Report"
) -> Iterator["Document"]:
    """Count the documents as they pass, and note what would spoil training on them."""
    from ..util.text import counted, some_of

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
