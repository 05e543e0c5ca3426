"""The head of a mention, with a parse or without one."""

from itertools import pairwise

from spacy.tokens import Span, Token

from .word_classes import (
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    is_symbol,
    lefts_of,
    plain,
    rights_of,
)

POSSESSIVE_MARKS = frozenset({"'s", "'"})
BREAKS = frozenset({",", ";", ":", "(", "[", "—", "–", "--"})
QUANTIFIERS = frozenset({"all", "both", "each"})
JOINTS = CONJUNCTIONS - {"&"}
AFTER_HEAD = BREAKS | JOINTS | PREPOSITIONS | RELATIVES


def head_of(span: Span) -> Token:
    """Return the word that a phrase is about: "unit" in "a unit of Halden's"."""
    if len(span) == 1:
        return span[0]
    if len(span) == 2 and plain(span[1]) in QUANTIFIERS and plain(span[0]) in PRONOUNS:
        return span[0]
    if is_symbol(span[-1]):  # Parsers take an emoji for a noun.
        words = [token.i for token in span if not _is_filler(token)]
        return head_of(span.doc[span.start : words[-1] + 1]) if words else span[0]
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
    return (token.tag_.startswith("NN") or token.tag_ == "PRP") and not is_symbol(token)


def _is_filler(token: Token) -> bool:
    return token.is_space or token.is_punct or plain(token) in POSSESSIVE_MARKS or is_symbol(token)


def _roots(span: Span) -> list[Token]:
    """Return the words that the parse attaches to nothing else in the span."""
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
    """Return the heads of the parts of "Nadia and Felix"; only `head` for any other phrase."""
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
    """Say whether the second word belongs to a clause or a list that only describes the first."""
    between = first.doc[first.i + 1 : second.i]
    return second.tag_ in {"VB", "VBP", "VBD", "VBZ"} or any(t.text == ":" for t in between)


def _in_one_name(first: Token, second: Token) -> bool:
    between = first.doc[first.i + 1 : second.i + 1]
    if any(token.text == "&" for token in between):
        return True
    return first.ent_type_ != "PERSON" and all(token.ent_iob_ == "I" for token in between)


def name_in_apposition(span: Span, head: Token) -> Token | None:
    """Return the head of the name in "her brother, Tom" or "the cellist Duarte Pinho"."""
    is_common = head.tag_ in {"NN", "NNS"} and head.is_lower
    if not is_common and not _may_be_office(head):
        return None
    for child in rights_of(head):
        is_name = child.tag_.startswith("NNP") or child.ent_type_ == "PERSON"
        is_holder = is_common or child.ent_type_ == "PERSON" or not head.ent_type
        if child.dep_ == "appos" and child.i < span.end and is_name and is_holder:
            if not is_common and any(t.dep_ == "det" for t in lefts_of(child)):
                return None  # "the Fed, the Central Bank"
            between = span.doc[head.i : child.i]
            # A bracket holds an abbreviation or a remark more often than a name.
            is_remark = any(t.is_bracket for t in between) and child.ent_type_ != "PERSON"
            return None if is_remark else child
    return None


def _may_be_office(head: Token) -> bool:
    """Say whether a word with a capital may describe, as in "the CEO" or "our President"."""
    has_article = any(token.dep_ in {"det", "poss"} for token in lefts_of(head))
    return head.tag_.startswith("NN") and has_article and head.ent_type_ in {"", "ORG"}


def name_beside(head: Token) -> Token | None:
    """Return the name that a sentence equates with a description: "Ada" for "Ada is a nurse"."""
    if name := name_in_apposition(head.doc[head.i : head.right_edge.i + 1], head):
        return name
    verb = head.head
    if head.dep_ == "appos":
        bearers = [verb]
    else:
        if head.dep_ == "pobj" and plain(verb) == "as":
            verb = verb.head
        elif head.dep_ not in {"attr", "oprd"}:
            return None
        if not verb.tag_.startswith("VB"):
            return None
        bearers = [t for t in rights_of(verb) if t.dep_ == "dobj"]
        if any(t.dep_ == "neg" for t in verb.children):
            return None
        while verb.dep_ == "conj" and not _subjects(verb):
            verb = verb.head
        bearers = bearers or _subjects(verb)
    if len(bearers) != 1 or bearers[0].tag_ != "NNP" or bearers[0].conjuncts:
        return None
    return bearers[0]


def is_modifier(head: Token) -> bool:
    """Say whether a noun only describes a later one, as in "a United States subsidiary"."""
    while head.dep_ == "conj" and head.head.i < head.i:
        head = head.head
    # Parsers are lost in capitals, and take an emoji for a noun.
    return head.dep_ in {"compound", "nmod", "amod"} and head.head.text[-1].islower()


def _subjects(verb: Token) -> list[Token]:
    return [token for token in lefts_of(verb) if token.dep_ in {"nsubj", "nsubjpass"}]
