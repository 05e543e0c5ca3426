"""What reading a document's markup costs, beside `process` on the same prose as plain text."""

import html
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial

from spacy.language import Language

from spacy_bpm import process, resolve

from ..scoring import print_table
from .cost import seconds

CUE_WORDS = 8


def with_emphasis(paragraph: str, opening: str, closing: str) -> str:
    words = enumerate(paragraph.split(), 1)
    return " ".join(word if i % 10 else f"{opening}{word}{closing}" for i, word in words)


def cues(paragraphs: Sequence[str], decimal: str, voice: str) -> str:
    lines = [
        voice.format(number % 2) + " ".join(words[i : i + CUE_WORDS])
        for number, words in enumerate(map(str.split, paragraphs))
        for i in range(0, len(words), CUE_WORDS)
    ]
    times = [
        f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}{decimal}000" for n in range(len(lines) + 1)
    ]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{x}\n\n" for n, x in enumerate(lines))


WRITERS: dict[str, Callable[[Sequence[str]], str]] = {
    "markdown": lambda ps: "\n\n".join(with_emphasis(p, "[", "](/a)") for p in ps),
    "html": lambda ps: "\n".join(
        f"<p>{with_emphasis(html.escape(p, False), '<a href=/a>', '</a>')}</p>" for p in ps
    ),
    "transcript": lambda ps: "\n".join(f"[10:02] Speaker {i % 2}: {p}" for i, p in enumerate(ps)),
    "vtt": lambda ps: "WEBVTT\n\n" + cues(ps, ".", "<v Speaker {}>"),
    "srt": lambda ps: cues(ps, ",", ""),
    "email": lambda ps: "From: Ana <ana@example.org>\n\n" + "\n\n".join(ps),
}


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def report_documents(nlp: Language, paragraphs: Sequence[str], runs: int = 5) -> None:
    """Print each format's time over plain text's, and how time and memory grow with size.

    `nlp` has a `bpm_coref`, and `paragraphs` are a few thousand words of prose without markup.
    """

    def work(text: str, format: str) -> None:
        resolve(process(nlp, text, format=format))

    rows = []
    for format, write in WRITERS.items():
        plain = partial(work, "\n\n".join(paragraphs), "text")
        small, large = (partial(work, write(list(paragraphs) * n), format) for n in (1, 10))
        # The runs take turns, so that a busy moment does not fall on one side alone.
        times = [(seconds(plain, 1), seconds(small, 1)) for _ in range(runs)]
        plain_time, small_time = map(min, zip(*times, strict=True))
        figures = (
            small_time / plain_time,
            seconds(large, 2) / small_time,
            peak_bytes(large) / peak_bytes(small),
        )
        rows.append([f"`{format}`", *(f"{figure:.2f}" for figure in figures)])
    header = ["Format", "Time over plain text's", "Time at 10 times the size", "Memory at 10 times"]
    print_table("Documents: `process` and `resolve`", header, rows)
