"""Find the heads of mentions, grow them to phrases, and cut off what a wrong parse hung on them.

An encoder may redraw the bounds. That follows the scoring of pairs, so that one pass serves both.
"""

from copy import copy
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import LanguageFinder, Mentions
from ....linker.tokens import LOWER_CASE, TITLE_CASE
from ....ml.templates import is_hashed_vector
from ....util.arrays import Bools, Floats, Ints, group_ids, latest
from ....weights import Tables
from ..analysis.profile import Profile
from ..analysis.syntax import EnglishTokens
from ..analysis.wordlists import (
    CLITICS,
    DEPS,
    ENTITIES,
    NAME_TAGS,
    NOUN_TAGS,
    SUBJECT_DEPS,
    TAGS,
    TITLES,
    VERB_TAGS,
)
from .boundaries import Bounds, ScoredEdges, choose_boundaries, scored_edges

_ARGUMENTS = f"{SUBJECT_DEPS} dobj pobj dative poss"
_AMPERSAND = get_string_id("&")

# The two parts of one model. The dense one has a row for starts and a row for ends.
HASHED_TABLE, DENSE_TABLE = "context_boundaries", "context_edges"


@dataclass
class FullPhrases(LanguageFinder):
    """This finder grows each head to the phrase that the boundary model chooses."""

    lang = "en"

    def __call__(self, tokens: EnglishTokens, tables: Tables) -> Mentions:
        head, coordination = find_heads(tokens)
        grows = may_grow(tokens, head, coordination)
        bounds = choose_boundaries(tokens, head[grows], coordination[grows], tables["boundaries"])
        return grow_phrases(tokens, head, coordination, bounds)


def may_grow(tokens: EnglishTokens, head: Ints, coordination: Bools) -> Bools:
    """Mark the heads whose phrases a model chooses, which are all but single pronouns."""
    return (tokens.family[head] == 0) | coordination


def grow_phrases(
    tokens: EnglishTokens, head: Ints, coordination: Bools, bounds: Bounds
) -> Mentions:
    """Return the heads' mentions, given a model's bounds for those that `may_grow`."""
    start, end, certainty = head.copy(), head + 1, np.ones(len(head))
    grows = may_grow(tokens, head, coordination)
    start[grows], end[grows], certainty[grows] = bounds
    start = np.where(grows, _name_starts(tokens)[start], start)
    titled = tokens.word_in(TITLES)[start - 1] & (tokens.head[start - 1] == head)
    start -= titled & grows & (tokens.left_edge[head] == start - 1) & (start == head)
    quantified = tokens.word_in("all both")[end] & (tokens.head[end] == head)  # "we all"
    end += quantified & ~grows
    end = np.where(_is_named_in_full(tokens, head) & ~coordination, head + 1, end)
    end = _before_open_bracket(tokens, head, end)
    end += grows & _leaves_a_quote_open(tokens, start, end)
    if tokens.merged.any():  # A Span cannot hold part of a token.
        start = latest(~np.roll(tokens.merged, 1))[start]
        end = np.where(tokens.merged[end - 1], tokens.head[end - 1] + 1, end)
    mentions = Mentions(start, end, head, coordination.copy(), certainty)
    return _join_firm_names(tokens, mentions).in_order()


def _join_firm_names(tokens: EnglishTokens, m: Mentions) -> Mentions:
    """Make "Ernst & Young" one name, with neither "Ernst" nor "Young" a mention."""
    entity = tokens.entity_number
    ampersand = (tokens.lower == _AMPERSAND) & (tokens.entity == ENTITIES["ORG"])
    if not ampersand.any():
        return m
    in_firm = np.isin(entity[m.head], entity[ampersand])
    whole = in_firm & m.coordination & (entity[m.end - 1] == entity[m.head])
    part = np.isin(entity[m.head], entity[m.head[whole]]) & ~m.coordination
    m.coordination[whole] = False
    return m.select(~part)


def _before_open_bracket(tokens: EnglishTokens, head: Ints, end: Ints) -> Ints:
    opener, closer = (latest(tokens.tag_in(tag))[end - 1] for tag in ("-LRB-", "-RRB-"))
    return np.where(opener > np.maximum(closer, head), opener, end)


def _name_starts(tokens: EnglishTokens) -> Ints:
    """Return where each word's run of name words begins, so that "Ltd" is no mention alone."""
    in_name = tokens.tag_in(NAME_TAGS) & (tokens.entity > 0)
    leads_on = in_name & tokens.dep_in("compound")
    leads_on &= tokens.entity_number == np.roll(tokens.entity_number, -1)
    return latest(~(np.roll(leads_on, 1) & in_name))


def _is_named_in_full(tokens: EnglishTokens, head: Ints) -> Bools:
    """Mark people whose phrase ends at their name. "In Oslo" is often hung on "Peter Dunn"."""
    person = tokens.entity[head] == ENTITIES["PERSON"]
    follows = tokens.tag_in("IN") & ~tokens.word_in("of") & (tokens.entity == 0)
    return person & follows[head + 1]


def _leaves_a_quote_open(tokens: EnglishTokens, start: Ints, end: Ints) -> Bools:
    opened = (tokens.tag_in("``").astype(np.intp) - tokens.tag_in("''")).cumsum()
    return (opened[end - 1] > opened[start - 1]) & tokens.tag_in("''")[end]


def find_heads(tokens: EnglishTokens) -> tuple[Ints, Bools]:
    """Return the heads of mentions, and which head coordinations. A word may be listed as both."""
    argument = tokens.dep_in(_ARGUMENTS)
    modifier = tokens.dep_in("compound nmod amod nummod quantmod")
    name = tokens.tag_in(NAME_TAGS)
    has_determiner = tokens.child(tokens.dep_in("det poss")) > 0
    nominal = (
        (tokens.tag_in(NOUN_TAGS) & ~modifier)
        | (tokens.tag_in("CD") & ~modifier)
        | (tokens.tag_in("DT PRP") & argument)
        | (tokens.tag_in("JJ JJR JJS VBG FW ADD XX") & argument & has_determiner)
        # Rare names are often mistagged.
        | ((tokens.casing >= TITLE_CASE) & argument & ~tokens.tag_in("WP WDT WP$ WRB IN EX"))
        | (tokens.family > 0)
    )
    # "Hong Kong" in "the Hong Kong election" or "Hong Kong Airlines", but not "Hong" or "Mr."
    head = tokens.head
    own_entity = (tokens.entity > 0) & (tokens.entity_number != tokens.entity_number[head])
    continues = np.roll(name | tokens.tag_in("HYPH"), -1)
    same_entity_next = tokens.entity_number == np.roll(tokens.entity_number, -1)
    ends_name = np.where(own_entity, ~same_entity_next, ~name[head] & ~continues)
    nested_name = name & modifier & ends_name & ~tokens.word_in(TITLES)
    is_head = (nominal | nested_name) & ~tokens.merged & ~tokens.word_in(CLITICS)

    conjunct = tokens.dep_in("conj") & ~tokens.tag_in(VERB_TAGS) & (head < np.arange(len(head)))
    later_conjunct = conjunct & is_head[head]
    coordinated = (is_head & (tokens.child(conjunct) > 0) & ~later_conjunct).nonzero()[0]
    simple = is_head.nonzero()[0]
    heads = np.concatenate([simple, coordinated])
    return heads, np.arange(len(heads)) >= len(simple)


_PREPOSITIONS = {word: get_string_id(word) for word in ("of", "from", "for", "with")}


@dataclass
class CleanPhrases(LanguageFinder):
    """This finder corrects the bounds of `FullPhrases`, and drops what refers to nothing."""

    lang = "en"

    def __call__(self, tokens: EnglishTokens, tables: Tables) -> Mentions:
        return clean(tokens, FullPhrases()(tokens, tables))


def clean(tokens: EnglishTokens, mentions: Mentions) -> Mentions:
    """Return the mentions with corrected bounds, and without those that refer to nothing."""
    mentions.start, mentions.end = _starts(tokens, mentions), _ends(tokens, mentions)
    mentions = mentions.select(~tokens.opaque[mentions.head])
    return _with_names_in_names(tokens, mentions).in_order()


def _starts(t: EnglishTokens, m: Mentions) -> Ints:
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


def _ends(t: EnglishTokens, m: Mentions) -> Ints:
    """Return ends that leave out an emoji, and the "of" of "accuses the makers of lying"."""
    end, verb = m.end.copy(), t.head[m.head]
    is_object = (t.dep[m.head] == DEPS["dobj"]) & ~m.coordination
    for word, string_id in _PREPOSITIONS.items():
        cut = is_object & (t.lower[m.head + 1] == string_id)
        cut &= t.meanings.in_class(verb, f"takes-{word}")
        end[cut] = m.head[cut] + 1
    is_picture = t.opaque & (t.tag == TAGS["NFP"])
    return np.maximum(latest(~is_picture)[end - 1], m.head) + 1


def _with_names_in_names(t: EnglishTokens, m: Mentions) -> Mentions:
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


def has_sound_edge_tables(tables: Tables, width: int) -> bool:
    """Say whether both tables are absent, or both are whole. An edge has `width` features."""
    if DENSE_TABLE not in tables:
        return HASHED_TABLE not in tables
    return tables[DENSE_TABLE].shape == (2, width) and is_hashed_vector(tables.get(HASHED_TABLE))


def edge_words(heads: Ints, choice: Ints, word: Ints) -> Ints:
    """Return a row for each edge: its head, the last word inside it and the first outside."""
    return np.stack([heads[choice >> 1], word, word + (choice & 1) * 2 - 1], axis=1)


_NEVER = 100.0  # more than any edge can score


class PhraseRedrawing:
    """The `Redrawing` of the mentions that `CleanPhrases` has found."""

    def __init__(self, profile: Profile) -> None:
        tokens, tables = profile.tokens, profile.tables
        self._profile, self._weights = profile, tables[DENSE_TABLE]
        self._heads = head, coordination = find_heads(tokens)
        grows = may_grow(tokens, head, coordination)
        blocks = scored_edges(tokens, head[grows], coordination[grows], tables[HASHED_TABLE])
        self._edges = edges = ScoredEdges(*map(np.concatenate, zip(*blocks, strict=True)))
        self._rivals = (np.bincount(edges.choice)[edges.choice] > 1).nonzero()[0]
        self.words = edge_words(head[grows], edges.choice[self._rivals], edges.word[self._rivals])

    def keep_versions(self) -> None:
        """Never end between a name and its number, since "Perl" is not "Perl 5"."""
        t, (head, inside, outside) = self._profile.tokens, self.words.T
        is_cut = (inside == head) & (outside > head) & (t.casing[head] >= TITLE_CASE)
        is_cut &= (t.head[outside] == head) & t.dep_in("nummod")[outside]
        self._edges.scores[self._rivals[is_cut]] -= _NEVER

    def take(self, edges: Ints, features: Floats) -> None:
        which = self._rivals[edges]
        side = self._edges.choice[which] & 1
        self._edges.scores[which] += (features @ self._weights.T)[np.arange(len(which)), side]

    def redrawn(self) -> Profile:
        tokens, found = self._profile.tokens, self._profile.mentions
        phrases = clean(tokens, grow_phrases(tokens, *self._heads, self._edges.best()))
        profile = copy(self._profile)
        profile.mentions = found.with_bounds_of(phrases)
        return profile
