"""The mention finder of en.2: full phrases, without what a wrong parse has hung on them."""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions, Tables
from ....linker.tokens import LOWER_CASE, TITLE_CASE
from ....util.arrays import Ints, group_ids, latest
from ..analysis.repairs import RepairedTokens
from ..analysis.wordlists import DEPS, ENTITIES, TAGS
from .phrases import FullPhrases

_PREPOSITIONS = {word: get_string_id(word) for word in ("of", "from", "for", "with")}


@dataclass
class CleanPhrases:
    """This finder corrects the bounds of `FullPhrases`, and drops what refers to nothing."""

    def __call__(self, tokens: RepairedTokens, tables: Tables) -> Mentions:
        return clean(tokens, FullPhrases()(tokens, tables))


def clean(tokens: RepairedTokens, mentions: Mentions) -> Mentions:
    """Return the mentions with corrected bounds, and without those that refer to nothing."""
    mentions.start, mentions.end = _starts(tokens, mentions), _ends(tokens, mentions)
    mentions = mentions.select(~tokens.opaque[mentions.head])
    return _with_names_in_names(tokens, mentions).in_order()


def _starts(t: RepairedTokens, m: Mentions) -> Ints:
    """Return starts that leave out the adjective of "hold harmless Seller", and cut no name."""
    verb = t.head[m.head]
    is_name = (t.tag[m.head] == TAGS["NNP"]) & (t.casing[m.head] >= TITLE_CASE)
    stray = (t.tag[m.start] == TAGS["JJ"]) & (t.casing[m.start] == LOWER_CASE) & ~t.merged[m.start]
    stray &= (m.start - 1 == verb) & t.meanings.in_class(verb, "renders")
    start = m.start + (is_name & stray)
    # The first word of an unfamiliar name belongs to it, though no entity was recognised.
    in_name = (t.tag == TAGS["NNP"]) & (t.casing == TITLE_CASE) & (t.entity == 0)
    name_start = latest(~np.roll(in_name & (t.dep == DEPS["compound"]), 1))
    return np.where(is_name & (start == m.head), name_start[start], start)


def _ends(t: RepairedTokens, m: Mentions) -> Ints:
    """Return ends that leave out an emoji, and the "of" of "accuses the makers of lying"."""
    end, verb = m.end.copy(), t.head[m.head]
    is_object = (t.dep[m.head] == DEPS["dobj"]) & ~m.coordination
    for word, string_id in _PREPOSITIONS.items():
        cut = is_object & (t.lower[m.head + 1] == string_id)
        cut &= t.meanings.in_class(verb, f"takes-{word}")
        end[cut] = m.head[cut] + 1
    is_picture = t.opaque & (t.tag == TAGS["NFP"])
    return np.maximum(latest(~is_picture)[end - 1], m.head) + 1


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
    columns: list[Ints] = [np.append(*both) for both in zip(vars(m).values(), added, strict=True)]
    return Mentions(*columns)
