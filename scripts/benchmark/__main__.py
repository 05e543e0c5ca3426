"""Print the benchmark's tables."""

import os

# Before NumPy loads, so that both pipelines run on one thread.
os.environ.update(
    dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
)

from pathlib import Path

import spacy

from spacy_bpm.errors import BpmError
from spacy_bpm.training.corpus import read_docs

from .. import corpora
from ..running import run
from ..scoring import make_pipe
from .across import report_across, report_across_time
from .characters import report_characters
from .cost_tables import report_scale, report_time
from .descriptions import report_descriptions
from .documents import report_documents
from .english import report_bases_and_finders, report_gum, report_other_data
from .fine_tuning import report_fine_tuning
from .follow_ups import report_follow_ups
from .languages import report_languages
from .long_lists import report_chat, report_long_lists
from .quotations import report_quotations
from .search import report_search
from .split_antecedents import report_split_antecedents

BASE = "en_core_web_sm"
ENGLISH = "en_mini,en_max_margin,en_max_antecedent,en_context"


def benchmark(
    data: Path,
    corpus: Path,
    cases: Path,
    only: str = "",
    weights: str = ENGLISH,
    wordnet: Path = Path("/usr/share/wordnet"),
) -> None:
    """CORPUS is the converted folder, and CASES a folder of case files such as linking.tsv.

    --only takes "accuracy", "cost", or the names of reports with commas between them. --weights
    names the English weights that the reports gum, other, characters and time compare.
    """
    base, nlp = spacy.load(BASE), spacy.load(BASE)
    nlp.add_pipe("bpm_coref")
    cases = cases if cases.is_dir() else cases.parent
    splits = {name: read_docs(corpus / f"{name}.spacy", base.vocab) for name in ("dev", "test")}
    dev, compared = splits["dev"], weights.split(",")
    accuracy = {
        "descriptions": lambda: report_descriptions(
            compared, base, splits, data, cases / "descriptions.tsv"
        ),
        "gum": lambda: report_gum(splits, data, compared),
        "other": lambda: report_other_data(base, data, cases, compared),
        "bases": lambda: report_bases_and_finders(base, dev, data),
        "characters": lambda: report_characters(data, compared),
        "plurals": lambda: report_split_antecedents(make_pipe(), base, dev, data),
        "across": lambda: report_across(splits, data),
        "quotations": lambda: report_quotations(nlp, data),
        "follow-ups": lambda: report_follow_ups(nlp, data),
        "search": lambda: report_search(nlp, data),
        "languages": lambda: report_languages(corpus / "languages", cases / "languages.tsv"),
        "training": lambda: report_fine_tuning(base, dev, data, corpus, wordnet),
    }
    cost = {
        "time": lambda: report_time(base, data, compared),
        "scale": lambda: report_scale(base, data),
        "markup": lambda: report_documents(nlp, _paragraphs(data), runs=5),
        "merging": lambda: report_across_time(base),
        "hints": lambda: report_long_lists(base),
        "chat": lambda: report_chat(nlp),
    }
    reports = accuracy | cost
    names = {"": reports, "accuracy": accuracy, "cost": cost}.get(only) or only.split(",")
    if unknown := set(names) - set(reports):
        raise BpmError(f"There is no report {min(unknown)!r}. Name some of {', '.join(reports)}.")
    for name in names:
        reports[name]()


def _paragraphs(data: Path) -> list[str]:
    """Return about 2,000 words of Middlemarch, without hard wraps or marks for italics."""
    text = corpora.asset(data, "litbank/original/145_middlemarch.txt").read_text("utf-8")
    paragraphs = (" ".join(p.replace("_", "").split()) for p in text.split("\n\n"))
    return list(filter(None, paragraphs))[50:97]


run(benchmark)
