"""What resolving does for search: BM25 over sentences, with model-written questions."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.language import Language

from spacy_bpm import process, resolve
from spacy_bpm.errors import BpmError

from ..encoder.convert import LABELS
from ..encoder.prose import passages, titles
from ..markup import read_cases
from ..scoring import print_table
from .follow_ups import content_words

_QUESTIONS = Path(__file__).with_name("search.tsv")
# Chunks do not depend on a parser, so that a question's offset always names the same sentence.
_SENTENCE = re.compile(r"\S.*?(?:[a-z\d)]{2}[.!?]+[\"”’]?(?= [\"“‘]?[A-Z])|$)", re.MULTILINE)
_K1, _B = 1.2, 0.75


class Text(NamedTuple):
    name: str
    title: str
    body: str


class Bm25:
    """An index of chunks, without stop words or stemming."""

    def __init__(self, chunks: Sequence[str]) -> None:
        counts = [Counter(content_words(chunk)) for chunk in chunks]
        lengths = np.array([words.total() for words in counts])
        self.damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)
        for i, words in enumerate(counts):
            for word, count in words.items():
                self.postings[word][i] = count

    def rank(self, question: str, answer: int) -> int:
        """Return the place of the chunk `answer`, from 1. It loses every tie."""
        scores = np.zeros(len(self.damping))
        for word in sorted(set(content_words(question))):
            found = self.postings[word]
            rarity = log(1 + (len(scores) - len(found) + 0.5) / (len(found) + 0.5))
            for i, count in found.items():
                scores[i] += rarity * count * (_K1 + 1) / (count + self.damping[i])
        return int((scores >= scores[answer]).sum())


def unseen_texts(data: Path) -> Iterator[Text]:
    """Yield the opening passage of each titled text of which the encoder learned nothing."""
    uses = {name: use for name, _, use, _ in read_cases(LABELS / "prose.tsv")}
    learned = {name.rpartition("/")[0] for name, use in uses.items() if use == "train"}
    title_of = dict(titles(data))
    for name, body in passages(data):
        text = name.removesuffix("/0")
        if name in uses and text in title_of and text not in learned:
            yield Text(text, title_of[text], body)


def report_search(nlp: Language, data: Path) -> None:
    """Print how often the sentence that answers a question comes first, or among the first five."""
    chunks: dict[str, list[str]] = defaultdict(list)
    headings: list[str] = []
    places = {}
    for name, title, body in unseen_texts(data):
        doc = process(nlp, body)
        for found in _SENTENCE.finditer(body):
            sentence = doc.char_span(*found.span(), alignment_mode="expand")
            assert sentence is not None
            places[name, str(found.start()), _checksum(found[0])] = len(headings)
            headings.append(title)
            chunks["Raw"].append(found[0])
            chunks["Resolved"].append(resolve(sentence).text)
            chunks["With descriptions"].append(resolve(sentence, descriptions=True).text)
    questions = []
    for name, start, checksum, question in read_cases(_QUESTIONS):
        if (name, start, checksum) not in places:
            raise BpmError(
                f"The text {name} is not the one that the questions were written for. Fetch the "
                "assets at the commits that project.yml notes."
            )
        questions.append((question, places[name, start, checksum]))
    rows = []
    for kind, texts in chunks.items():
        titled = [f"{title}\n{text}" for title, text in zip(headings, texts, strict=True)]
        for has_title, index in (("no", Bm25(texts)), ("yes", Bm25(titled))):
            ranks = np.array([index.rank(*question) for question in questions])
            shares = (ranks == 1, ranks <= 5, 1 / ranks)
            rows.append([kind, has_title, *(f"{100 * share.mean():.1f}" for share in shares)])
    header = ["Text", "Title in front", "First", "Among five", "Mean reciprocal rank"]
    print_table(f"BM25: {len(questions)} questions over {len(headings)} sentences", header, rows)


def _checksum(sentence: str) -> str:
    return f"{zlib.crc32(sentence.encode()):08x}"
