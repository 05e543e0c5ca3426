"""`spacy-bpm annotate`: find the chains of texts."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import BpmError

SOME_RECORDS_SKIPPED = 3


class OutputFormat(str, Enum):
    chains = "chains"
    resolved = "resolved"
    jsonl = "jsonl"
    html = "html"
    conll = "conll"
    spacy = "spacy"


class InputFormat(str, Enum):
    auto = "auto"
    text = "text"
    jsonl = "jsonl"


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
        str | None, typer.Option(help="en_max_margin, en_max_antecedent, or a path.")
    ] = None,
    margin: Annotated[float | None, typer.Option(help="Higher gives fewer, surer links.")] = None,
    hints: Annotated[Path | None, typer.Option(help="A JSON file of pronouns and aliases.")] = None,
    with_resolved: Annotated[
        bool, typer.Option("--with-resolved", help='Add the field "resolved" to JSON Lines.')
    ] = False,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Resolve only links at least this sure.")
    ] = None,
    descriptions: Annotated[
        bool, typer.Option("--descriptions", help='Also resolve "the company" and short names.')
    ] = False,
    speakers: Annotated[
        bool, typer.Option("--speakers", help='Also resolve "I" and "you" in speaker turns.')
    ] = False,
    n_process: Annotated[int, typer.Option("--n-process", "-n", min=1, help="Processes.")] = 1,
) -> None:
    """Find the coreference chains of plain text or JSON Lines.

    A document may have up to 10,000,000 characters.

    Bad records are reported and skipped, and the exit status is then not 0.
    """
    from ..loading import read_hints_file
    from .run import run
    from .sources import find_sources, is_folder, plan_targets, refuse_overwriting, source_at
    from .workers import Annotator
    from .writers import WRITERS, format_of

    if output_format:
        name = output_format.value
    else:
        name = "chains" if is_folder(output) else format_of(Path(output))
    resolve_options = given(
        min_confidence=min_confidence, descriptions=descriptions, speakers=speakers
    )
    if with_resolved and name != "jsonl":
        raise BpmError("--with-resolved adds a field to JSON Lines. Add --format jsonl.")
    resolves = with_resolved or name == "resolved"
    if resolve_options and not resolves:
        raise BpmError(
            "--min-confidence, --descriptions and --speakers change the resolved text. Add "
            "--format resolved, or --format jsonl --with-resolved."
        )

    sources = find_sources(inputs or [])
    targets = plan_targets(sources, output, WRITERS[name].suffix)
    also_read = [Path(path) for path in (hints, weights) if path]
    refuse_overwriting(targets, sources + [source_at(path, path) for path in also_read])
    writer = WRITERS[name](
        resolve_options if resolves else None, several_files=len(targets[0].sources) > 1
    )
    config = given(weights=weights, margin=margin) | (read_hints_file(hints) if hints else {})
    written, skipped = run(Annotator(model, config, writer), targets, input_format.value, n_process)
    if skipped:
        raise typer.Exit(SOME_RECORDS_SKIPPED if written else 1)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set. The others keep the defaults of whatever takes them."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
