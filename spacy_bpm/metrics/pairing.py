"""Match predicted documents with gold ones, and put both on the same text."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, takewhile
from operator import is_

from ..errors import BpmError
from ..formats import Document, Mention, Report
from ..formats.document import READING_KEY, Offsets, Pair, Spanless, without_labels
from ..formats.reading import names_of, on_tokens_of
from ..formats.rereading import as_read, layout_of
from ..util.text import counted, some_of


def pair_documents(
    gold: list[Document], predicted: list[Document], report: Report, *, skip_missing: bool = False
) -> Iterator[Pair]:
    """Pair by id. If the two sides share none but are equally many, pair by text or in order."""
    waiting: defaultdict[str, deque[Document]] = defaultdict(deque)
    for document in predicted:
        waiting[document.name].append(document)
    matches: list[Document | None] = []
    for document in gold:
        queue = next((waiting[name] for name in names_of(document) if waiting.get(name)), None)
        matches.append(queue.popleft() if queue else None)
    if not any(matches):
        if len(gold) != len(predicted):
            raise BpmError(
                f"No predicted document ({some_of([d.name for d in predicted])}) has the id of a "
                f"gold one ({some_of([d.name for d in gold])}). Give both the same ids, or the "
                "same documents in the same order."
            )
        matches, waiting = [*_in_order_of(gold, predicted)], defaultdict(deque)
        if len(gold) > 1:
            how = "in order" if all(map(is_, matches, predicted)) else "by their text"
            report.notes.append(f"The two sides share no id, so documents were paired {how}.")
    missing = [document.name for document, match in zip(gold, matches, strict=True) if not match]
    if missing:
        outcome = (
            "They are not scored."
            if skip_missing
            else "Their chains count as missed; --skip-missing leaves them out."
        )
        report.notes.append(
            f"No prediction for {counted(len(missing), 'gold document')}: {some_of(missing)}. "
            + outcome
        )
    if extra := [document.name for queue in waiting.values() for document in queue]:
        report.notes.append(
            f"No gold for {counted(len(extra), 'predicted document')}: {some_of(extra)}. "
            "They are not scored."
        )
    for document, match in zip(gold, matches, strict=True):
        if match:
            yield on_one_text(document, match)
        elif not skip_missing:
            yield document, without_labels(document)


def _in_order_of(gold: list[Document], predicted: list[Document]) -> list[Document]:
    """Return the predictions in the order of the gold texts, if they are the same texts."""
    wanted, offered = (["".join(_read(d).text.split()) for d in side] for side in (gold, predicted))
    if sorted(wanted) != sorted(offered) or not all(document.has_words for document in gold):
        return predicted
    waiting: defaultdict[str, deque[Document]] = defaultdict(deque)
    for text, document in zip(offered, predicted, strict=True):
        waiting[text].append(document)
    return [waiting[text].popleft() for text in wanted]


def _read(document: Document) -> Document:
    """Return the document on the text that a pipeline reads, if it came from one with markup."""
    layout = layout_of(document) if document.fields.get(READING_KEY) else None
    return as_read(document, layout) if layout and layout.layers else document


def on_one_text(gold: Document, predicted: Document) -> Pair:
    """Return the pair with the mentions of both sides as offsets into the same text."""
    if gold.text == predicted.text or not (gold.has_words or predicted.has_words):
        return gold, predicted
    if not gold.has_words:
        return on_tokens_of(gold, predicted), predicted
    if same_but_for_spacing(gold.text, predicted.text):
        return gold, _respaced(predicted, gold)
    if same_but_for_spacing((prose := _read(gold)).text, (other := _read(predicted)).text):
        return on_one_text(prose, other)
    if not predicted.has_words or _same_but_for_spelling(gold.words, predicted.words):
        return gold, on_tokens_of(predicted, gold)
    first, second = " ".join(gold.text.split()), " ".join(predicted.text.split())
    shared = sum(takewhile(bool, map(str.__eq__, first, second)))
    start = max(0, shared - 15)
    raise BpmError(
        f"The gold text of {gold.name} has {first[start : start + 40]!r} where the predicted text "
        f"of {predicted.name} has {second[start : start + 40]!r}. Score predictions for the same "
        "texts, under the same ids."
    )


def _same_but_for_spelling(first: list[str], second: list[str]) -> bool:
    """Say whether only some tokens differ, as where a tool writes "-LRB-" for "("."""
    return len(first) == len(second) and sum(map(str.__eq__, first, second)) > len(first) / 2


def _respaced(predicted: Document, gold: Document) -> Document:
    without_spaces = offsets_without_spaces(predicted.text)
    places = [index for index, character in enumerate(gold.text) if not character.isspace()]

    def move(start: int, end: int) -> Offsets:
        first, stop = without_spaces(start, end)
        return places[first], places[stop - 1] + 1

    def move_node(node: tuple[int, ...]) -> tuple[int, ...]:
        if len(node) == 2:
            return move(*node)
        end = move(0, node[0])[1] if node[0] else 0  # An empty node stands at the end of a word.
        return end, end, *node[2:]

    return replace(
        without_labels(gold),
        id=predicted.id,
        part=predicted.part,
        heads={move(*bounds): move_node(head) for bounds, head in predicted.heads.items()},
        arcs={move_node(node): arcs for node, arcs in predicted.arcs.items()},
        spanless=[
            Spanless(
                chain if isinstance(chain, str) else move(*chain),
                frozenset(map(move_node, words)),
                head and move_node(head),
            )
            for chain, words, head in predicted.spanless
        ],
        chains=[[Mention(*move(m.start, m.end)) for m in chain] for chain in predicted.chains],
        antecedents={move(*a): move(*b) for a, b in predicted.antecedents.items()},
    )


def same_but_for_spacing(first: str, second: str) -> bool:
    # spaCy's augmenters may change letter case on one side of an Example.
    first, second = "".join(first.split()), "".join(second.split())
    return len(first) == len(second) and first.lower() == second.lower()


def offsets_without_spaces(text: str) -> Callable[[int, int], Offsets]:
    """Return a function from offsets in `text` to offsets in `text` with its whitespace removed."""
    before = list(accumulate((not character.isspace() for character in text), initial=0))
    return lambda start, end: (before[start], before[end])
