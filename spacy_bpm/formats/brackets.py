"""Chains as token offsets, and the bracket notation that both CoNLL formats use for them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .document import Document, TokenIndex, TokenMention, text_order, trimmed
from .report import Report, error_at

# Is told why a mention is left out.
Drop = Callable[[str, TokenMention], None]


def dropping(document: Document, index: TokenIndex, report: Report) -> Drop:
    """Return what reports a mention that is given on the tokens of `index`."""
    return lambda reason, mention: report.drop(reason, document.name, index.starts[mention.start])


class Bracket(NamedTuple):
    chain: str
    opens: bool
    closes: bool
    label: str = ""

    def written(self, opening: str) -> str:
        """Return the bracket as text, with `opening` in place of the chain's id where it opens."""
        return (f"({opening}" if self.opens else self.chain) + (")" if self.closes else "")


class BracketReader:
    """Pairs the brackets of one document, a line at a time."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._open: defaultdict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self._chains: dict[str, list[TokenMention]] = {}

    def add(self, brackets: Iterable[Bracket], start: int, end: int, line: int) -> None:
        """Read the brackets of a line that holds the tokens from `start` to `end`."""
        for chain, opens, closes, label in brackets:
            if opens:
                self._open[chain].append((line, start, label))
                self._chains.setdefault(chain, [])
            if closes:
                if not self._open[chain]:
                    raise error_at(
                        self._source,
                        line,
                        f"unbalanced bracket: '{chain})' closes a mention that was never opened. "
                        f"Add '({chain}' or fix the id.",
                    )
                _, first, label = self._open[chain].pop()
                self._chains[chain].append(TokenMention(first, end, label))

    def chains(self) -> dict[str, list[TokenMention]]:
        unclosed = [(line, chain) for chain, stack in self._open.items() for line, _, _ in stack]
        if unclosed:
            line, chain = min(unclosed)
            raise error_at(
                self._source,
                line,
                f"unbalanced bracket: '({chain}' is never closed. Add '{chain})' or fix the id.",
            )
        return self._chains


def token_chains(document: Document, index: TokenIndex, report: Report) -> list[list[TokenMention]]:
    """Return the document's chains on the tokens of `index`, in order of first mention."""
    chains = []
    for chain in document.chains:
        kept = []
        for start, end, label in chain:
            if bounds := index.exact(*trimmed(document.text, start, end)):
                kept.append(TokenMention(*bounds, label))
            else:
                report.drop("off_token", document.name, start)
        if kept:
            chains.append(sorted(kept, key=text_order))
    return sorted(chains, key=lambda chain: text_order(chain[0]))


def brackets_by_token(
    chains: Iterable[tuple[str, list[TokenMention]]], drop: Drop
) -> dict[int, list[Bracket]]:
    """Return the brackets of each token that has any, for chains given with their ids."""
    mentions = [(m, id) for id, chain in chains for m in without_crossing(chain, drop)]
    opening, single, closing = (defaultdict[int, list[Bracket]](list) for _ in range(3))
    for (start, end, label), id in sorted(mentions, key=lambda pair: text_order(pair[0])):
        if end - start == 1:
            single[start].append(Bracket(id, True, True, label))
        else:
            opening[start].append(Bracket(id, True, False, label))
            closing[end - 1].insert(0, Bracket(id, False, True))
    # This is the order that the UD validator asks for.
    return {
        token: closing[token] + opening[token] + single[token]
        if opening[token]
        else single[token] + closing[token]
        for token in {*opening, *single, *closing}
    }


def without_crossing(chain: list[TokenMention], drop: Drop) -> list[TokenMention]:
    """Return a chain in text order without the mentions that begin in another and end after it."""
    kept = []
    open_ends: list[int] = []
    for mention in chain:
        while open_ends and open_ends[-1] <= mention.start:
            open_ends.pop()
        if open_ends and open_ends[-1] < mention.end:
            drop("crossing", mention)
        else:
            kept.append(mention)
            open_ends.append(mention.end)
    return kept
