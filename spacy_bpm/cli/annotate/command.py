"""`spacy-bpm annotate`: find the chains of texts."""

from enum import Enum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ...errors import BpmError

SOME_RECORDS_SKIPPED = 3


class OutputFormat(str, Enum):
    chains = "chains"
    resolved = "resolved"
    jsonl = "jsonl"
    entities = "entities"
    html = "html"
    conll = "conll"
    conllu = "conllu"
    jsonl_tokens = "jsonl-tokens"
    brat = "brat"
    spacy = "spacy"


class InputFormat(str, Enum):
    auto = "auto"
    text = "text"
    markdown = "markdown"
    html = "html"
    transcript = "transcript"
    vtt = "vtt"
    srt = "srt"
    email = "email"
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"
    conll = "conll"
    conllu = "conllu"
    brat = "brat"
    spacy = "spacy"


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
        typer.Option(help="en_max_margin, en_max_antecedent, en_context, xx_context, or a path."),
    ] = None,
    margin: Annotated[float | None, typer.Option(help="Higher gives fewer, surer links.")] = None,
    hints: Annotated[
        Path | None, typer.Option(help="A JSON file of pronouns, aliases and apart.")
    ] = None,
    with_resolved: Annotated[
        bool, typer.Option("--with-resolved", help='Add "resolved" and "edits" to JSON Lines.')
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
    from ...formats.brat import check_brat_folder
    from ...util.atomic import check_writable
    from ..loading import read_hints_file
    from .inputs import InputOptions
    from .run import run
    from .sources import (
        Target,
        find_sources,
        is_folder,
        plan_targets,
        refuse_overwriting,
        source_at,
    )
    from .workers import Annotator
    from .writers import WRITERS, format_of

    sources = find_sources(inputs or [])
    if output_format:
        name = output_format.value
    elif is_folder(output):
        name = "chains"
    else:
        name = format_of(Path(output), {source.relative.suffix.lower() for source in sources})
    resolve_options = given(
        min_confidence=min_confidence,
        descriptions=descriptions,
        speakers=speakers,
        pronouns=" ".join(pronouns).replace(",", " ").split() if pronouns else None,
        style=style and style.value,
    )
    if with_resolved and name != "jsonl":
        raise BpmError("--with-resolved adds a field to JSON Lines. Add --format jsonl.")
    resolves = with_resolved or name == "resolved"
    if resolve_options and not resolves:
        option = next(iter(resolve_options)).replace("_", "-")
        raise BpmError(
            f"--{option} changes the resolved text. Add --format resolved, or --format jsonl "
            "--with-resolved."
        )

    if name != "brat":
        suffix_for = partial(WRITERS[name].suffix_for, input_format=input_format.value)
        targets = plan_targets(sources, output, suffix_for)
    elif output == "-":
        raise BpmError("brat's files need a folder. Name a new one, as in `-o labels`.")
    else:
        targets = [Target(Path(output), sources)]
    also_read = [Path(path) for path in (hints, weights) if path]
    refuse_overwriting(targets, sources + [source_at(path, path) for path in also_read])
    for target in targets:
        if target.path:
            (check_brat_folder if name == "brat" else check_writable)(target.path)
    writer = WRITERS[name](
        resolve_options if resolves else None, several_files=len(targets[0].sources) > 1
    )
    config = given(weights=weights, margin=margin, encoder=encoder, device=device)
    config |= read_hints_file(hints) if hints else {}
    options = InputOptions(input_format.value, text_column)
    written, skipped = run(Annotator(model, config, writer), targets, options, n_process)
    if skipped:
        raise typer.Exit(SOME_RECORDS_SKIPPED if written else 1)


def given(**options: Any) -> dict[str, Any]:
    """Return the options that the user set. The others keep their defaults."""
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
