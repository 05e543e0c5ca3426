"""Count a model's errors by kind of error and of mention, and show some of each."""

import random
from collections import defaultdict
from pathlib import Path
from typing import cast

import spacy
from spacy.tokens import Doc

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.lang.en.analysis.profile import Profile
from spacy_bpm.ml.candidates import NULL
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.training.corpus import read_docs, without_gold
from spacy_bpm.training.lessons import align, gold_spans
from spacy_bpm.weights import DEFAULT_WEIGHTS

from .running import run
from .scoring import make_pipe, print_table

OUTCOMES = ("right", "boundary", "missed anaphor", "false anaphor", "wrong antecedent")
KINDS = ("pronoun", "name", "nominal")
Findings = dict[tuple[str, str], list[str]]


def report_errors(corpus: Path, weights: str = DEFAULT_WEIGHTS, examples: int = 0) -> None:
    """Print the table of errors. A boundary error is a right link with wrong bounds at an end."""
    pipe = make_pipe(weights=weights)
    findings: Findings = defaultdict(list)
    unfound = sum(_judge(pipe, doc, findings) for doc in read_docs(corpus, spacy.blank("en").vocab))
    rows = [[kind, *(len(findings[kind, outcome]) for outcome in OUTCOMES)] for kind in KINDS]
    print_table("Mentions that are linked, or should be", ["Mention", *OUTCOMES], rows)
    print(f"\nGold mentions that the finder does not propose: {unfound}")
    for (kind, outcome), cases in sorted(findings.items()):
        if examples and outcome != "right":
            print(f"\n{kind}, {outcome}")
            for case in random.Random(0).sample(cases, min(examples, len(cases))):
                print(f"  {case}")


def _judge(pipe: CoreferenceResolver, reference: Doc, findings: Findings) -> int:
    """Add the Doc's findings. Returns the number of gold mentions that were not found."""
    scored = pipe.resolver.score([without_gold(reference, DEFAULT_PREFIX)])
    if scored is None:
        return 0
    profile = cast(Profile, scored.profile)
    tokens, mentions = profile.tokens, scored.mentions
    gold = align(tokens, mentions, gold_spans(tokens, reference, DEFAULT_PREFIX))

    def in_context(i: int) -> str:
        start, end = tokens.position[mentions.start[i]], tokens.position[mentions.end[i] - 1] + 1
        before, after = reference[max(start - 4, 0) : start], reference[end : end + 3]
        return f"{before} [{reference[start:end]}] {after}"

    for i, j in enumerate(pipe.resolver.link(scored, 0).antecedent):
        if j == NULL and not gold.has_earlier[i]:
            continue
        if j == NULL:
            outcome = "missed anaphor"
        elif not gold.has_earlier[i]:
            outcome = "false anaphor"
        elif gold.chain[i] != gold.chain[j]:
            outcome = "wrong antecedent"
        else:
            outcome = "right" if gold.exact[i] and gold.exact[j] else "boundary"
        kind = "pronoun" if profile.family[i] else "name" if profile.names.is_name[i] else "nominal"
        findings[kind, outcome].append(
            in_context(i) + ("" if j == NULL else f"  ->  {in_context(j)}")
        )
    return gold.n_gold - int((gold.chain >= 0).sum())


if __name__ == "__main__":
    run(report_errors)
