"""Print what the pipe costs in time and memory."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from .. import corpora
from ..scoring import make_pipe, print_table
from . import cost

_QUICKEST = "en_max_margin"  # An encoder's time would hide any other that grows too fast.


def report_time(base: Language, data: Path, compared: Sequence[str]) -> None:
    """Print the time a token of the English weights, beside that of the base pipeline."""
    documents = corpora.gum(data, "dev")
    texts = [document.text for document in documents]
    short = [
        document.text[start:end].strip()
        for document in documents
        for start, end in zip(
            document.sentence_starts[::2], document.sentence_starts[2::2], strict=False
        )
    ]
    texts, short = texts[::3], short[::3]
    pipes = [make_pipe(weights=weights) for weights in compared]
    rows = []
    for name, sample, batched in [
        ("Documents, `nlp.pipe`", texts, True),
        ("Documents, one call each", texts, False),
        ("Two sentences, `nlp.pipe`", short, True),
        ("Two sentences, one call each", short, False),
    ]:
        theirs, *ours = cost.relative_time(base, pipes, sample, batched=batched)
        rows.append([name, f"{theirs:.0f}", *(f"{own:.0f} ({own / theirs:.2f})" for own in ours)])
    print_table("Time, in microseconds a token (and the ratio)", ["Texts", "Base", *compared], rows)


def report_scale(base: Language, data: Path) -> None:
    """Print the cost of starting, and how time and memory grow with the text."""
    name = f"en_{base.meta['name']}"
    results = cost.start_up(name)
    nlp = spacy.load(name, vocab=base.vocab)
    nlp.add_pipe("bpm_coref", config={"weights": _QUICKEST})
    text = corpora.asset(data, "litbank/original/145_middlemarch.txt").read_text("utf-8")
    book, default, quickest = cost.parse_book(nlp, text), make_pipe(), make_pipe(weights=_QUICKEST)
    default(book[:100].as_doc())
    for label, pipe in [("default", default), (_QUICKEST, quickest)]:
        results[f"Peak MB, {len(book):,} tokens, {label}"] = cost.peak_megabytes(pipe, book)
        book.spans.clear()
    results["Time a token, 50,000 over 5,000, default"] = cost.growth(default, book, 5_000)
    for label, doc in cost.awkward_docs(base, book, 50_000).items():
        results[f"The same, {label}, {_QUICKEST}"] = cost.growth(quickest, doc, 5_000)
    rows = [[measure, f"{value:.2f}"] for measure, value in results.items()]
    print_table("Start-up and scale", ["Measure", "Result"], rows)
