"""How often resolved text gives a description such as "the film" its entity's name."""

from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_bpm import resolve
from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import read_spans
from spacy_bpm.training.calibration import is_description, judge_descriptions

from ..markup import read_cases
from ..scoring import make_pipe, predict, print_table
from .replacements import Replacements, with_gum_chains


def report_descriptions(
    weights: Sequence[str], base: Language, splits: dict[str, list[Doc]], data: Path, cases: Path
) -> None:
    """Print the measure on each split of GUM, and how many cases of the file `cases` pass."""
    gum = {split: with_gum_chains(docs, data, split) for split, docs in splits.items()}
    rows = []
    for name in weights:
        pipe = make_pipe(weights=name)
        threshold = pipe.weights.description_threshold or pipe.weights.threshold or 0
        rows.append([name, f"{threshold:.2f}"])
        for references in gum.values():
            judged = judged_descriptions(
                [x.predicted for x in predict(pipe, references)], references
            )
            rows[-1] += ["{:.0f} / {:.0f}".format(*judged.precision_and_recall(threshold))]
        rows[-1].append(_passed(base, pipe, cases) if cases.exists() else "")
    print_table("Descriptions on GUM", ["Weights", "Threshold", *splits, "Cases"], rows)


def judged_descriptions(docs: Sequence[Doc], references: Sequence[Doc]) -> Replacements:
    """Judge the descriptions that get a name in Docs that have their chains already."""
    judged = [
        replacement
        for doc, reference in zip(docs, references, strict=True)
        for replacement in judge_descriptions(doc, reference, DEFAULT_PREFIX)
    ]
    return Replacements.gather(judged, sum(map(count_described, references)))


def count_described(reference: Doc) -> int:
    """Count each gold chain's sentences that have a description after its name, and no name."""
    count = 0
    for chain in read_spans(reference, DEFAULT_PREFIX):
        named = {mention.root.sent.start for mention in chain if mention.root.pos_ == "PROPN"}
        described = {mention.root.sent.start for mention in chain if is_description(mention)}
        count += sum(start > min(named) for start in described - named) if named else 0
    return count


def _passed(base: Language, pipe: CoreferenceResolver, cases: Path) -> str:
    passed = []
    for _, before, last, wanted in read_cases(cases):
        doc = pipe(base(f"{before} {last}"))
        chunk = doc.char_span(len(before) + 1, len(doc.text))
        assert chunk is not None
        resolved = resolve(chunk, descriptions=True, speakers=True).text
        passed.append(resolved == (last if wanted == "=" else wanted))
    return f"{sum(passed)} of {len(passed)}"
