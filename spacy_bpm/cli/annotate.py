"""`spacy-bpm annotate`: find the chains of texts."""

import shutil
import sys
from contextlib import closing
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated, TypeAlias

import typer
from tqdm import tqdm

from ..documents.format_table import ANNOTATED_OUTPUTS, FORMATS, INPUT_FORMATS
from ..documents.sources import (
    Source,
    Target,
    find_sources,
    is_folder,
    plan_targets,
    refuse_overwriting,
)
from ..errors import BpmError
from ..formats import Report
from ..formats.annotation import Annotator, Result, annotate_targets
from ..formats.records import ReadingOptions
from ..formats.writing import (
    EntitiesAcrossWriter,
    annotated_format,
    check_output,
    output_suffix,
    writer_for,
)
from ..util.text import one_line
from .common import choices, given, load_pipeline, print_report, read_hints_file

SOME_RECORDS_SKIPPED = 3

OutputFormat: TypeAlias = choices(ANNOTATED_OUTPUTS)  # type: ignore[valid-type]
InputFormat: TypeAlias = choices(["auto", *INPUT_FORMATS])  # type: ignore[valid-type]


class Style(str, Enum):
    REPLACE = "replace"
    BRACKET = "bracket"


def annotate(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            help="Files or folders. Standard input by default, or as -.", show_default=False
        ),
    ] = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", help="A file, or a folder for one file an input."),
    ] = "-",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the files that the output folder holds.")
    ] = False,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", "-f", help="By default, from the output's suffix, else chains."),
    ] = None,
    input_format: Annotated[
        InputFormat, typer.Option(help="auto goes by the suffix, else by the first lines.")
    ] = InputFormat.auto,
    model: Annotated[
        str,
        typer.Option("--model", "-m", help="A pipeline's name or folder. Its bpm_coref is kept."),
    ] = "en_core_web_sm",
    weights: Annotated[
        str | None,
        typer.Option(help="en_mini, en_max_margin, en_context, xx_context, or a path."),
    ] = None,
    margin: Annotated[float | None, typer.Option(help="Higher gives fewer, surer links.")] = None,
    hints: Annotated[
        Path | None, typer.Option(help="A JSON file of pronouns, aliases and apart.")
    ] = None,
    with_resolved: Annotated[
        bool, typer.Option("--with-resolved", help='Add "resolved" and "edits" to JSON Lines.')
    ] = False,
    across: Annotated[
        bool, typer.Option("--across", help="Merge the entities of all the documents.")
    ] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="Replace only what is this sure. By default, the weights decide."
        ),
    ] = None,
    descriptions: Annotated[
        bool, typer.Option("--descriptions", help='Also resolve "the company" and short names.')
    ] = False,
    speakers: Annotated[
        bool, typer.Option("--speakers", help='Also resolve "I" and "you" in speaker turns.')
    ] = False,
    n_process: Annotated[int, typer.Option("--n-process", "-n", min=1, help="Processes.")] = 1,
    pronouns: Annotated[
        list[str] | None, typer.Option(help="Replace only these, as in he,she.", show_default=False)
    ] = None,
    style: Annotated[
        Style | None, typer.Option(help="bracket keeps the pronoun and adds the name.")
    ] = None,
    text_column: Annotated[
        str | None,
        typer.Option(
            help="The column of CSV or TSV that holds the documents.", show_default="text"
        ),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="A folder that holds the weights' encoder, for offline use.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="The torch device of the encoder, such as cuda.")
    ] = None,
) -> None:
    """Find the coreference chains of documents, tables, JSON Lines or corpora.

    A document may have up to 10,000,000 characters.

    Bad records are reported and skipped, and the exit status is then not 0.
    """
    passed_over: list[str] = []
    sources = find_sources(inputs or ["-"], passed_over, labelled=False)
    if output_format:
        name = output_format.value
    else:
        name = "chains" if is_folder(output) else annotated_format(Path(output), sources)
    resolve_options = given(
        min_confidence=min_confidence,
        descriptions=descriptions,
        speakers=speakers,
        pronouns=" ".join(pronouns).replace(",", " ").split() if pronouns else None,
        style=style and style.value,
    )
    if with_resolved and name != "jsonl":
        raise BpmError("--with-resolved adds a field to JSON Lines. Add --format jsonl.")
    if across and (name != "entities" or is_folder(output)):
        raise BpmError("--across makes one table. Give --format entities, and no folder as output.")
    resolves = with_resolved or name == "resolved"
    if resolve_options and not resolves:
        option = next(iter(resolve_options)).replace("_", "-")
        raise BpmError(
            f"--{option} changes the resolved text. Add --format resolved, or --format jsonl "
            "--with-resolved."
        )
    targets = checked_targets(sources, output, name, hints, weights, overwrite=overwrite)
    writer = writer_for(name, resolve_options if resolves else None, len(targets[0].sources) > 1)
    if across:
        writer = EntitiesAcrossWriter(FORMATS[name], None, several_files=True)
    config = given(weights=weights, margin=margin, encoder=encoder, device=device)
    config |= read_hints_file(hints) if hints else {}
    annotator = Annotator(partial(load_pipeline, model, config), writer)
    format = None if input_format == "auto" else input_format.value
    options, report = (
        ReadingOptions(format=format, text_column=text_column, keeps_tables=name == "resolved"),
        Report(),
    )

    with closing(Progress(sources)) as progress:
        for note in passed_over:
            progress.say(note)
        annotate_targets(annotator, targets, options, n_process, progress, report)
    print_report(report)
    if progress.skipped:
        if (total := progress.written + progress.skipped) > 1:
            progress.say(f"Skipped {progress.skipped:,} of {total:,} records.")
        raise typer.Exit(SOME_RECORDS_SKIPPED if progress.written else 1)


def checked_targets(
    sources: list[Source], output: str, format: str, *also_read: str | Path | None, overwrite: bool
) -> list[Target]:
    """Return where the results go, once it is sure that they can be written there."""
    if output == "-" and format == "brat":
        raise BpmError("brat's files need a folder. Name a new one, as in `-o labels`.")
    if output == "-" and format == "spacy" and sys.stdout.isatty():
        raise BpmError("This format is binary. Name a file: --output corpus.spacy")
    if format == "brat":
        targets = [Target(Path(output), sources)]
    else:
        targets = plan_targets(sources, output, partial(output_suffix, format), overwrite=overwrite)
    refuse_overwriting([target.path for target in targets], sources, *also_read)
    for target in targets:
        if target.path:
            check_output(target.path, format)
    return targets


class Progress:
    """Counts records, prints messages, and draws a progress bar on a terminal."""

    def __init__(self, sources: list[Source]) -> None:
        sizes = [source.size for source in sources]
        total = None if None in sizes else sum(filter(None, sizes))
        # tqdm draws nothing on a terminal that gives its size as zero, as a container's may.
        columns, rows = shutil.get_terminal_size()
        size = {"ncols": columns or 80, "nrows": rows or 24}
        self.bar = tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None, **size)
        self.bytes_done = self.written = self.skipped = 0
        if any(source.path is None for source in sources) and sys.stdin.isatty():
            self.say("Reading standard input. End the text with Ctrl-D.")

    def advance_to(self, bytes_done: int) -> None:
        self.bar.update(max(bytes_done - self.bar.n, 0))

    def note(self, result: Result) -> None:
        self.bytes_done += result.size
        self.advance_to(self.bytes_done)
        self.skipped += bool(result.problem)
        self.written += not result.problem
        if message := result.problem or result.warning:
            self.say(message)
        if sys.stdout.isatty():
            self.bar.clear()

    def say(self, message: str) -> None:
        self.bar.write(f"spacy-bpm: {one_line(message)}", file=sys.stderr)

    def close(self) -> None:
        self.bar.close()
