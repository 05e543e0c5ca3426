"""Cut a tidy text into pieces that spaCy can tokenize and parse in little time and memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

PIECE_LENGTH = 20_000
# The tokenizer takes quadratic time in the length of a string with no space.
LONGEST_WORD = 400

# Where a piece may end, best first. The full stop after a short word may be an
# abbreviation's, so such a place is a worse one.
PIECE_ENDS = [
    re.compile(r"\n\n"),
    re.compile(r"""(?<=[a-z]{4})[.!?]["')]{0,3} (?=["'(]{0,3}[A-Z])"""),
    re.compile(r"""[.!?;]["')]{0,3} """),
    re.compile(" "),
]
OVERLONG_WORD = re.compile(rf"(?<!\S)\S{{{LONGEST_WORD + 1},}}")

BATCH_TOKENS = 4_000


def cut_into_pieces(text: str, length: int = PIECE_LENGTH) -> Iterator[str]:
    """Yield one or more pieces of at most `length` characters that add up to `text`."""
    start = 0
    while len(text) - start > length:
        end = best_end(text, start + length // 2, start + length)
        yield text[start:end]
        start = end
    yield text[start:]


def best_end(text: str, earliest: int, latest: int) -> int:
    for pattern in PIECE_ENDS:
        ends = [match.end() for match in pattern.finditer(text, earliest, latest)]
        if ends:
            return ends[-1]
    return latest


def tokenize(nlp: Language, piece: str) -> Doc:
    cuts = [
        cut
        for word in OVERLONG_WORD.finditer(piece)
        for cut in range(word.start() + LONGEST_WORD, word.end(), LONGEST_WORD)
    ]
    return join([nlp.tokenizer(piece[a:b]) for a, b in pairwise([0, *cuts, len(piece)])])


def join(docs: list[Doc]) -> Doc:
    """Return one Doc with the token annotations and span groups of consecutive pieces."""
    if len(docs) == 1:
        return docs[0]
    exclude = ["tensor", "user_data"]
    return Doc.from_docs(docs, ensure_whitespace=False, exclude=exclude)  # type: ignore[call-arg]


def in_batches(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """Batch by tokens, which is what the parser's memory grows with."""
    batch: list[Doc] = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if tokens >= BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def run_pipes(nlp: Language, names: list[str], docs: list[Doc]) -> list[Doc]:
    return list(nlp.pipe(docs, disable=[name for name in nlp.pipe_names if name not in names]))


def without_tensor(doc: Doc) -> Doc:
    """Drop the networks' hidden states, which are several times the size of the Doc."""
    doc.tensor = np.zeros((0,), dtype=np.float32)
    doc.user_data.pop(("._.", "trf_data", None, None), None)  # type: ignore[call-overload]
    return doc
