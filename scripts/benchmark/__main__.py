"""Print the benchmark's tables."""

import os

# Before NumPy loads, so that both pipelines run on one thread.
os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
)

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example

from spacy_bpm.formats import Document, to_docs
from spacy_bpm.formats.spacy_docs import DOCUMENT_KEY
from spacy_bpm.linker.weights import SHIPPED
from spacy_bpm.training.corpus import read_docs

from .. import corpora
from ..running import run
from ..scoring import SCORE_COLUMNS, make_pipe, predict, print_table, score_row
from . import accuracy, cost

BASE = "en_core_web_sm"
OTHER_BASES = ("en_core_web_md", "en_core_web_lg", "en_core_web_trf")


def benchmark(data: Path, corpus: Path, cases: Path, only: str = "") -> None:
    """CORPUS is the converted folder. --only takes "accuracy" or "cost"."""
    base = spacy.load(BASE)
    if only != "cost":
        report_ontogum(base, data, corpus)
        report_pronouns(base, data, cases)
    if only != "accuracy":
        report_cost(base, data)


def report_ontogum(base: Language, data: Path, corpus: Path) -> None:
    splits = {name: read_docs(corpus / f"{name}.spacy", base.vocab) for name in ("dev", "test")}
    runs = {
        (w, name): predict(make_pipe(weights=w), splits[name]) for w in SHIPPED for name in splits
    }
    rows = [[*key, *score_row(x), f"{accuracy.confidence_error(x):.3f}"] for key, x in runs.items()]
    print_table("OntoGUM", ["Weights", "Split", *SCORE_COLUMNS, "Calibration error"], rows)

    pipe = make_pipe()
    by_genre = defaultdict(list)
    for example in runs[SHIPPED[0], "dev"] + runs[SHIPPED[0], "test"]:
        by_genre[corpora.genre_of(example.reference.user_data[DOCUMENT_KEY]["id"])].append(example)
    rows = [
        [genre, "no" if genre in corpora.NON_COMMERCIAL else "yes", score_row(examples)[-1]]
        for genre, examples in sorted(by_genre.items())
    ]
    print_table("OntoGUM dev and test by genre", ["Genre", "Trained on", "CoNLL"], rows)

    bases = {
        BASE: base,
        f"{BASE}, tagger and parser only": spacy.load(BASE, enable=["tok2vec", "tagger", "parser"]),
    }
    bases |= {name: spacy.load(name) for name in OTHER_BASES if spacy.util.is_package(name)}
    dev = corpora.gum(data, "dev")
    rows = [
        [name, *score_row(predict(pipe, list(to_docs(dev, nlp))))] for name, nlp in bases.items()
    ]
    print_table("OntoGUM dev by base pipeline", ["Base", *SCORE_COLUMNS], rows)

    rows = []
    for name in ("FullPhrases", "NounChunks"):
        variant = make_pipe(mentions={"@misc": f"spacy_bpm.{name}.v1"})
        recall = [f"{share:.1f}" for share in accuracy.finder_recall(variant, splits["dev"])]
        rows.append([name, *recall, score_row(predict(variant, splits["dev"]))[-1]])
    print_table("OntoGUM dev by mention finder", ["Finder", "Recall", "By head", "CoNLL"], rows)

    row = score_row(predict(pipe, list(to_docs(corpora.litbank(data, "dev"), base))))
    print_table(
        "LitBank dev. It marks only people, places, facilities, vehicles and organisations, so "
        "only its marked mentions are scored, and the figure cannot be compared with OntoGUM's",
        SCORE_COLUMNS,
        [row],
    )


def report_pronouns(base: Language, data: Path, cases: Path) -> None:
    pipe = make_pipe()

    def resolved(documents: Iterable[Document]) -> list[Example]:
        return predict(pipe, list(to_docs(documents, base)))

    validation = list(corpora.gap(data, "validation"))
    gap = accuracy.gap_f1(validation, pipe.pipe(base.pipe(d.text for d in validation)))
    rows = [[f"GAP validation F1, {key}", f"{value:.1f}"] for key, value in gap.items()]
    rows.append(["GAP, feminine over masculine", f"{gap['feminine'] / gap['masculine']:.2f}"])
    for stereotype in ("pro", "anti"):
        share = accuracy.winobias_accuracy(resolved(corpora.winobias(data, stereotype)))
        rows.append([f"WinoBias dev, type 2, {stereotype}-stereotyped", f"{share:.1f}"])
    passed = [accuracy.passes(example) for example in resolved(corpora.marked_texts(cases))]
    rows.append([f"Cases in {cases.name}", f"{sum(passed)} of {len(passed)}"])
    print_table("Pronouns and plain sentences", ["Measure", "Result"], rows)


def report_cost(base: Language, data: Path) -> None:
    pipe = make_pipe()
    documents = corpora.gum(data, "dev")
    texts = [document.text for document in documents]
    short = [
        document.text[start:end].strip()
        for document in documents
        for start, end in zip(
            document.sentence_starts[::2], document.sentence_starts[2::2], strict=False
        )
    ]
    rows = []
    for name, sample, batched in [
        ("Documents, `nlp.pipe`", texts, True),
        ("Documents, one call each", texts, False),
        ("Two sentences, `nlp.pipe`", short, True),
        ("Two sentences, one call each", short, False),
    ]:
        theirs, ours = cost.relative_time(base, pipe, sample, batched=batched)
        rows.append([name, f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.3f}"])
    print_table("Time, in microseconds a token", ["Texts", BASE, "bpm_coref", "Ratio"], rows)

    nlp = spacy.load(BASE, vocab=base.vocab)
    nlp.add_pipe("bpm_coref")
    text = corpora.asset(data, "litbank/original/145_middlemarch.txt").read_text("utf-8")
    book = cost.parse_book(nlp, text)
    rows = [
        [
            f"Extra peak memory, Middlemarch ({len(book):,} tokens)",
            f"{cost.peak_megabytes(pipe, book):.0f} MB",
        ]
    ]
    book.spans.clear()
    rows.append(
        ["Time a token, 100,000 tokens over 10,000", f"{cost.growth(pipe, book, 10_000):.2f}"]
    )
    for name, doc in cost.awkward_docs(base, book, 50_000).items():
        rows.append(
            [f"Time a token, 50,000 over 5,000, {name}", f"{cost.growth(pipe, doc, 5_000):.2f}"]
        )
    importing, loading, first_call = cost.start_up(BASE)
    rows.append(["`add_pipe` and the first call, over `spacy.load`", f"{first_call / loading:.2f}"])
    rows.append(
        ["The same with importing `spacy_bpm`", f"{(first_call + importing) / loading:.2f}"]
    )
    print_table("Scale and start-up", ["Measure", "Result"], rows)


run(benchmark)
