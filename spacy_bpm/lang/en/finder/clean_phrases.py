"""The mention finder of en.2: full phrases, without what a wrong parse has hung on them."""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions, Tables
from ....linker.tokens import LOWER_CASE, TITLE_CASE
from ....util.arrays import group_ids, latest
from ..analysis.repairs import RepairedTokens
from ..analysis.wordlists import DEPS, ENTITIES, TAGS
from .phrases import FullPhrases

_PREPOSITIONS = {word: get_string_id(word) for word in ("of", "from", "for", "with")}


@dataclass
class CleanPhrases:
    def __call__(self, t: RepairedTokens, tables: Tables) -> Mentions:
        m = FullPhrases()(t, tables)
        head, verb = m.head, t.head[m.head]
        is_object = (t.dep[head] == DEPS["dobj"]) & ~m.coordination
        # "accuses the makers of hiding it"
        for word, string_id in _PREPOSITIONS.items():
            follows = is_object & (t.lower[head + 1] == string_id)
            cut = follows & t.meanings.in_class(verb, f"takes-{word}")
            m.end[cut] = head[cut] + 1
        # "hold harmless Seller"
        is_name = (t.tag[head] == TAGS["NNP"]) & (t.casing[head] >= TITLE_CASE)
        stray = is_name & (t.tag[m.start] == TAGS["JJ"]) & (t.casing[m.start] == LOWER_CASE)
        m.start += (
            stray
            & (m.start - 1 == verb)
            & t.meanings.in_class(verb, "renders")
            & ~t.merged[m.start]
        )
        # The first word of an unfamiliar name belongs to it, though no entity was recognised.
        in_name = (t.tag == TAGS["NNP"]) & (t.casing == TITLE_CASE) & (t.entity == 0)
        leads_on = in_name & (t.dep == DEPS["compound"])
        name_start = latest(~np.roll(leads_on, 1))
        m.start = np.where(is_name & (m.start == head), name_start[m.start], m.start)
        # An emoji at either end.
        is_word = ~t.opaque | (t.tag != TAGS["NFP"])
        m.end = np.maximum(latest(is_word)[m.end - 1], head) + 1
        return _with_names_in_names(t, m.select(~t.opaque[head])).in_order()


def _with_names_in_names(t: RepairedTokens, m: Mentions) -> Mentions:
    """Add the "Dhaka" of "Dhaka University", if the text also has that place on its own."""
    is_name = t.tag == TAGS["NNP"]
    opens = is_name & (t.dep == DEPS["compound"]) & ~np.roll(is_name, 1) & ~t.merged
    inner = (opens & ~ENTITIES.among(t.entity, "PERSON") & t.meanings.is_listed).nonzero()[0]
    alone = m.head[(m.end - m.start == 1) & ENTITIES.among(t.entity[m.head], "GPE LOC")]
    rows = np.concatenate([inner, alone])
    word = group_ids(t.lower[rows], t.doc[rows])
    inner = inner[np.isin(word[: len(inner)], word[len(inner) :])]
    added = (inner, inner + 1, inner, np.zeros(len(inner), dtype=bool), np.ones(len(inner)))
    return Mentions(*map(np.concatenate, zip(vars(m).values(), added, strict=True)))
