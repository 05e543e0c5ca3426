"""Gather what `evaluate` reports, and print or save it."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import BpmError
from ..formats import Document
from ..formats.document import Offsets, Pair
from ..metrics import CorpusScorer
from ..metrics.evaluation import in_context, wrong_links
from ..metrics.head_matching import on_gold_bounds
from ..metrics.scores import add_documents
from ..spans.keys import DEFAULT_PREFIX
from ..util.atomic import atomic_path
from ..util.text import counted, printable

_ROWS = {"mention": "Mentions", "muc": "MUC", "bcub": "B-cubed", "ceafe": "CEAF-e", "lea": "LEA"}
_LINK_PARTS = {"mention": "mention", "antecedent": "linked to", "expected": "expected"}


def collect_results(
    pairs: Iterable[Pair], *, singletons: bool, partial: bool, list_links: bool, match: str
) -> dict[str, Any]:
    scorer = CorpusScorer(singletons=singletons, match=match)
    links: list[dict[str, Any]] = []
    documents = gold_chains = 0
    for gold, predicted in pairs:
        gold.partial |= partial
        add_documents(scorer, gold, predicted)
        documents += 1
        gold_chains += len(gold.chains)
        if list_links:
            matched = on_gold_bounds(gold, predicted) if match == "head" else predicted
            links += _described_links(gold, matched)
    if not gold_chains:
        raise BpmError(
            "The gold data has no chains to score against. Give labelled documents: in a .spacy "
            f"file, with the span groups {DEFAULT_PREFIX}_1, {DEFAULT_PREFIX}_2 and so on."
        )
    results = {**scorer.scores(), "documents": documents, "singletons": singletons, "match": match}
    return results | {"wrong_links": links} if list_links else results


def _described_links(gold: Document, predicted: Document) -> list[dict[str, Any]]:
    # Of two files without words, either may be the longer.
    text = max(gold.text, predicted.text, key=len)
    return [
        {"document": gold.name, "kind": link.kind}
        | {part: _described(text, getattr(link, part)) for part in _LINK_PARTS}
        for link in wrong_links(gold, predicted)
    ]


def _described(text: str, bounds: Offsets | None) -> dict[str, Any] | None:
    if bounds is None:
        return None
    start, end = bounds
    return {
        "start": start,
        "end": end,
        "text": text[start:end],
        "context": in_context(text, bounds),
    }


def write_results(results: dict[str, Any], path: Path) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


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
