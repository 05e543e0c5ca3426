"""The head of a mention, from the shape of the tree. Labels differ by language and are unread."""

from spacy.tokens import Span, Token

from .word_classes import NOUNS, is_name, is_word


def head_of(span: Span) -> Token:
    """Return the word that a phrase is about. Without a parse, that is its first noun."""
    if len(span) == 1:
        return span[0]
    if span[0].dep and span.root.pos_ in {*NOUNS, "PRON", "NUM", "ADJ", "VERB"}:
        return span.root
    words = [token for token in span if is_word(token)] or [span[0]]
    return next((token for token in words if token.pos_ in NOUNS), words[-1])


def conjunction_of(span: Span, head: Token) -> Token | None:
    """Return the word that joins the phrase's head to a last conjunct, or None."""
    for token in reversed(list(span.doc[head.i + 1 : span.end - 1])):
        if token.pos_ != "CCONJ" or token.ent_iob_ == "I":
            continue
        # Some parsers hang it from the conjunct before, and others from the one after.
        conjunct = token.head
        if conjunct.i > token.i and conjunct.pos_ in {*NOUNS, "PRON"}:
            conjunct = conjunct.head
        while conjunct.i > head.i and conjunct.head.i < conjunct.i and _is_listed(conjunct):
            conjunct = conjunct.head
        if conjunct == head or not token.dep:
            return token
    return None


def _is_listed(token: Token) -> bool:
    before = token.doc[token.left_edge.i - 1]
    return token.pos_ in NOUNS and "," in {before.text, token.left_edge.text}


def is_coordination(span: Span, head: Token) -> bool:
    """Say whether the phrase lists several things."""
    return conjunction_of(span, head) is not None


def name_in_apposition(span: Span, head: Token) -> Token | None:
    """Return the name that follows the noun in "le président Macron" or "mon frère, Tom"."""
    if head.pos_ != "NOUN" or is_name(head):
        return None
    for token in span.doc[head.i + 1 : span.end]:
        if is_name(token):
            is_owner = token.morph.get("Case", []) == ["Gen"] != head.morph.get("Case", [])
            return None if is_owner else token
        if token.text != "," and token.pos_ != "ADJ":
            break
    return None
