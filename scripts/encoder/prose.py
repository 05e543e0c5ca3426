"""Read the unlabelled prose among the assets, as passages of a few hundred words."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..corpora import WHOLE_BOOKS, asset

_WORDS_A_PASSAGE = 550
_LEAST_WORDS = 40
_BLANK_LINE = re.compile(r"\n\s*\n")
_IN_GUM_DEV = "r569"
# The benchmark measures the characters and the cost of these two.
_MEASURED_BOOKS = ("1342_", "145_")
# A book's first passages are its title pages, and then the opening that LitBank labels.
_OPENING_PASSAGES = 8


def passages(data: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of every passage. A name starts with the passage's source."""
    for source, read in _SOURCES.items():
        for name, paragraphs in read(data):
            own = list(enumerate(gathered(paragraphs)))
            for number, text in own[_OPENING_PASSAGES if source == "book" else 0 :]:
                yield f"{source}/{name}/{number}", text


def titles(data: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and the title of the texts that come with one."""
    for number, article in enumerate(_articles(data)):
        yield f"wikipedia/{number}", article["title"]
    for name, text in _files(data, "prose/stories", r"\d.*\.md"):
        yield f"story/{name.partition('_')[0]}", text.partition("\n")[0].lstrip("# ")
    for name, text in _files(data, "prose/18f", r"\d.*\.md"):
        if title := re.search(r"(?ms)^title:[\s>|-]*(.*?)\n(?=\S)", text):
            yield f"blog/{name[:24]}", " ".join(title[1].split()).strip("\"'")


def gathered(paragraphs: Iterable[str]) -> Iterator[str]:
    """Join whole paragraphs into passages, without their hard line breaks."""
    held: list[list[str]] = []
    for words in filter(None, map(str.split, paragraphs)):
        if held and sum(map(len, held)) + len(words) > _WORDS_A_PASSAGE:
            yield "\n\n".join(map(" ".join, held))
            held = []
        held.append(words)
    if sum(map(len, held)) >= _LEAST_WORDS:
        yield "\n\n".join(map(" ".join, held))


Texts = Iterator[tuple[str, list[str]]]


def _files(data: Path, folder: str, names: str = ".*") -> Iterator[tuple[str, str]]:
    paths = (path for path in asset(data, folder).rglob("*.*") if re.fullmatch(names, path.name))
    for path in sorted(paths, key=lambda path: path.name):
        yield path.stem, path.read_text("utf-8-sig", "replace")


def _wikinews(data: Path) -> Texts:
    for path in sorted(asset(data, "tne").glob("*.jsonl.gz")):
        for article in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            if article["id"] != _IN_GUM_DEV:
                yield article["id"], article["text"].splitlines()


def _articles(data: Path) -> Iterator[dict[str, Any]]:
    for name, text in _files(data, "prose/re-docred", r"(dev|test)_revised.json|texts.jsonl"):
        yield from (
            map(json.loads, text.strip().split("\n")) if name == "texts" else json.loads(text)
        )


def _wikipedia(data: Path) -> Texts:
    """The introductions come as tokens, so their spacing is restored."""
    for number, article in enumerate(_articles(data)):
        text = " ".join(word for sentence in article["sents"] for word in sentence)
        text = re.sub(r'" ([^"]+) "', r'"\1"', text).replace(" - ", "-")
        text = re.sub(r"([(\[$£]) ", r"\1", re.sub(r" ([.,:;!?%)\]]|['’]s\b|n't)", r"\1", text))
        yield str(number), [text]


def _newspaper(data: Path) -> Texts:
    for name, text in _files(data, "prose/onestop", r".*-(adv|ele)\.txt"):
        yield name, text.splitlines()


def _stories(data: Path) -> Texts:
    for name, text in _files(data, "prose/stories", r"\d.*\.md"):
        _title, *pages, _credits = text.split("##")
        yield name.partition("_")[0], pages


def _blog(data: Path) -> Texts:
    for name, text in _files(data, "prose/18f", r"\d.*\.md"):
        body = text.split("---", 2)[-1]
        body = re.sub(r"(?s)```.*?```|\{%.*?%\}|\{\{.*?\}\}|<[^<>]*>|!\[[^]]*\]\([^)]*\)", "", body)
        body = re.sub(r"\[([^]]*)\](?:\([^)]*\)|\[[^]]*\])", r"\1", body)
        body = re.sub(r"(?m)^\s*(?:[-*]|\d+\.) +", "\n\n", body)
        yield name[:24], _BLANK_LINE.split(re.sub(r"(?m)^[#>]+|[*`\\]|^[-=]{3,}", "", body))


def _speeches(data: Path) -> Texts:
    """A speech is one line, so every six sentences make a paragraph."""
    for name, text in _files(data, "prose/sotu", r"(19[7-9]|20).*\.txt"):
        sentences = re.split(r"(?<=[a-z]{3}[.!?]) +", text)
        yield name[:4], [" ".join(sentences[k : k + 6]) for k in range(0, len(sentences), 6)]


def _books(data: Path) -> Texts:
    for name, text in _files(data, "litbank/original", f"({'|'.join(WHOLE_BOOKS)})_.*"):
        if not name.startswith(_MEASURED_BOOKS):
            body = re.split(r"(?i)end of (?:the |this )?project gutenberg", text)[0]
            yield name.partition("_")[0], _BLANK_LINE.split(body.replace("_", ""))


_SOURCES = {
    "wikinews": _wikinews,
    "wikipedia": _wikipedia,
    "newspaper": _newspaper,
    "story": _stories,
    "blog": _blog,
    "speech": _speeches,
    "book": _books,
}
