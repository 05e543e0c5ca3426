"""How often the chains are right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import cast

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.formats import Document
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import read_spans
from spacy_bpm.training.calibration import calibration_error
from spacy_bpm.training.lessons import UNMARKED, aligned_profile


def gold_chains(example: Example) -> list[list[Span]]:
    return read_spans(example.reference, DEFAULT_PREFIX)


def share_a_chain(doc: Doc, first: Span, second: Span) -> bool:
    """As an application would ask it: by bounds, or else by head."""
    one, other = (doc[span.start : span.end]._.bpm_chain for span in (first, second))
    return one is not None and one == other


def gap_f1(documents: Sequence[Document], docs: Iterable[Doc]) -> dict[str, float]:
    """F1 over the pronoun-name pairs: overall, feminine and masculine."""
    counts: dict[str, Counter] = {key: Counter() for key in ("overall", "feminine", "masculine")}
    for document, doc in zip(documents, docs, strict=True):
        marked = {
            label: (cast(Span, doc.char_span(start, end, alignment_mode="expand")), number)
            for number, chain in enumerate(document.chains)
            for start, end, label in chain
        }
        pronoun, chain = marked.pop("Pronoun")
        gender = "feminine" if pronoun.text.lower() in ("she", "her", "hers") else "masculine"
        for name, name_chain in marked.values():
            for key in ("overall", gender):
                counts[key][name_chain == chain, share_a_chain(doc, pronoun, name)] += 1
    return {
        key: 200 * c[True, True] / (2 * c[True, True] + c[True, False] + c[False, True])
        for key, c in counts.items()
    }


def winobias_accuracy(examples: Sequence[Example]) -> float:
    """The share of pronouns in their job title's chain, with the other job title kept out."""
    right = []
    for example in examples:
        doc = example.predicted
        (chain,) = gold_chains(example)
        title = max(chain, key=len)
        # The other job title is the subject, or else the next phrase after it.
        others = (c for c in doc.noun_chunks if c.end <= title.start or c.start >= title.end)
        rival = next((chunk for chunk in others if chunk.root.pos_ != "PRON"), None)
        for pronoun in chain:
            if pronoun != title:
                both = rival is not None and share_a_chain(doc, rival, pronoun)
                right.append(share_a_chain(doc, title, pronoun) and not both)
    return 100 * sum(right) / len(right)


def passes(example: Example) -> bool:
    """Whether the marked mentions share a chain exactly where they should."""
    marked = [(span, n) for n, chain in enumerate(gold_chains(example)) for span in chain]
    return all(
        share_a_chain(example.predicted, a, b) == (m == n)
        for (a, m), (b, n) in combinations(marked, 2)
    )


def confidence_error(examples: Iterable[Example]) -> float:
    """The calibration error of the stored confidences, with exact spans."""
    confidence, right = [], []
    for example in examples:
        gold = {(s.start, s.end): n for n, chain in enumerate(gold_chains(example)) for s in chain}
        for chain in example.predicted._.bpm_chains:
            for span in chain:
                if span._.bpm_confidence is not None:
                    own, other = (gold.get((s.start, s.end)) for s in (span, span._.bpm_antecedent))
                    confidence.append(span._.bpm_confidence)
                    right.append(own is not None and own == other)
    return calibration_error(np.array(confidence), np.array(right))


def finder_recall(pipe: CoreferenceResolver, references: Iterable[Doc]) -> tuple[float, float]:
    """The share of gold mentions that the finder proposes: with exact bounds, and by head."""
    found = [aligned_profile(pipe.resolver, doc, doc, DEFAULT_PREFIX)[1] for doc in references]
    total = sum(alignment.n_gold for alignment in found) / 100
    return (
        sum(alignment.exact.sum() for alignment in found) / total,
        sum((alignment.chain != UNMARKED).sum() for alignment in found) / total,
    )
