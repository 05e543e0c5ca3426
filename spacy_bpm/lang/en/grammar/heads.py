"""The head of a mention, with a parse or without one."""

from itertools import pairwise

from spacy.tokens import Span, Token

from .word_classes import CONJUNCTIONS, DETERMINERS, PREPOSITIONS, RELATIVES, plain, rights_of

POSSESSIVE_MARKS = frozenset({"'s", "'"})
BREAKS = frozenset({",", ";", ":", "(", "[", "—", "–", "--"})
JOINTS = CONJUNCTIONS - {"&"}
AFTER_HEAD = BREAKS | JOINTS | PREPOSITIONS | RELATIVES


def head_of(span: Span) -> Token:
    """The word that a phrase is about: "unit" in "a unit of Halden's"."""
    if len(span) == 1:
        return span[0]
    if span[0].dep or span[-1].dep:
        root = span.root
        if _is_nominal(root):
            # A compound whose parts all hang from a word outside the mention ends in its head.
            while root.dep_ in {"compound", "nmod"} and root.head.i >= span.end > root.i + 1:
                if not _is_nominal(root.nbor()):
                    break
                root = root.nbor()
            return root
        # Where the parse cuts across the mention, its highest word may be a mere modifier.
        nouns = [token for token in _roots(span) if _is_nominal(token)]
        if nouns or not (_is_filler(root) or len(_roots(span)) > 1):
            return nouns[-1] if nouns else root
    return _head_by_position(span)


def _is_nominal(token: Token) -> bool:
    return token.tag_.startswith("NN") or token.tag_ == "PRP"


def _is_filler(token: Token) -> bool:
    return token.is_space or token.is_punct or plain(token) in POSSESSIVE_MARKS


def _roots(span: Span) -> list[Token]:
    """The words that the parse attaches to nothing else in the span."""
    return [
        token
        for token in span
        if not _is_filler(token)
        and (token.head.i == token.i or not span.start <= token.head.i < span.end)
    ]


def _head_by_position(span: Span) -> Token:
    head = None
    for token in span:
        word = plain(token)
        if head is not None and word == "," and head.is_lower and token.i + 1 < span.end:
            following = plain(token.nbor())
            is_plain_word = following not in AFTER_HEAD and following not in DETERMINERS
            if is_plain_word and token.nbor().is_lower and not following.endswith("ing"):
                continue  # "a tall, thin man"
        if head is not None and word in AFTER_HEAD:
            break
        if not _is_filler(token):
            head = token
    return span[0] if head is None else head


def conjuncts_of(span: Span, head: Token) -> list[Token]:
    """The heads of the parts of "Nadia and Felix"; only `head` for any other phrase."""
    found = [head]
    if len(span) < 3 or not any(token.lower_ in JOINTS for token in span):
        return found
    if not head.dep or len(_roots(span)) > 1:
        return _conjuncts_by_position(span) or found
    for token in found:
        found += [
            child
            for child in rights_of(token)
            if child.i < span.end
            and (child.dep_ == "conj" or _is_list_item(token, child))
            and not _in_one_name(token, child)
            and not _in_a_clause(token, child)
        ]
    return sorted(found)


def _is_list_item(first: Token, second: Token) -> bool:
    """Parsers often take the "Bo" of "Ann, Bo and Cy" for an apposition."""
    are_names = first.tag_ == second.tag_ == "NNP" and second.left_edge.tag_ == "NNP"
    is_continued = any(token.dep_ == "conj" for token in (*rights_of(first), *rights_of(second)))
    return second.dep_ == "appos" and are_names and is_continued


def _conjuncts_by_position(span: Span) -> list[Token]:
    doc = span.doc
    last = max(token.i for token in span if token.lower_ in JOINTS)
    cuts = [t.i for t in doc[span.start : last] if t.text == "," or t.lower_ in JOINTS]
    edges = [span.start - 1, *cuts, last, span.end]
    items = [doc[start + 1 : end] for start, end in pairwise(edges) if end > start + 1]
    if len(items) < 2 or items[-1].start < last or items[0][-1].tag_ == "JJ":
        return []
    if any(token.text == ":" for token in span):
        return []
    before = {plain(token) for token in items[-2]}
    if doc[last - 1].text != "," and before & (PREPOSITIONS | RELATIVES):
        return []  # "a maker of boats and nets"
    if any(plain(token) in RELATIVES for item in items for token in item[1:]):
        return []  # "men who farm, fish, and hunt"
    return [_head_by_position(item) for item in items if plain(item[0]) not in RELATIVES]


def _in_a_clause(first: Token, second: Token) -> bool:
    """Whether the second word belongs to a clause or a list that only describes the first."""
    between = first.doc[first.i + 1 : second.i]
    return second.tag_ in {"VB", "VBP", "VBD", "VBZ"} or any(t.text == ":" for t in between)


def _in_one_name(first: Token, second: Token) -> bool:
    between = first.doc[first.i + 1 : second.i + 1]
    if any(token.text == "&" for token in between):
        return True
    return first.ent_type_ != "PERSON" and all(token.ent_iob_ == "I" for token in between)


def name_in_apposition(span: Span, head: Token) -> Token | None:
    """The head of the name in "her brother, Tom" or "the cellist Duarte Pinho"."""
    if head.tag_ not in {"NN", "NNS"} or not head.is_lower:
        return None
    for child in rights_of(head):
        if child.dep_ == "appos" and child.i < span.end and child.tag_.startswith("NNP"):
            between = span.doc[head.i : child.i]
            # A bracket holds an abbreviation or a remark more often than a name.
            return None if any(token.is_bracket for token in between) else child
    return None
