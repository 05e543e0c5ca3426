"""`spacy-bpm evaluate`: score a pipeline or a file of predictions against gold chains."""

import json
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.util import is_package

from ..documents.sources import find_sources, refuse_overwriting
from ..errors import BpmError
from ..formats import Report
from ..formats.parsing import with_a_tree
from ..formats.prediction import predict_documents, predict_parsed, stored_parses
from ..formats.reading import read_labelled
from ..formats.writing import write_bytes
from ..util.atomic import check_writable
from ..util.text import counted, printable
from .common import (
    PartialOption,
    SkipBadOption,
    TokenEndsOption,
    given,
    load_pipeline,
    print_report,
    with_progress,
)

_ROWS = {"mention": "Mentions", "muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAF-e", "lea": "LEA"}
_LINK_PARTS = {"mention": "mention", "antecedent": "linked to", "expected": "expected"}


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

    from ..metrics.evaluation import collect_results, noting_heads
    from ..metrics.pairing import pair_documents

    report = Report()
    is_pipeline = _is_pipeline(system)
    if not is_pipeline and (weights or margin is not None or no_speakers or reuse_parse):
        raise BpmError(
            f"{system} holds predictions, and --weights, --margin, --no-speakers and "
            "--reuse-parse are for a pipeline. Leave them out."
        )
    gold_files = find_sources(gold, report.notes, labelled=True)
    predicted_files = [] if is_pipeline else find_sources(Path(system), report.notes, labelled=True)
    refuse_overwriting([output], gold_files + predicted_files, weights)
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
            documents = list(read_labelled(gold_files, **reading))
            if is_pipeline:
                nlp = load_pipeline(system, config)
                pairs = predict_documents(documents, nlp, speakers=not no_speakers)
            else:
                predicted = list(read_labelled(predicted_files, predicted=True, **reading))
                pairs = pair_documents(documents, predicted, report, skip_missing=skip_missing)
        if match == Match.head:
            pairs = noting_heads(pairs, report)
            pairs = with_a_tree(pairs, model) if model else pairs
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
        write_bytes([f"{json.dumps(results, indent=2)}\n".encode()], output)
    print_results(results)


def _is_pipeline(system: str) -> bool:
    path = Path(system)
    if (path / "config.cfg").is_file() or (system.isidentifier() and is_package(system)):
        return True
    if not path.exists():
        raise BpmError(
            f"{system} is neither a file, a folder nor an installed pipeline. Check the name, or "
            "install a pipeline: python -m spacy download en_core_web_sm"
        )
    return False


def print_results(results: dict[str, Any]) -> None:
    lines = []
    for link in results.get("wrong_links", ()):
        lines.append(f"{link['document']}, character {link['mention']['start']}: {link['kind']}")
        lines += [
            f"  {title:<10} {link[part]['context']}"
            for part, title in _LINK_PARTS.items()
            if link[part]
        ]
        lines.append("")
    how = ", mentions matched by head" if results["match"] == "head" else ""
    kept = "with" if results["singletons"] else "without"
    lines += [f"{counted(results['documents'], 'document')}, {kept} singletons{how}", ""]
    lines.append(f"{'':<10}{'Precision':>10}{'Recall':>10}{'F1':>10}")
    for measure, title in _ROWS.items():
        cells = (f"{100 * results[f'coref_{measure}_{kind}']:>10.2f}" for kind in "prf")
        lines.append(f"{title:<10}{''.join(cells)}")
    lines.append(f"{'CoNLL':<30}{100 * results['coref_conll_f']:>10.2f}")
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(map(printable, lines)).encode(encoding, "replace").decode(encoding))
