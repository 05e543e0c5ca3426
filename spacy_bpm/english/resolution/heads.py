"""The head of a mention, with a parse or without one."""

from spacy.tokens import Span, Token

from .words import CONJUNCTIONS, PREPOSITIONS, RELATIVES, plain

POSSESSIVE_MARKS = frozenset({"'s", "'"})
BREAKS = frozenset({",", ";", ":", "(", "[", "—", "–", "--"})


def head_of(span: Span) -> Token:
    """The word that a phrase is about: "unit" in "a unit of Halden's"."""
    if len(span) == 1:
        return span[0]
    if span[0].dep or span[-1].dep:
        root = span.root
        if not _is_filler(root):
            return root
    head = None
    for token in span:
        word = plain(token)
        ends_phrase = word in BREAKS or word in PREPOSITIONS or word in RELATIVES
        if head is not None and (ends_phrase or word in CONJUNCTIONS):
            break
        if not _is_filler(token):
            head = token
    return span[0] if head is None else head


def _is_filler(token: Token) -> bool:
    return token.is_space or token.is_punct or plain(token) in POSSESSIVE_MARKS


def conjuncts_of(span: Span, head: Token) -> list[Token]:
    """The heads of the parts of "Nadia and Felix"; only `head` for any other phrase."""
    found = [head]
    if len(span) < 3:
        return found
    if not head.dep:
        i = head.i + 1
        if i + 1 < span.end and plain(span.doc[i]) in CONJUNCTIONS - {"&"}:
            found.append(head_of(span.doc[i + 1 : span.end]))
        return found
    for token in found:
        found += [
            child
            for child in token.rights
            if child.dep_ == "conj" and child.i < span.end and not _in_one_name(token, child)
        ]
    return sorted(found)


def _in_one_name(first: Token, second: Token) -> bool:
    between = first.doc[first.i + 1 : second.i + 1]
    if any(token.text == "&" for token in between):
        return True
    return first.ent_type_ != "PERSON" and all(token.ent_iob_ == "I" for token in between)


def name_in_apposition(span: Span, head: Token) -> Token | None:
    """The head of the name in "her brother, Tom" or "the cellist Duarte Pinho"."""
    if head.tag_ not in {"NN", "NNS"} or not head.is_lower:
        return None
    for child in head.rights:
        if child.dep_ == "appos" and child.i < span.end and child.tag_.startswith("NNP"):
            between = span.doc[head.i : child.i]
            # A bracket holds an abbreviation or a remark more often than a name.
            return None if any(token.is_bracket for token in between) else child
    return None
