"""`resolve`: a text with names in the place of its pronouns."""

from collections.abc import Iterable, Iterator
from numbers import Real

from spacy.tokens import Doc, Span

from ..documents.prose_view import ProseView
from ..errors import BpmError
from ..lang.grammar_types import Change
from ..lang.grammars import grammar_of
from .edits import Edit, Resolved
from .index import index_of
from .referents import Referents
from .replacements import Replacement, Replacer

STYLES = ("replace", "bracket")


def resolve(
    doc_or_span: Doc | Span,
    *,
    min_confidence: float | None = None,
    descriptions: bool = False,
    speakers: bool = False,
    pronouns: Iterable[str] | None = None,
    style: str = "replace",
) -> Resolved:
    """Replace third-person pronouns with the name of their chain, and return text and edits.

    doc_or_span: The text. A Span is resolved with the chains of its whole Doc.
    min_confidence: Make only the edits whose confidence is at least this. None takes the
        threshold that came with the weights, and 0 replaces everything.
    descriptions: Where the text first mentions an entity as "the company" or "Marsh", give
        its full name.
    speakers: Replace "I", "you" and "we" too, where it is known who they are.
    pronouns: Replace only these, such as ["he", "she"]. "he" covers "him" and "his".
    style: "replace" writes "Anna", and "bracket" writes "she [Anna]". A language that has no
        grammar of its own always gets brackets.
    """
    if not isinstance(doc_or_span, Doc | Span):
        raise BpmError(
            f"resolve takes a Doc or a Span, not {type(doc_or_span).__name__}. "
            "Run the pipeline first: resolve(nlp(text))."
        )
    if min_confidence is not None and not (
        isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
    ):
        raise BpmError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}.")
    if style not in STYLES:
        raise BpmError(f"style must be 'replace' or 'bracket', not {style!r}.")
    chunk = doc_or_span[:]
    doc = chunk.doc
    grammar = grammar_of(doc)
    bases = None if pronouns is None else grammar.bases_of(_listed(pronouns))
    index = index_of(doc, thorough=isinstance(doc_or_span, Doc))
    view = index.view
    prose = view.inner(chunk) if view else chunk
    referents = Referents(prose.doc, index_of(prose.doc), min_confidence, speakers)
    brackets = style == "bracket" or not grammar.can_replace
    replacements = Replacer(referents, bases, descriptions, brackets)(prose)
    if view:
        replacements = _in_markup(view, replacements)
    return _apply(chunk, doc_or_span.text, replacements)


def _in_markup(view: ProseView, replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    """Carry replacements from the prose to its document, but for those that would break it."""
    for changes, confidence in replacements:
        if all(view.allows(*change) for change in changes):
            moved = [
                Change(*view.outer(start, end), view.escape(text))
                for start, end, text in changes
                if text != view.doc[start:end].text
            ]
            yield Replacement(moved, confidence)


def _listed(pronouns: Iterable[str]) -> list[str]:
    is_one = isinstance(pronouns, str) or not isinstance(pronouns, Iterable)
    words = [pronouns] if is_one else list(pronouns)
    if not all(isinstance(word, str) for word in words):
        raise BpmError(f"pronouns takes a list of words such as ['he', 'she'], not {pronouns!r}.")
    return [str(word).strip() for word in words]


def _apply(chunk: Span, source: str, replacements: Iterable[Replacement]) -> Resolved:
    """Make the replacements in `source`, which is the text of `chunk`."""
    changes = [(change, found.confidence) for found in replacements for change in found.changes]
    pieces = []
    edits: list[Edit] = []
    offset = position = chunk.start_char
    size = 0
    for (start, end, new), confidence in sorted(changes, key=lambda rated: rated[0]):
        old = chunk.doc[start:end]
        if old.start_char < position or end > chunk.end or old.text == new:
            continue
        pieces += [source[position - offset : old.start_char - offset], new]
        size += old.start_char - position
        bounds = (old.start_char, old.end_char, size, size + len(new))
        edits.append(Edit(*bounds, old.text, new, confidence))
        position, size = old.end_char, size + len(new)
    return Resolved("".join(pieces) + source[position - offset :], edits)
