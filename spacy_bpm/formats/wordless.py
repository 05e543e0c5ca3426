"""Give words to documents whose file had only token offsets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..errors import BpmError
from .brackets import token_chains
from .document import Document, Mention, TokenIndex, without_labels
from .report import Report


def names_of(document: Document) -> list[str]:
    """Return the names under which another file may hold this document. e2e-coref appends "_0"."""
    name = document.name
    return [name, f"{name}_0", name.removesuffix("_0")]


def fill_words(documents: Iterable[Document], corpus: Iterable[Document]) -> Iterator[Document]:
    """Put the chains of each document without words on the tokens of its namesake in `corpus`."""
    by_name = {document.name: document for document in corpus}
    for document in documents:
        if document.has_words:
            yield document
            continue
        match = next((by_name[name] for name in names_of(document) if name in by_name), None)
        if match is None:
            raise BpmError(
                f"No document named {document.name!r} to take words from. Give a corpus that "
                "has every document under the same id."
            )
        yield on_tokens_of(document, match)


def on_tokens_of(document: Document, other: Document) -> Document:
    """Return `other` with the chains of `document`, matched token by token."""
    tokens = other.tokens
    if tokens is None:
        raise BpmError(
            f"{document.name} has only token offsets, and its counterpart has no tokens. "
            "Use the tokenized corpus that the offsets refer to."
        )
    chains = token_chains(document, TokenIndex(document.tokens or ()), Report())
    last = max((mention.end for chain in chains for mention in chain), default=0)
    if last > len(tokens):
        raise BpmError(
            f"{document.name} has a mention that ends at token {last:,}, outside its text of "
            f"{len(tokens):,} tokens. Use the tokenized corpus that the offsets refer to."
        )
    moved = [[Mention(tokens[s][0], tokens[e - 1][1], label) for s, e, label in c] for c in chains]
    return replace(without_labels(other), chains=moved, partial=document.partial)
