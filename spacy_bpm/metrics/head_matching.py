"""Match mentions by their heads, as the CorefUD scorer does by default."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from typing import Any, NamedTuple

from scipy.optimize import linear_sum_assignment

from ..errors import BpmError
from ..formats.document import Arc, Document, Offsets, move_mentions
from ..formats.trees import Tree, has_tree, syntax_of


class HeadedMention(NamedTuple):
    """A mention as a set of words and the one that is its head. Words can be sorted.

    `arcs` are the head's dependencies, where it is an empty node: the mention is then a zero.
    """

    words: frozenset[Any]
    head: Any
    arcs: frozenset[Arc] = frozenset()


# How well a predicted mention fits a gold one. At 0 they do not match.
Fit = Callable[[HeadedMention, HeadedMention], float]


def match_by_head(gold: Iterable[Any], predicted: Iterable[Any]) -> dict[Any, Any]:
    """Return what each predicted HeadedMention counts as, where that is not itself.

    The zeros of a sentence are paired first, by their dependencies. Then equal mentions match.
    The rest are paired among those with the same head, so that they cover as much as possible of
    each gold mention.
    """
    gold, predicted = set(gold), set(predicted)
    zeros = ([mention for mention in side if mention.arcs] for side in (gold, predicted))
    matches = _paired(*zeros, group=lambda zero: min(zero.arcs)[0], fit=_shared_arcs)
    keys, responses = gold - set(matches.values()), predicted - set(matches)
    matches |= _paired(keys - responses, responses - keys, group=lambda m: m.head, fit=_coverage)
    # A zero may equal a gold one that another fits as well and has taken.
    for mention in (predicted & gold) - keys - set(matches):
        matches[mention] = mention._replace(head=None)
    return {response: key for response, key in matches.items() if response != key}


def _paired(
    gold: Iterable[HeadedMention],
    predicted: Iterable[HeadedMention],
    *,
    group: Callable[[HeadedMention], Any],
    fit: Fit,
) -> dict[HeadedMention, HeadedMention]:
    """Pair the mentions of each group one to one, for the highest sum of their fits."""
    groups: defaultdict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((gold, predicted)):
        for mention in sorted(mentions, key=lambda m: (min(m.words), max(m.words), len(m.words))):
            groups[group(mention)][side].append(mention)
    matches = {}
    for keys, responses in groups.values():
        if keys and responses:
            costs = [[-fit(key, response) for response in responses] for key in keys]
            pairs = zip(*linear_sum_assignment(costs), strict=True)
            matches.update({responses[r]: keys[k] for k, r in pairs if costs[k][r]})
    return matches


def _coverage(key: HeadedMention, response: HeadedMention) -> float:
    return len(key.words & response.words) / len(key.words)


def _shared_arcs(key: HeadedMention, response: HeadedMention) -> float:
    """As in the CorefUD scorer, whole arcs weigh ten times as much as their parents alone."""
    parents = ({arc[:2] for arc in zero.arcs} for zero in (key, response))
    return 10 * _dice(key.arcs, response.arcs) + _dice(*parents)


def _dice(first: Set[Any], second: Set[Any]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def headed_chains(document: Document, tree: Tree) -> list[list[HeadedMention]]:
    """Return the document's chains with heads: those that its file names, or else the tree's.

    Dropped pronouns and discontinuous mentions are among them, as in the CorefUD scorer.
    """
    chains = [[headed(m[:2], document, tree) for m in chain] for chain in document.chains]
    by_anchor: dict[Offsets | str, list[HeadedMention]] = {
        mention[:2]: found
        for chain, found in zip(document.chains, chains, strict=True)
        for mention in chain
    }
    for anchor, words, head in document.spanless:
        if anchor not in by_anchor:
            chains.append(by_anchor.setdefault(anchor, []))
        head = head or min(words)
        by_anchor[anchor].append(HeadedMention(words, head, document.arcs.get(head, frozenset())))
    return chains


def headed(bounds: Offsets, document: Document, tree: Tree) -> HeadedMention:
    """Return one of the document's mentions with its words and its head."""
    span = tree.span(*bounds)
    if not span:
        return HeadedMention(frozenset([bounds]), bounds)
    head = document.heads.get(bounds) or tree.words[tree.head(span)][:2]
    words = frozenset(tree.words[i][:2] for i in span)
    return HeadedMention(words, head, document.arcs.get(head, frozenset()))


def on_gold_bounds(gold: Document, predicted: Document) -> Document:
    """Return the prediction with the bounds of its gold match for each mention that has one."""
    tree = shared_tree(gold, predicted)
    keys, responses = (
        {headed(m[:2], side, tree): m[:2] for chain in side.chains for m in chain}
        for side in (gold, predicted)
    )
    found = match_by_head(keys, responses).items()
    matches = {responses[response]: keys[key] for response, key in found if key in keys}
    moved = replace(predicted)
    move_mentions(moved, lambda bounds: matches.get(bounds, bounds))
    return moved


def shared_tree(gold: Document, predicted: Document) -> Tree:
    """Return the tree in which both sides' heads are found: the gold one, if there is one."""
    for document in (gold, predicted):
        if has_tree(document):
            return Tree(syntax_of(document))
    if not (gold.names_heads and predicted.names_heads):
        raise BpmError(
            f"Matching by head needs a dependency tree, and neither side of {gold.name!r} has one. "
            "Name a pipeline that parses the text (--model), or match exactly."
        )
    return Tree(syntax_of(gold))
