"""`spacy-bpm train`, `spacy-bpm calibrate` and `spacy-bpm descend`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from tqdm import tqdm

from ..documents.sources import find_sources
from ..errors import BpmError
from ..formats import Document, Report
from ..formats.parsing import DEFAULT_BASE
from ..formats.reading import read_labelled, with_words
from ..util.atomic import check_writable
from ..util.text import counted, some_of
from .common import (
    PartialOption,
    SkipBadOption,
    TokenEndsOption,
    given,
    load_pipeline,
    print_report,
)

if TYPE_CHECKING:
    from ..training.adaptation import Outcome

OutputOption = Annotated[
    Path, typer.Option("--output", "-o", help="A new or empty folder for the pipeline.")
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the pipeline that the folder holds.")
]


def train(
    inputs: Annotated[
        list[Path], typer.Argument(help="Labelled files or folders.", show_default=False)
    ],
    dev: Annotated[
        list[Path], typer.Option(help="Other labelled documents, for the scores and confidences.")
    ],
    output: OutputOption,
    base: Annotated[
        str, typer.Option(help="The pipeline that parses, and that goes into the result.")
    ] = DEFAULT_BASE,
    weights: Annotated[
        str | None, typer.Option(help="The weights to start from: a name or a path.")
    ] = None,
    overwrite: OverwriteOption = False,
    partial: PartialOption = False,
    skip_bad: SkipBadOption = False,
    token_ends: TokenEndsOption = None,
) -> None:
    """Adapt the weights to your labelled documents, and save a pipeline that spacy.load opens."""
    from ..training.adaptation import Adaptation, parse_labelled
    from ..training.lessons import describe_reach
    from ..training.saving import coreference_pipe, pipeline_folder, save_with_base

    report = Report()
    options = given(skip_bad=skip_bad, partial=partial, token_ends=token_ends and token_ends.value)
    with pipeline_folder(output, overwrite) as scratch:
        try:
            taught, held_out = (_read(paths, report, options) for paths in (inputs, dev))
            _note_overlap(taught, held_out, report)
            nlp = load_pipeline(base, given(weights=weights or None))
            save_with_base(nlp, scratch)
            pipe = coreference_pipe(nlp)
            adaptation = Adaptation(pipe)
            for _, doc, layout in parse_labelled(_shown(taught, "training"), nlp, report):
                adaptation.add_training(doc, layout)
            for parsed in parse_labelled(_shown(held_out, "dev"), nlp, report):
                adaptation.add_dev(*parsed)
        finally:
            print_report(report)
        print(f"{describe_reach(adaptation.alignments)}.\nTraining.", file=sys.stderr)
        outcome = adaptation.train()
        pipe.to_disk(scratch / pipe.name)
    print(f"{_table(outcome, len(held_out))}\n\n{_verdict(outcome)}")
    if pipe.weights.naming is None:
        print("The weights have no confidences for names. `spacy-bpm calibrate` fits them.")
    print(f"Saved to {output}.")


def _read(paths: list[Path], report: Report, options: dict[str, Any]) -> list[Document]:
    sources = find_sources(paths, report.notes, labelled=True)
    documents = list(map(with_words, read_labelled(sources, report, **options)))
    if not any(len(chain) > 1 for document in documents for chain in document.chains):
        raise BpmError(
            f"There is no chain of two or more mentions in {some_of(list(map(str, paths)))}. Give "
            "labelled documents, such as those of `spacy-bpm annotate --format brat`, corrected."
        )
    return documents


def _note_overlap(taught: list[Document], held_out: list[Document], report: Report) -> None:
    texts = {document.text for document in taught}
    if shared := [document.name for document in held_out if document.text in texts]:
        report.notes.append(
            f"The training data also holds {counted(len(shared), 'dev document')}: "
            f"{some_of(shared)}. That flatters the scores, and no confidence is fitted on those."
        )


def _shown(documents: list[Document], kind: str) -> Iterable[Document]:
    print(f"Reading {counted(len(documents), f'{kind} document')}.", file=sys.stderr)
    return tqdm(documents, unit=" documents", leave=False, disable=None)


def _table(outcome: "Outcome", n_documents: int) -> str:
    columns = {"Before": outcome.before, "After": outcome.after}
    rows = [
        (f"On {counted(n_documents, 'dev document')}", *columns),
        ("Chains, CoNLL F1", *(f"{100 * own.conll_f:.2f}" for own in columns.values())),
        ("Right names put in", *(f"{own.right_names:,}" for own in columns.values())),
        ("Wrong names put in", *(f"{own.wrong_names:,}" for own in columns.values())),
    ]
    return "\n".join(f"{title:<24}{before:>8}{after:>8}" for title, before, after in rows)


def _verdict(outcome: "Outcome") -> str:
    wrong = counted(outcome.n_corrections, "wrong link")
    if outcome.kept:
        return f"Of {wrong} in the training documents, training corrected {outcome.n_learned:,}."
    if outcome.after.is_worse_than(outcome.before):
        return (
            "Training made the dev documents worse, so the starting weights are kept. Label more "
            "documents, and correct the dev documents in full: our own labels favour those weights."
        )
    if outcome.n_corrections:
        return (
            f"Rules or distance keep training from correcting the {wrong} in the training "
            "documents, so the starting weights are kept. A hint can make such a link."
        )
    return "The training labels hold no correction to learn, so the starting weights are kept."


def calibrate(
    pipeline: Annotated[
        Path, typer.Argument(help="A trained pipeline's folder. Changed in place.")
    ],
    corpus: Annotated[Path, typer.Argument(help="Held-out .spacy data: a file or a folder.")],
    precision: Annotated[
        float,
        typer.Option(min=0, max=1, help="The share of replacements that are to be right."),
    ] = 0.8,
    replacements: Annotated[
        Path | None,
        typer.Option(help="Other held-out data to judge replacements by, in place of CORPUS."),
    ] = None,
) -> None:
    """Fit a trained pipeline's confidences, and the threshold of its resolved text."""
    from ..training import calibration
    from ..training.corpus import read_docs
    from ..training.saving import coreference_pipe, load_trained

    nlp = load_trained(pipeline)
    pipe = coreference_pipe(nlp)
    check_writable(pipeline / pipe.name, folder=True)
    docs = read_docs(corpus, nlp.vocab)
    others = read_docs(replacements, nlp.vocab) if replacements else docs
    n_links, error = calibration.calibrate(pipe, docs)
    threshold = calibration.calibrate_replacements(pipe, others, precision)
    pipe.to_disk(pipeline / pipe.name)
    print(calibration.summary(n_links, error, threshold))


def descend(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A config as for `spacy train`.")],
    output: OutputOption,
    steps: Annotated[int, typer.Option(min=1, help="The most steps to take.")] = 200,
    overwrite: OverwriteOption = False,
) -> None:
    """Train by full-batch gradient descent with a line search, as the papers do.

    Takes the same overrides as `spacy train`, such as --paths.train.
    """
    from spacy.cli._util import parse_config_overrides

    from ..training.full_batch import train_full_batch
    from ..training.saving import pipeline_folder

    with pipeline_folder(output, overwrite, config) as scratch:
        nlp, values = train_full_batch(config, parse_config_overrides(context.args), steps)
        nlp.to_disk(scratch)
    print(f"The objective fell from {values[0]:,.1f} to {values[-1]:,.1f}. Saved to {output}.")
