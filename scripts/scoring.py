"""Score a pipe on Docs that hold gold chains and a parse."""

from collections.abc import Sequence
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.metrics import score_coref
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.training.corpus import without_gold

SCORE_COLUMNS = ("MUC", "B³", "CEAF-e", "LEA", "CoNLL")


def make_pipe(**config: Any) -> CoreferenceResolver:
    """Return a bpm_coref with this config, for English Docs that are already parsed."""
    pipe = spacy.blank("en").add_pipe("bpm_coref", config=config)
    assert isinstance(pipe, CoreferenceResolver)
    return pipe


def predict(pipe: CoreferenceResolver, references: Sequence[Doc]) -> list[Example]:
    """Run the pipe on copies of the gold Docs without their chains, and return Examples."""
    docs = pipe.pipe(without_gold(reference, DEFAULT_PREFIX) for reference in references)
    return [Example(doc, reference) for doc, reference in zip(docs, references, strict=True)]


def conll_f1(pipe: CoreferenceResolver, references: Sequence[Doc]) -> float:
    """Return the pipe's CoNLL F1 on the gold Docs, in percent."""
    return 100 * score_coref(predict(pipe, references))["coref_conll_f"]


def score_row(examples: Sequence[Example]) -> list[str]:
    """Return the F1 of the Examples under each of SCORE_COLUMNS, as the cells of a table."""
    scores = score_coref(examples)
    return [f"{100 * scores[f'coref_{m}_f']:.1f}" for m in ("muc", "bcub", "ceafe", "lea", "conll")]


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a title and a Markdown table, ready to be pasted into the docs."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
