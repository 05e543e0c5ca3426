"""The short phrase that a mention gives its chain."""

from collections.abc import Set

from spacy.tokens import Span, Token

from ...grammar_types import Kind, Part, Phrase
from .heads import conjunction_of, head_of, name_in_apposition
from .word_classes import is_name, is_word, pronoun_of

LONGEST_PHRASE = 8  # In tokens. A longer description ends before its first preposition.
_BREAKS = frozenset(",;:([—–")
_DANGLING = frozenset({"ADP", "CCONJ", "SCONJ", "DET", "PRON", "AUX", "PART"})


def phrase_of(mention: Span, pronouns: Set[str]) -> Phrase:
    """Return a mention without its clauses and asides. The chain's pronouns are not needed."""
    doc, head = mention.doc, head_of(mention)
    conjunction = conjunction_of(mention, head)
    if conjunction is None:
        parts = [_part("", mention, head)]
    else:
        commas = [t.i for t in doc[head.i + 1 : conjunction.i] if t.text == ","]
        starts = [mention.start, *(i + 1 for i in commas), conjunction.i + 1]
        ends = [*commas, conjunction.i, mention.end]
        joints = ["", *[", "] * len(commas), f" {conjunction.text} "]
        items = zip(joints, map(doc.__getitem__, map(slice, starts, ends)), strict=True)
        parts = [_part(joint, item, head_of(item)) for joint, item in items if len(item)]
        parts = [part for part in parts if part.kind != Kind.CLAUSE] or parts
    text = "".join(part.joint + " ".join(doc[part.start : part.end].text.split()) for part in parts)
    kinds = [part.kind for part in parts]
    kind = max(min(kinds), min(max(kinds), Kind.DESCRIPTION))
    return Phrase(parts, text, kind, len(parts) > 1 or head.morph.get("Number", []) == ["Plur"])


def _part(joint: str, span: Span, head: Token) -> Part:
    if len(span) == 1 and (pronoun_of(head) or head.pos_ in {"PRON", "DET"} or not is_word(head)):
        return Part(joint, span.start, span.end, head.i, Kind.PRONOUN)
    name = head if is_name(head) else name_in_apposition(span, head)
    # Without tags a capital may be a German noun's, so every word must have one.
    if name is not None and (name.pos or name.ent_type or all(map(is_name, span))):
        return Part(joint, *_name_bounds(span, name), name.i, Kind.NAME)
    if head.pos_ in {"VERB", "AUX"} and span[0].pos_ != "DET":
        kind = Kind.CLAUSE
    else:
        kind = Kind.PRONOUN if head.pos_ == "PRON" else Kind.DESCRIPTION
    return Part(joint, *_description_bounds(span, head), head.i, kind)


def _name_bounds(span: Span, name: Token) -> tuple[int, int]:
    """Widen a word of a name to its entity and to the words of names beside it."""
    doc, start, end = span.doc, name.i, name.i + 1

    def is_joined(left: Token, right: Token) -> bool:
        is_hyphen = "-" in {left.text, right.text} and not left.whitespace_
        is_pair = is_name(left) and is_name(right) and right.ent_iob_ != "B"
        return right.ent_iob_ == "I" or is_hyphen or is_pair

    while start > span.start and is_joined(doc[start - 1], doc[start]):
        start -= 1
    while end < span.end and is_joined(doc[end - 1], doc[end]):
        end += 1
    return _trimmed(doc[start:end], name)


def _description_bounds(span: Span, head: Token) -> tuple[int, int]:
    doc = span.doc
    rest = doc[head.i + 1 : span.end]
    clauses = (max(t.left_edge.i, head.i + 1) for t in rest if t.dep and t.pos_ in {"VERB", "AUX"})
    breaks = (t.i for t in rest if t.text in _BREAKS or "Rel" in t.morph.get("PronType", []))
    end = min([span.end, *clauses, *breaks])
    if end - span.start > LONGEST_PHRASE:
        end = next((t.i for t in doc[head.i + 1 : end] if t.pos_ == "ADP"), end)
    return _trimmed(doc[span.start : end], head)


def _trimmed(span: Span, head: Token) -> tuple[int, int]:
    doc, start, end = span.doc, span.start, span.end
    while start < head.i and (not is_word(doc[start]) or doc[start].pos_ in {"ADP", "CCONJ"}):
        start += 1
    while end - 1 > head.i and (not is_word(doc[end - 1]) or doc[end - 1].pos_ in _DANGLING):
        end -= 1
    return start, end
