"""Read back the members of a plural with several antecedents."""

from spacy.tokens import Doc, Span

from ..lang.grammars import grammar_of
from ..spans.members import StoredPlural
from .chain import Chain
from .index import index_of


def members_of(span: Span) -> list[Span]:
    """Return one Span for each member of the plural that `span` stands for, in text order."""
    doc = span.doc
    index = index_of(doc)
    if not index.plurals or not len(span):
        return []
    plural = index.plural_by_bounds.get((span.start, span.end))
    if plural is None and (span.start, span.end) not in index.by_bounds:
        plural = index.derive(doc, _plurals_by_head).get(grammar_of(doc).head_of(span).i)
    return [member for member, _ in named_members(doc, plural)] if plural else []


def named_members(doc: Doc, plural: StoredPlural) -> list[tuple[Span, str]]:
    """Return the main mention and the name of each member's chain, in text order.

    A member that is in no chain stands for itself.
    """
    members = {}
    for start, end in plural.members:
        if place := index_of(doc).by_bounds.get((start, end)):
            chain = Chain(doc, place[0])
            main, name = chain.main, chain.name
        else:
            main = doc[start:end]
            view = index_of(doc).view
            words = (view.inner(main) if view else None) or main
            name = grammar_of(doc).phrase_of(words, frozenset()).text
        members[main.start, -main.end] = (main, name)
    return [members[bounds] for bounds in sorted(members)]


def _plurals_by_head(doc: Doc) -> dict[int, StoredPlural]:
    head_of, plurals = grammar_of(doc).head_of, index_of(doc).plural_by_bounds
    return {head_of(doc[start:end]).i: plural for (start, end), plural in plurals.items()}
