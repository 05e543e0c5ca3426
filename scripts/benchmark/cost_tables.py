"""Print what the pipe costs in time and memory."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_bpm.encoder import checkpoints, network
from spacy_bpm.encoder.checkpoints import ROBERTA

from .. import corpora
from ..scoring import make_pipe, print_table
from . import cost
from .english import COMPARED

_CONTEXT_TOKENS = 100_000


def report_time(base: Language, data: Path) -> None:
    """Print the time a token of both English weights, beside that of the base pipeline."""
    documents = corpora.gum(data, "dev")
    texts = [document.text for document in documents]
    short = [
        document.text[start:end].strip()
        for document in documents
        for start, end in zip(
            document.sentence_starts[::2], document.sentence_starts[2::2], strict=False
        )
    ]
    pipes = [make_pipe(weights=weights) for weights in COMPARED]
    rows = []
    for name, sample, batched in [
        ("Documents, `nlp.pipe`", texts, True),
        ("Documents, one call each", texts, False),
        ("Two sentences, `nlp.pipe`", short, True),
        ("Two sentences, one call each", short, False),
    ]:
        theirs, *ours = cost.relative_time(base, pipes, sample, batched=batched)
        rows.append([name, f"{theirs:.0f}", *(f"{own:.1f} ({own / theirs:.3f})" for own in ours)])
    print_table("Time, in microseconds a token (and the ratio)", ["Texts", "Base", *COMPARED], rows)
    _report_encoder(base, texts[::5])


def _report_encoder(base: Language, texts: Sequence[str]) -> None:
    """Compare en_context with the model's own forward pass, which reads every piece once."""
    import torch
    import transformers

    folder = checkpoints._download(ROBERTA)
    model = transformers.AutoModel.from_pretrained(folder)
    windows = transformers.AutoTokenizer.from_pretrained(folder)(
        list(texts), truncation=True, max_length=320, return_overflowing_tokens=True
    ).input_ids
    with torch.inference_mode():
        plain = cost.seconds(lambda: [model(torch.tensor([ids])) for ids in windows], 1)
    docs, pipe = list(base.pipe(texts)), make_pipe(weights="en_context")
    times = {"roberta-base's plain forward pass": plain}
    times["en_context"] = cost.seconds(lambda: list(pipe.pipe(docs)), 2)
    can, network._can = network._can, lambda device, instructions: False
    checkpoints.load_network.cache_clear()
    times["en_context in 32-bit floats"] = cost.seconds(lambda: list(pipe.pipe(docs)), 2)
    network._can = can
    checkpoints.load_network.cache_clear()
    theirs = cost.seconds(lambda: list(base.pipe(texts)))
    rows = [[name, f"{seconds / theirs:.1f}"] for name, seconds in times.items()]
    print_table("The encoder, on every fifth document", ["Work", "Time over the base's"], rows)


def report_scale(base: Language, data: Path) -> None:
    """Print how time and memory grow with the text, and the cost of starting."""
    nlp = spacy.load(f"en_{base.meta['name']}", vocab=base.vocab)
    nlp.add_pipe("bpm_coref")
    text = corpora.asset(data, "litbank/original/145_middlemarch.txt").read_text("utf-8")
    book, pipe, context = cost.parse_book(nlp, text), make_pipe(), make_pipe(weights="en_context")
    peak = cost.peak_megabytes(pipe, book)
    results = {f"Extra peak memory, Middlemarch ({len(book):,} tokens)": f"{peak:.0f} MB"}
    book.spans.clear()
    part = book[:_CONTEXT_TOKENS].as_doc()
    context(book[:100].as_doc())
    for name, own in zip(COMPARED, (pipe, context), strict=True):
        results[f"The same for {len(part):,} tokens, {name}"] = (
            f"{cost.peak_megabytes(own, part):.0f} MB"
        )
    results["Time a token, 100,000 tokens over 10,000"] = f"{cost.growth(pipe, book, 10_000):.2f}"
    for name, doc in cost.awkward_docs(base, book, 50_000).items():
        results[f"Time a token, 50,000 over 5,000, {name}"] = f"{cost.growth(pipe, doc, 5_000):.2f}"
    importing, loading, first_call = cost.start_up(f"en_{base.meta['name']}")
    results["`add_pipe` and the first call, over `spacy.load`"] = f"{first_call / loading:.2f}"
    results["The same with importing `spacy_bpm`"] = f"{(first_call + importing) / loading:.2f}"
    print_table("Scale and start-up", ["Measure", "Result"], list(results.items()))
