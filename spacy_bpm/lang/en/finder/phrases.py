"""Find the heads of noun chunks and of what those miss, and grow them to phrases."""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions, Tables
from ....linker.tokens import TITLE_CASE
from ....util.arrays import Bools, Ints, latest
from ..analysis.syntax import EnglishTokens
from ..analysis.wordlists import (
    CLITICS,
    ENTITIES,
    NAME_TAGS,
    NOUN_TAGS,
    SUBJECT_DEPS,
    TITLES,
    VERB_TAGS,
)
from .boundaries import Bounds, choose_boundaries

_ARGUMENTS = f"{SUBJECT_DEPS} dobj pobj dative poss"
_AMPERSAND = get_string_id("&")


@dataclass
class FullPhrases:
    """The finder of en.1 grows each head to the phrase that the boundary model chooses."""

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
