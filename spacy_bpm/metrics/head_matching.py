"""Match mentions by their heads, as the CorefUD scorer does by default."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from ..errors import BpmError
from ..formats.document import Document, Offsets, move_mentions
from ..formats.trees import Tree, has_tree, syntax_of
from ..util.extras import import_extra


class HeadedMention(NamedTuple):
    """A mention as a set of words and the one that is its head. Words can be sorted."""

    words: frozenset[Any]
    head: Any


def match_by_head(gold: Iterable[Any], predicted: Iterable[Any]) -> dict[Any, Any]:
    """Return the gold HeadedMention for each predicted one that matches without being equal.

    Equal mentions match first. The rest are paired one to one among those with the same head,
    so that as much as possible of each gold mention is covered.
    """
    gold, predicted = set(gold), set(predicted)
    by_head: defaultdict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((gold - predicted, predicted - gold)):
        for mention in sorted(mentions, key=lambda m: (min(m.words), max(m.words), len(m.words))):
            by_head[mention.head][side].append(mention)
    assign = import_extra("scipy.optimize", "Scoring").linear_sum_assignment
    matches: dict[Any, Any] = {}
    for keys, responses in by_head.values():
        if keys and responses:
            costs = [[-len(k.words & r.words) / len(k.words) for r in responses] for k in keys]
            matches.update((responses[r], keys[k]) for k, r in zip(*assign(costs), strict=True))
    return matches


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
        by_anchor[anchor].append(HeadedMention(words, head or min(words)))
    return chains


def headed(bounds: Offsets, document: Document, tree: Tree) -> HeadedMention:
    """Return one of the document's mentions with its words and its head."""
    span = tree.span(*bounds)
    if not span:
        return HeadedMention(frozenset([bounds]), bounds)
    head = document.heads.get(bounds) or tree.words[tree.head(span)][:2]
    return HeadedMention(frozenset(tree.words[i][:2] for i in span), head)


def on_gold_bounds(gold: Document, predicted: Document) -> Document:
    """Return the prediction with the bounds of its gold match for each mention that has one."""
    tree = shared_tree(gold, predicted)
    keys, responses = (
        {headed(m[:2], side, tree): m[:2] for chain in side.chains for m in chain}
        for side in (gold, predicted)
    )
    matches = {responses[r]: keys[k] for r, k in match_by_head(keys, responses).items()}
    moved = replace(predicted)
    move_mentions(moved, lambda bounds: matches.get(bounds, bounds))
    return moved


def names_heads(document: Document) -> bool:
    """Say whether the document's file names the head of every mention."""
    return all(mention[:2] in document.heads for chain in document.chains for mention in chain)


def shared_tree(gold: Document, predicted: Document) -> Tree:
    """Return the tree in which both sides' heads are found: the gold one, if there is one."""
    for document in (gold, predicted):
        if has_tree(document):
            return Tree(syntax_of(document))
    if not (names_heads(gold) and names_heads(predicted)):
        raise BpmError(
            f"Matching by head needs a dependency tree, and neither side of {gold.name!r} has one. "
            "Name a pipeline that parses the text (--model), or match exactly."
        )
    return Tree(syntax_of(gold))
