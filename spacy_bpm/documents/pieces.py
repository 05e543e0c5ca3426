"""Cut a tidy text into pieces that spaCy can tokenize and parse in little time and memory."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..spans.store import RUN_DATA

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

Move = Callable[[int, int], tuple[int, int]]  # From a span's token bounds to those in another Doc.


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
    """Return one Doc with all that pipes have noted on consecutive pieces, but their tensors."""
    if len(docs) == 1:
        return docs[0]
    exclude = ["tensor", "user_data"]
    whole = Doc.from_docs(docs, ensure_whitespace=False, exclude=exclude)  # type: ignore[call-arg]
    copy_hooks(docs[0], whole)
    for label in dict.fromkeys(label for doc in docs for label in doc.cats):
        scored = [doc for doc in docs if label in doc.cats]
        weights = [max(len(doc), 1) for doc in scored]
        whole.cats[label] = float(np.average([doc.cats[label] for doc in scored], weights=weights))
    for key, group in whole.spans.items():
        # An attribute of a group, such as spancat's scores, has an entry for each span.
        parts = [doc.spans[key].attrs for doc in docs if key in doc.spans]
        for name, values in _by_key(parts).items():
            is_array = isinstance(values[0], np.ndarray) and values[0].ndim
            group.attrs[name] = np.concatenate(values) if is_array else _merged(name, values)
    firsts = accumulate(map(len, docs), initial=0)
    moved = (
        moved_user_data(doc, whole, lambda start, end, by=first: (start + by, end + by))  # type: ignore[misc]
        for doc, first in zip(docs, firsts, strict=False)
    )
    whole.user_data.update({key: _merged(key, values) for key, values in _by_key(moved).items()})
    return whole


def _by_key(mappings: Iterable[dict[Any, Any]]) -> dict[Any, list[Any]]:
    values: dict[Any, list[Any]] = {}
    for mapping in mappings:
        for key, value in mapping.items():
            values.setdefault(key, []).append(value)
    return values


def _merged(key: Any, values: list[Any]) -> Any:
    """Return the value of the whole text, given those of its pieces."""
    first, *others = [value for value in values if value is not None] or [None]
    if all(_is_same(first, other) for other in others):
        return first
    if all(type(other) is type(first) for other in others):
        if type(first) in (list, tuple, set):
            return type(first)(item for value in (first, *others) for item in value)
        if type(first) is dict:
            return {name: _merged(key, own) for name, own in _by_key([first, *others]).items()}
    name = key[1] if isinstance(key, tuple) and key[0] == "._." else key
    warnings.warn(
        f"The pieces of a long text have different values for {name!r}, and the Doc has the "
        "first. Move the pipe that sets it after bpm_coref, where it sees the whole text.",
        stacklevel=2,
    )
    return first


def _is_same(first: Any, second: Any) -> bool:
    try:
        return bool(np.all(first == second))
    except ValueError:  # Arrays of other shapes, or in a list.
        return False


def copy_hooks(source: Doc, target: Doc) -> None:
    for name in ("user_hooks", "user_span_hooks", "user_token_hooks"):
        getattr(target, name).update(getattr(source, name))


def moved_user_data(source: Doc, target: Doc, move: Move) -> dict[Any, Any]:
    """Return the user data of `source`, extension values included, as `target` would hold it."""

    def moved(value: Any) -> Any:
        if isinstance(value, Span) and value.doc is source:
            bounds = move(value.start, value.end)
            return Span(target, *bounds, value.label, kb_id=value.kb_id, span_id=value.id)
        if isinstance(value, Token) and value.doc is source:
            return target[min(move(value.i, value.i + 1)[0], len(target) - 1)]
        if type(value) in (list, tuple, set):
            return type(value)(map(moved, value))
        return {key: moved(item) for key, item in value.items()} if type(value) is dict else value

    data = {}
    offsets: Any = source.to_array("IDX").astype(np.int64) if source.user_data else ()
    for key, value in source.user_data.items():
        # The key of a token's or a span's extension holds its character offsets.
        if isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and key[2] is not None:
            is_token = key[3] is None
            first, stop = offsets.searchsorted([key[2], key[2] + 1 if is_token else key[3]])
            span = target[slice(*move(int(first), int(stop)))]
            if key == RUN_DATA or not len(span):
                continue
            key = (*key[:2], span.start_char, None if is_token else span.end_char)
        data[key] = moved(value)
    return data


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
