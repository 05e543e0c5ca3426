"""Which rows of entity tables are one entity, and which only share a name.

A wrong merge harms more than a missed one, so a name that fits two entities joins neither.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..hints.reading import Entities, Hints, Key
from ..lang.naming import Name, Naming

Row = dict[str, Any]
# What is known of an entity, such as its gender. Two that differ in one trait are never merged.
Traits = dict[Any, str]

# Entity recognizers mark these too, but they are not names.
AMOUNTS = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})
PERSONS = frozenset({"PERSON", "PER"})
PLACES = frozenset({"GPE", "LOC"})
_TELLING_LABELS = frozenset({"PERSON", "GPE", "ORG", "NORP", "LANGUAGE"})
_MOST_BEARERS = 20  # A short name with more is not even compared, which keeps the time linear.
_DOMINANCE = 4  # A name goes to the namesake with this many times the rows of all others.
_FEW_NAMES = 30  # Among so few names, two documents seldom have one surname by chance.


@dataclass(eq=False, slots=True)
class Card:
    """A row with its names read. An entity's `lead` holds the traits of all its rows."""

    row: Row
    doc: int
    naming: Naming
    name: Name
    aliases: list[Name]
    traits: Traits
    is_person: bool
    is_place: bool
    is_backed: bool  # Whether a pronoun, a title or a description agrees with the label.
    size: int = 1
    joined: "Card | None" = field(default=None, repr=False)

    @property
    def lead(self) -> "Card":
        """The card that stands for the whole entity."""
        card = self
        while card.joined:
            card.joined = card.joined.joined or card.joined
            card = card.joined
        return card

    def has_alias(self, words: Key) -> bool:
        """Say whether the row uses this name."""
        return any(alias.words == words for alias in self.aliases)

    def join(self, other: "Card") -> None:
        """Make this card's entity a part of the other's."""
        own, lead = self.lead, other.lead
        if own is not lead:
            own.joined, lead.traits = lead, own.traits | lead.traits
            lead.size += own.size

    def fits(self, other: "Card") -> bool:
        """Say whether nothing that is known tells the two entities apart."""
        known = other.lead.traits
        return all(known.get(trait, value) == value for trait, value in self.lead.traits.items())


def card_of(row: Row, mentions: list[str], naming: Naming, doc: int = 0) -> Card:
    """Read a row whose mentions have these texts. A description gets a name without words."""
    aliases = list(map(naming.read, row["aliases"]))
    name = naming.read(row["name"]) if aliases and row["label"] not in AMOUNTS else Name(())
    pronoun, label = naming.pronoun_of(mentions), row["label"]
    if pronoun != "it" and (label in PLACES or (name.is_acronym and label not in PERSONS)):
        pronoun = ""
    gender = _only(alias.gender for alias in aliases) or (pronoun if pronoun != "it" else "")
    is_thing = name.legal_form or pronoun == "it"
    traits = {
        "being": "person" if gender or name.is_titled else "thing" if is_thing else "",
        "gender": gender,
        "rank": name.rank or _only(alias.rank for alias in aliases),
        "legal form": name.legal_form,
    }
    is_person = traits["being"] == "person" or (
        not is_thing
        and (label in PERSONS or (len(name.words) > 1 and name.usual_gender in {"he", "she"}))
    )
    known = {trait: value for trait, value in traits.items() if value}
    is_described = any(text.rpartition(" ")[2].islower() and " " in text for text in mentions)
    is_backed = traits["being"] == "person" or is_described
    return Card(row, doc, naming, name, aliases, known, is_person, label in PLACES, is_backed)


def _only(values: Iterable[str]) -> str:
    distinct = set(values) - {""}
    return distinct.pop() if len(distinct) == 1 else ""


def apply_hints(cards: Sequence[Card], hints: Hints) -> None:
    """Join the cards that `aliases` names together, and give those of `apart` differing traits."""
    if not cards or not (hints.aliases or hints.apart):
        return
    naming = cards[0].naming
    key = naming.spelling.key
    hinted = Entities({}, {}).extended(hints.aliases, hints.apart, naming.spelling)
    exact = {key(name): hinted.root(key(name)) for g in hints.aliases + hints.apart for name in g}
    loose = defaultdict(set)  # A hint for "Acme Ltd" covers "Acme", but "Mr Roy" not "Mrs Roy".
    for text in {name for names in hints.aliases + hints.apart for name in names}:
        if len((name := naming.read(text)).words) > 1 or not name.is_titled:
            loose[name.words].add(exact[key(text)])
    firsts: dict[Key, Card] = {}
    for card in cards:
        own = key(card.row["name"])
        # The "Roy" that a hint lists need not be the short form of this "Ada Roy".
        others = [k for k in map(key, card.row["aliases"]) if not set(k) <= set(own)]
        roots = {exact[own]} if own in exact else loose.get(card.name.words)
        roots = roots or {exact[other] for other in others if other in exact}
        if len(roots) == 1:
            [root] = roots
            card.traits |= hinted.listed.get(root, {})
            is_meant = own in exact or card.fits(firsts.get(root, card))
            card.join(firsts.setdefault(root, card) if is_meant else card)


def merge_within(cards: Sequence[Card]) -> None:
    """Join the cards of one document, which are in order of first mention."""
    named = [card for card in cards if card.name.words]
    for namesakes in _grouped((card.name.words, card) for card in named).values():
        _join_namesakes(namesakes)
    bearers = _grouped((form, card) for card in named for form in _short_forms(card, within=True))
    order = {card: place for place, card in enumerate(named)}

    def may_join(short: Card, full: Card) -> bool:
        words = short.name.words
        # An alias may come from a wrong link, so it does not draw in a whole chain.
        if full.has_alias(words) and not short.row["is_chain"]:
            return True
        if short.name.is_acronym and not full.is_person:
            return True
        if not full.is_person:  # A firm is introduced in full, and "Ada Roy" is not her "Trust".
            is_firm = not (short.is_person and short.name.usual_gender) and not short.is_place
            return is_firm and words == full.name.stem and order[full] < order[short]
        # Where a story has both "Fred" and "Mr. Vincy", they are mostly son and father.
        if short.name.rank and full.has_alias(full.name.words[:1]):
            return False
        # Recognizers mislabel rare first names, but a surname may be a firm's or a town's too.
        is_first_name = words == full.name.words[:1] and not short.is_place
        return short.is_person or short.row["label"] in {None, "NORP"} or is_first_name

    _join_short_names(named, bearers, may_join)


def merge_across(cards: Sequence[Card]) -> None:
    """Join the cards of many documents. Their order must not depend on that of the documents."""
    named = [card for card in cards if card.name.words and not _is_role(card)]
    # Recognizers guess at the type of a longer name, which seldom has two bearers anyway.
    single = (c for c in named if len(c.name.words) == 1 and not c.name.is_acronym)
    for group in _grouped((c.name.words, c) for c in single if not c.name.legal_form).values():
        _tell_apart_by_label(group)
    # Documents are taken to be about the same matter if they share a telling name.
    topics: dict[int, set[Key]] = defaultdict(set)
    is_small = len({card.name.words for card in named}) <= _FEW_NAMES
    for card in named:
        is_first_name = len(card.name.words) == 1 and card.name.usual_gender
        if is_small:
            topics[card.doc].add(())
        elif not (card.is_place or card.row["label"] in {"NORP", "LANGUAGE"} or is_first_name):
            topics[card.doc].add(card.name.words)

    full = [card for card in named if not _is_half_name(card)]
    namesakes = _grouped((card.name.words, card) for card in full)
    for group in namesakes.values():
        _join_namesakes(group)

    @cache
    def topics_of(words: Key) -> set[Key]:
        return set().union(*(topics[card.doc] for card in namesakes[words]))

    def is_related(short: Card, full: Card) -> bool:
        shared = topics[short.doc] & topics_of(full.name.words)
        return bool(shared - {short.name.words, full.name.words})

    def may_join(short: Card, full: Card) -> bool:
        words = short.name.words
        if short.name.is_acronym and full.has_alias(words) and len(words[0]) > 2:
            return abbreviates(words[0].upper(), full.row["name"]) or is_related(short, full)
        if not short.name.is_acronym and short.lead.size > max(full.lead.size, _DOMINANCE):
            return False  # One wrong link must not hand a common name to a rare one.
        if len(words) == 1 and short.name.usual_gender in {"he", "she"}:
            return False  # Too many people share a first name.
        is_alike = short.is_person == full.is_person or short.name.is_acronym
        is_alike |= bool(full.name.legal_form) and words == full.name.words
        return is_alike and not (short.is_place or full.is_place) and is_related(short, full)

    bearers = _grouped((form, card) for card in full for form in _short_forms(card, within=False))
    for card in full:  # Recognizers take a rare firm for a person, once it has lost its "Ltd".
        if card.name.legal_form and len(card.name.words) == 1 and not card.name.usual_gender:
            bearers[card.name.words].append(card)
    _join_short_names(named, bearers, may_join)
    # "Mr. Dunn" may have no full name anywhere.
    halves = [card for card in named if _is_half_name(card) and card.name.words not in bearers]
    pairs = (
        ((card.name.words, topic), card)
        for card in halves
        for topic in sorted(topics[card.doc] - {card.name.words})
    )
    for group in _grouped(pairs).values():
        _join_namesakes(group)


def _tell_apart_by_label(cards: list[Card]) -> None:
    """Keep "Jordan" the man from the country. A rare label with nothing to back it is a slip."""
    labels = ["PERSON" if c.is_person else "GPE" if c.is_place else c.row["label"] for c in cards]
    votes = Counter(label for label in labels if label in _TELLING_LABELS)
    usual = max(votes, key=votes.__getitem__, default="")
    for card, label in zip(cards, labels, strict=True):
        is_rare = usual != "PERSON" and votes[usual] >= 2 * votes[label] > 0
        is_likely = card.is_person and (usual == "GPE" or card.name.usual_gender)
        if is_rare and not card.is_backed and not is_likely:
            card.is_person, label = False, usual
        if label in votes:
            card.lead.traits.setdefault("label", label)


def abbreviates(short: str, full: str) -> bool:
    """Say whether an acronym's letters come in order in a name, and mostly begin its words."""
    letters = "".join(filter(str.isalnum, short.split()[-1]))
    if sum(map(str.isupper, letters)) < 2 or len(full.split()) < 2 or full.islower():
        return False
    initials = "".join(word[0] for word in re.findall(r"\w+", full)).lower()
    rest = iter(full.lower())
    begin = sum(letter in initials for letter in letters.lower())
    return begin >= max(2, len(letters) / 2) and all(letter in rest for letter in letters.lower())


def is_local(text: str, naming: Naming) -> bool:
    """Say whether the words are a description, a role or a first name alone."""
    name = naming.read(text)
    is_first_name = len(name.words) == 1 and name.usual_gender in {"he", "she"}
    return name.is_role or is_first_name or (text.islower() and len(text.split()) > 1)


def _is_role(card: Card) -> bool:
    """Say whether the name is "the Supplier", or one like it that no recognizer took for a name."""
    is_noun = len(card.name.words) == 1 < len(card.row["name"].split()) and not card.row["label"]
    name = card.name
    return name.is_role or (is_noun and not (name.is_acronym or name.is_titled or name.legal_form))


def _is_half_name(card: Card) -> bool:
    return card.is_person and len(card.name.words) == 1 and not card.name.is_acronym


def _grouped(pairs: Iterable[tuple[Any, Card]]) -> dict[Any, list[Card]]:
    groups = defaultdict(list)
    for key, card in pairs:
        groups[key].append(card)
    return groups


def _join_namesakes(cards: list[Card]) -> None:
    """Join cards of the same name. One that fits several entities goes to none of them."""
    alike: dict[frozenset[tuple[Any, str]], Card] = {}
    for traits, card in [(frozenset(card.lead.traits.items()), card) for card in cards]:
        card.join(alike.setdefault(traits, card))
    kept: list[Card] = []
    for traits in sorted(alike, key=lambda traits: (-len(traits), ("label", "ORG") not in traits)):
        card = alike[traits]
        fitting = {other.lead for other in kept[:_MOST_BEARERS] if card.fits(other)} - {card.lead}
        total = sum(other.size for other in fitting)
        clear = [other for other in fitting if other.size >= _DOMINANCE * (total - other.size)]
        if clear:
            card.join(clear[0])
        else:
            kept.append(card)


def _short_forms(card: Card, *, within: bool) -> Iterator[Key]:
    """Yield what else the bearer of a name may be called. Initials follow an empty word."""
    name, words = card.name, card.name.words
    forms = {alias.words for alias in card.aliases if within or _travels(alias, name)}
    if len(words) > 1 and not name.version:
        initials = [word[0] for word in words if word not in card.naming.small_words]
        if card.is_person and len(initials) == len(words):
            forms |= {words[i:] for i in range(1, len(words))}
            forms |= {words[:1], (words[0], words[-1]), (initials[0], words[-1])}
            forms |= {(words[0], *initials[1:-1], words[-1])}
        elif within and name.stem and card.row["label"] == "ORG":
            forms.add(name.stem)
        if len(initials) > 2 and not card.is_person:
            forms.add(("", "".join(initials)))
    if card.is_person and not within:
        forms.discard(words[:1])
    yield from forms - {words, ()}


def _travels(alias: Name, name: Name) -> bool:
    """Say whether an alias holds in other documents. One that is merely alike is a wrong link."""
    is_other = set(alias.words).isdisjoint(name.words)
    return not alias.is_role and not name.version and (is_other or alias.words == name.stem)


def _join_short_names(
    cards: list[Card], bearers: dict[Key, list[Card]], may_join: Callable[[Card, Card], bool]
) -> None:
    """Give each short name to its only bearer, longer names first."""
    groups = _grouped((card.name.words, card) for card in cards)
    for words in sorted(groups, key=len, reverse=True):
        found = bearers.get(words, [])
        if any(card.name.is_acronym for card in groups[words]):
            found = found + bearers.get(("", *words), [])
        # The card that has the short name as an alias speaks for its entity.
        found = sorted(found, key=lambda card: card.has_alias(words))
        entities = {card.lead: card for card in found}.values()
        claims = []
        for short in groups[words] if len(entities) <= _MOST_BEARERS else ():
            fitting = [full for full in entities if short.fits(full) and _may_bear(full, short)]
            if len(fitting) == 1 and may_join(short, fitting[0]):
                claims.append((fitting[0].lead, short))
        for full, shorts in _grouped(claims).items():
            traits = {item for short in shorts for item in short.lead.traits.items()}
            if len(traits) == len(dict(traits)):  # Else "Mr Roy" and "Ms Roy" claim one "Kim Roy".
                for short in shorts:
                    short.join(full)


def _may_bear(full: Card, short: Card) -> bool:
    """Say whether the first name allows the gender of the short name: "Peter" is no "Ms"."""
    genders = {full.lead.traits.get("gender", full.name.usual_gender), short.traits.get("gender")}
    return not genders >= {"he", "she"}
