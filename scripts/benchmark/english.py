"""Print how often the English weights are right."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.formats import Document, to_docs
from spacy_bpm.formats.spacy_docs import DOCUMENT_KEY

from .. import corpora
from ..markup import read_cases
from ..scoring import SCORE_COLUMNS, make_pipe, predict, print_table, score_row
from . import accuracy
from .replacements import Replacements, judged_replacements, with_gum_chains

_OTHER_BASES = ("en_core_web_md", "en_core_web_lg", "en_core_web_trf")
_LINK_CASES = ("linking.tsv", "links.tsv", "meaning.tsv", "people.tsv", "reported.tsv")
_FAMILIES = {"he, she": "he him his she her hers", "it": "it its", "they": "they them their theirs"}

Runs = dict[tuple[str, str], list[Example]]  # by weights and split


def report_gum(splits: dict[str, list[Doc]], data: Path, compared: Sequence[str]) -> None:
    """Print the measures of replacements and the CoNLL scores, for each split's parsed Docs."""
    runs = {
        (weights, split): predict(make_pipe(weights=weights), docs)
        for weights in compared
        for split, docs in splits.items()
    }
    gum = {split: with_gum_chains(docs, data, split) for split, docs in splits.items()}
    rows = []
    for (weights, split), examples in runs.items():
        judged = judged_replacements([example.predicted for example in examples], gum[split])
        threshold = make_pipe(weights=weights).weights.threshold or 0
        rows.append([weights, split, *_replacement_row(judged, threshold)])
    header = ["Threshold", "Precision", "Recall", *_FAMILIES, "All", "Calibration error"]
    print_table("Replacements on GUM", ["Weights", "Split", *header], rows)

    rows = [[*key, *score_row(x), f"{accuracy.confidence_error(x):.3f}"] for key, x in runs.items()]
    print_table("OntoGUM", ["Weights", "Split", *SCORE_COLUMNS, "Calibration error"], rows)
    _report_genres(runs, compared)


def _replacement_row(judged: Replacements, threshold: float) -> list[str]:
    by_family = (judged.of(words.split()) for words in _FAMILIES.values())
    return [
        f"{threshold:.2f}",
        *(f"{share:.1f}" for share in judged.precision_and_recall(threshold)),
        *(f"{family.precision_and_recall(threshold)[0]:.0f}" for family in by_family),
        "{:.0f} / {:.0f}".format(*judged.precision_and_recall(0)),
        f"{judged.calibration_error():.3f}",
    ]


def _report_genres(runs: Runs, compared: Sequence[str]) -> None:
    by_genre: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for (weights, _), examples in runs.items():
        for example in examples:
            genre = corpora.genre_of(example.reference.user_data[DOCUMENT_KEY]["id"])
            by_genre[genre][weights].append(example)
    rows = [
        [genre, "no" if genre in corpora.NON_COMMERCIAL else "yes"]
        + [score_row(own[weights])[-1] for weights in compared]
        for genre, own in sorted(by_genre.items())
    ]
    print_table("CoNLL F1 on OntoGUM dev and test", ["Genre", "Trained on", *compared], rows)


def report_bases_and_finders(base: Language, dev: Sequence[Doc], data: Path) -> None:
    """Print what the default weights give over other base pipelines and mention finders."""
    name = f"en_{base.meta['name']}"
    bases = {
        f"{name}, tagger and parser only": spacy.load(
            name, exclude=["attribute_ruler", "lemmatizer", "ner"]
        )
    }
    bases |= {name: spacy.load(name) for name in _OTHER_BASES if spacy.util.is_package(name)}
    documents = corpora.gum(data, "dev")
    rows = [
        [name, *score_row(predict(make_pipe(), list(to_docs(documents, nlp))))]
        for name, nlp in bases.items()
    ]
    print_table("OntoGUM dev by base pipeline", ["Base", *SCORE_COLUMNS], rows)

    rows = []
    for name, mentions in [("Default", None), ("NounChunks", {"@misc": "spacy_bpm.NounChunks.v1"})]:
        variant = make_pipe(mentions=mentions)
        recall = [f"{share:.1f}" for share in accuracy.finder_recall(variant, dev)]
        rows.append([name, *recall, score_row(predict(variant, dev))[-1]])
    print_table("OntoGUM dev by mention finder", ["Finder", "Recall", "By head", "CoNLL"], rows)


def report_other_data(base: Language, data: Path, cases: Path, compared: Sequence[str]) -> None:
    """Print the results on GAP, WinoBias, LitBank and the case files in the folder `cases`."""
    columns = [_other_data(base, make_pipe(weights=weights), data, cases) for weights in compared]
    rows = [[measure, *(column[measure] for column in columns)] for measure in columns[0]]
    print_table("Other data", ["Measure", *compared], rows)


def _other_data(
    base: Language, pipe: CoreferenceResolver, data: Path, cases: Path
) -> dict[str, str]:
    def resolved(documents: Iterable[Document]) -> list[Example]:
        return predict(pipe, list(to_docs(documents, base)))

    validation = list(corpora.gap(data, "validation"))
    gap = accuracy.gap_f1(validation, pipe.pipe(base.pipe(d.text for d in validation)))
    results = {
        "GAP validation F1": f"{gap['overall']:.1f}",
        "GAP, feminine over masculine": f"{gap['feminine'] / gap['masculine']:.2f}",
    }
    for kind in (2, 1):
        shares = (
            accuracy.winobias_accuracy(resolved(corpora.winobias(data, stereotype, kind)))
            for stereotype in ("pro", "anti")
        )
        results[f"WinoBias dev, type {kind}, pro / anti"] = "{:.1f} / {:.1f}".format(*shares)
    results["LitBank dev, CoNLL F1"] = score_row(resolved(corpora.litbank(data, "dev")))[-1]
    for path in filter(Path.exists, (cases / name for name in _LINK_CASES)):
        passed = [accuracy.passes(example) for example in resolved(corpora.marked_texts(path))]
        results[f"Cases in {path.name}"] = f"{sum(passed)} of {len(passed)}"
    if (path := cases / "rewrites.tsv").exists():
        passed = [
            pipe(base(text))._.bpm_resolved == (text if wanted == "=" else wanted)
            for _, text, wanted in read_cases(path)
        ]
        results[f"Cases in {path.name}"] = f"{sum(passed)} of {len(passed)}"
    return results
