"""`spacy-bpm evaluate`: score a pipeline or a file of predictions against gold chains."""

from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import BpmError
from .corpus_options import (
    PartialOption,
    SkipBadOption,
    TokenEndsOption,
    print_report,
    refuse_input_as_output,
    with_progress,
)

if TYPE_CHECKING:
    from ..formats import Report
    from ..formats.document import Pair


class Match(str, Enum):
    exact = "exact"
    head = "head"


def evaluate(
    system: Annotated[
        str,
        typer.Argument(help="A pipeline's name or folder, or a file or folder of predictions."),
    ],
    gold: Annotated[list[Path], typer.Argument(help="Gold files or folders.", show_default=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the results as JSON.")
    ] = None,
    wrong_links: Annotated[
        bool, typer.Option("--wrong-links", help="List each wrong link in its context.")
    ] = False,
    singletons: Annotated[
        bool, typer.Option("--singletons", help="Score chains of one mention too.")
    ] = False,
    weights: Annotated[
        str | None, typer.Option(help="Weights for the bpm_coref that is added: a name or a path.")
    ] = None,
    margin: Annotated[float | None, typer.Option(help="Overrides the pipe's margin.")] = None,
    no_speakers: Annotated[
        bool, typer.Option("--no-speakers", help="Hide the speaker labels from the pipeline.")
    ] = False,
    reuse_parse: Annotated[
        bool,
        typer.Option("--reuse-parse", help="Run only bpm_coref, on the parse in a .spacy corpus."),
    ] = False,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out gold documents with no prediction.")
    ] = False,
    partial: PartialOption = False,
    skip_bad: SkipBadOption = False,
    token_ends: TokenEndsOption = None,
    match: Annotated[
        Match, typer.Option(help="head matches mentions as the CorefUD scorer does by default.")
    ] = Match.exact,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="The pipeline that finds heads in files with no tree."),
    ] = None,
) -> None:
    """Score a pipeline on a corpus, or one file against another.

    A pipeline without a bpm_coref gets the shipped one.
    """
    from ..formats import Report, read_documents
    from ..formats.prediction import predict_documents, predict_parsed, stored_parses
    from ..formats.reading import corpus_files
    from ..metrics.pairing import pair_documents
    from ..util.atomic import check_writable
    from .annotate.command import given
    from .evaluation_results import collect_results, print_results, write_results
    from .loading import load_pipeline

    report = Report()
    is_pipeline = _is_pipeline(system)
    if not is_pipeline and (weights or margin is not None or no_speakers or reuse_parse):
        raise BpmError(
            f"{system} holds predictions, and --weights, --margin, --no-speakers and "
            "--reuse-parse are for a pipeline. Leave them out."
        )
    gold_files = corpus_files(gold, report)
    predicted_files = [] if is_pipeline else corpus_files(system, report)
    weights_files = [Path(weights)] if weights and Path(weights).exists() else []
    refuse_input_as_output(output, gold_files + predicted_files + weights_files)
    if output:
        check_writable(output)
    reading = given(skip_bad=skip_bad, token_ends=token_ends and token_ends.value, report=report)
    config = given(weights=weights, margin=margin, singletons=singletons)
    try:
        if reuse_parse:
            nlp = load_pipeline(system, config, must_parse=False)
            parsed = stored_parses(gold_files, nlp, report, skip_bad=skip_bad)
            pairs = predict_parsed(parsed, nlp, speakers=not no_speakers)
        else:
            # Read in full first, so that a bad line shows before the slow part starts.
            documents = list(read_documents(gold_files, **reading))
            if is_pipeline:
                nlp = load_pipeline(system, config)
                pairs = predict_documents(documents, nlp, speakers=not no_speakers)
            else:
                predicted = list(read_documents(predicted_files, predicted=True, **reading))
                pairs = pair_documents(documents, predicted, report, skip_missing=skip_missing)
        if match == Match.head:
            pairs = _with_heads(pairs, model, report)
        results = collect_results(
            with_progress(pairs),
            singletons=singletons,
            partial=partial,
            list_links=wrong_links,
            match=match.value,
        )
    finally:
        print_report(report)
    if output:
        write_results(results, output)
    print_results(results)


def _with_heads(pairs: Iterable["Pair"], model: str | None, report: "Report") -> Iterator["Pair"]:
    """Pass the pairs on, with a parse by `model` for those that have neither heads nor a tree."""
    from ..formats.parsing import load_base, with_trees
    from ..formats.trees import has_tree
    from ..metrics.head_matching import names_heads
    from ..util.text import counted, some_of

    base = load_base(model) if model else None
    unnamed = []
    for gold, predicted in pairs:
        if gold.original_in("conllu") and not names_heads(gold):
            unnamed.append(gold.name)
        # These were counted as left out when they were read, but matching by head scores them.
        for _, words, _ in (*gold.spanless, *predicted.spanless):
            report.dropped["discontinuous" if min(map(len, words)) == 2 else "zero"] -= 1
        if base and not has_tree(predicted):
            [gold] = with_trees([gold], base)
        yield gold, predicted
    if unnamed:
        report.notes.append(
            f"The gold file names no heads in {counted(len(unnamed), 'document')} "
            f"({some_of(unnamed)}), so they were taken from the tree. The CorefUD scorer would "
            "take each mention's first word: give it the file as `spacy-bpm convert` writes it."
        )


def _is_pipeline(system: str) -> bool:
    from spacy.util import is_package

    path = Path(system)
    if (path / "config.cfg").is_file() or (system.isidentifier() and is_package(system)):
        return True
    if not path.exists():
        raise BpmError(
            f"{system} is neither a file, a folder nor an installed pipeline. Check the name, or "
            "install a pipeline: python -m spacy download en_core_web_sm"
        )
    return False
