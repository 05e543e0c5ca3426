"""Terms that a text defines, as in `Acme Ltd (the "Supplier")`."""

import re

import numpy as np

from .profile import Profile
from .wordlists import WORDS

_DEFINITION = re.compile(
    r"""\(\s*(?:[\w,]+\s+){0,6}?["“'‘]\s*(?P<term>(?:[Tt]he\s+)?[A-Z][^"”'’()]{0,60}?)\s*["”'’]\s*\)"""
)
_LONGEST_DEFINITION = 18


def defined_terms(p: Profile) -> dict[int, list[tuple[int, str]]]:
    """For each Doc that has any: the mention that is given a term, and the term."""
    t, m = p.tokens, p.mentions
    closers = (t.word == WORDS[")"]).nonzero()[0]
    terms: dict[int, list[tuple[int, str]]] = {}
    for closer in closers[WORDS.among(t.word[closers - 1], "\" ” ' ’")].tolist():
        window = np.arange(max(closer - _LONGEST_DEFINITION, t.doc_start[t.doc[closer]]), closer)
        openers = window[t.word[window] == WORDS["("]]
        if not len(openers):
            continue
        opener = openers[-1]
        match = _DEFINITION.fullmatch(t.text(opener, closer + 1))
        # Of the phrases that reach the bracket, a name is meant before a description.
        low, high = m.start.searchsorted([opener - 40, opener])
        before = [
            i
            for i in range(low, high)
            if m.end[i] >= opener - 1 and m.head[i] < opener and p.doc[i] == t.doc[opener]
        ]
        before = [i for i in before if not p.family[i] and not _spans_a_bracket(p, i, opener)]
        if match and before:
            defined = min(before, key=lambda i: (m.coordination[i], not p.names.is_name[i], i))
            terms.setdefault(int(t.doc[opener]), []).append((defined, match["term"]))
    return terms


def _spans_a_bracket(p: Profile, mention: int, opener: int) -> bool:
    """Whether the phrase runs through an earlier definition."""
    return bool(WORDS.among(p.tokens.word[p.mentions.start[mention] : opener], '" ”').any())
