"""Find a mention's words and its head in a document's dependency trees."""

from collections.abc import Sequence

from spacy.tokens import Doc, Token

from .brackets import token_chains
from .document import Document, Offsets, TokenIndex, TokenMention, Word, trimmed
from .report import Report


class Tree:
    """The dependency trees of a whole document, in which words are found by character offset."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.index = TokenIndex([word[:2] for word in words])
        self._depths = depths([word.head for word in words]) or [0] * len(words)

    def span(self, start: int, end: int) -> range:
        """Return the indices of the words of the mention with these offsets.

        A mention that begins with a contraction leaves out its preposition: "del Rey" stands
        for "el Rey".
        """
        first, stop = self.index.covering(start, end)
        words = self.words
        if stop - first > 1 and words[first].upos == "ADP" and words[first + 1].start <= start:
            first += 1
        return range(first, stop)

    def chains(self, document: Document, report: Report) -> list[list[TokenMention]]:
        """Return the document's chains as ranges of words, in order of first mention."""
        tokens = TokenIndex(document.tokens or ())

        def on_words(mention: TokenMention) -> TokenMention:
            span = self.span(tokens.starts[mention.start], tokens.ends[mention.end - 1])
            return TokenMention(span.start, span.stop, mention.label)

        return [list(map(on_words, chain)) for chain in token_chains(document, tokens, report)]

    def head(self, span: Sequence[int]) -> int:
        """Return the highest of these words that is not punctuation; of several, the first."""
        return min(span, key=lambda i: (self.words[i].upos == "PUNCT", self._depths[i]))


def depths(heads: Sequence[int | None]) -> list[int] | None:
    """Return each word's distance from its root, or None if the heads form a cycle."""
    children: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads):
        children.setdefault(head, []).append(word)
    found = [-1] * len(heads)
    level, depth = children.get(None, []), 0
    while level:
        for word in level:
            found[word] = depth
        level, depth = [child for word in level for child in children.get(word, ())], depth + 1
    return None if -1 in found else found


def syntax_of(document: Document) -> list[Word]:
    """Return the document's words. Those of a document without tags or trees are bare tokens."""
    tokens = document.tokens or []
    if list(dict.fromkeys(word[:2] for word in document.syntax)) == tokens:
        return document.syntax
    return [Word(start, end, document.text[start:end]) for start, end in tokens]


def has_tree(document: Document) -> bool:
    return any(word.deprel for word in syntax_of(document))


def doc_syntax(doc: Doc, text: str) -> list[Word]:
    """Return a Word for each token of `doc` that is not whitespace. `text` is the Doc's text."""
    bounds: dict[int, Offsets] = {}
    for token in doc:
        start, end = trimmed(text, token.idx, token.idx + len(token))
        if start < end:
            bounds[token.i] = start, end
    positions = {i: position for position, i in enumerate(bounds)}

    def word(token: Token) -> Word:
        start, end = bounds[token.i]
        head = next((positions[t.i] for t in token.ancestors if t.i in positions), None)
        tags = token.lemma_, token.pos_, token.tag_, str(token.morph)
        return Word(start, end, text[start:end], *tags, head, token.dep_)

    return [word(doc[i]) for i in bounds]
