"""Prepare split antecedents for the formats that write them as links between mentions."""

from dataclasses import replace

from .document import Document, Mention, text_order


def with_members_in_chains(document: Document) -> Document:
    """Return the document with a chain of one mention for each plural or member that is in none."""
    known = {mention[:2] for chain in document.chains for mention in chain}
    needed = {bounds for plural in document.plurals for bounds in (plural[:2], *plural.members)}
    added = [[Mention(*bounds)] for bounds in sorted(needed - known, key=text_order)]
    return replace(document, chains=document.chains + added)
