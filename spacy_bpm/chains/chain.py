"""`Chain`: the mentions of one entity, its names and type, and the members of a plural."""

from collections import Counter
from collections.abc import Iterator
from typing import overload

from spacy.tokens import Doc, Span

from ..lang.grammars import Kind, Phrase, grammar_of
from ..spans.members import StoredPlural
from .index import Entry, index_of
from .turns import speaker_at

SHOWN_MENTIONS = 10
LONG_CHAIN = 100


class Chain:
    """The mentions of one entity, in text order, as they were when the chain was read.

    Get chains from `doc._.bpm_chains`, `span._.bpm_chain` or `token._.bpm_chain`.
    """

    __slots__ = ("_doc", "_entry")

    def __init__(self, doc: Doc, entry: Entry) -> None:
        self._doc = doc
        self._entry = entry

    @property
    def id(self) -> int:
        """The number in the chain's key in `doc.spans`."""
        return self._entry.chain.number

    @property
    def mentions(self) -> list[Span]:
        """The mentions as a list, in text order."""
        entry = self._entry
        entry.times_listed += 1
        if len(entry) < LONG_CHAIN or entry.times_listed < 4:
            return list(self)
        # Someone asks once a token. Only the Doc itself can keep Spans without leaking, and
        # that leaves it to the cycle collector, so it is kept for this case.
        kept = vars(self._doc.spans).setdefault("_bpm_mentions", {})
        entry.span(self._doc, -1)
        if kept.get(self.id, (None,))[0] is not entry or len(kept[self.id][1]) != len(entry):
            kept[self.id] = (entry, list(self))
        return kept[self.id][1]

    @property
    def main(self) -> Span:
        """The mention that names the entity best: a name, else a description, else a pronoun."""
        return self[self._entry.main(self._doc)[0]]

    @property
    def name(self) -> str:
        """The main mention without clauses, asides or a possessive mark: "Ivo" for "Ivo's"."""
        return self._entry.main(self._doc)[1].text

    @property
    def aliases(self) -> list[str]:
        """The distinct names that the mentions use, in order of first use."""
        return aliases_of(*self._entry.prose or (self._doc, self._entry))

    @property
    def label(self) -> str | None:
        """The entity type, by `doc.ents` and the chain's words. None if they give none."""
        return label_of(*self._entry.prose or (self._doc, self._entry))

    @property
    def speaker(self) -> str | None:
        """The speaker whom this chain refers to, if it is one."""
        chain, doc = self._entry.chain, self._doc
        if chain.is_predicted:
            return chain.speaker
        speakers = index_of(doc).derive(doc, _speakers_of_first_persons)
        return speakers.get((chain.starts[0], chain.ends[0]))

    def __len__(self) -> int:
        return len(self._entry)

    def __iter__(self) -> Iterator[Span]:
        return self._entry.spans(self._doc)

    @overload
    def __getitem__(self, i: int) -> Span: ...
    @overload
    def __getitem__(self, i: slice) -> list[Span]: ...
    def __getitem__(self, i: int | slice) -> Span | list[Span]:
        if isinstance(i, slice):
            return [self[place] for place in range(len(self))[i]]
        return self._entry.span(self._doc, i)

    def __contains__(self, span: object) -> bool:
        """Say whether a mention has the bounds of `span`, whatever its label."""
        if not isinstance(span, Span) or span.doc is not self._doc:
            return False
        return (span.start_char, span.end_char) in self._entry.bounds

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        if self._doc is not other._doc or self.id != other.id:
            return False
        return self._entry is other._entry or self._entry.bounds == other._entry.bounds

    def __lt__(self, other: "Chain") -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        return self.id < other.id

    def __hash__(self) -> int:
        return hash((self.id, self._entry.chain.start_chars[0], len(self)))

    def __repr__(self) -> str:
        texts = [" ".join(mention.text.split()) for mention in self[:SHOWN_MENTIONS]]
        if len(self) > SHOWN_MENTIONS:
            texts.append(f"... {len(self) - SHOWN_MENTIONS} more")
        return f"[{', '.join(texts)}]"


def _speakers_of_first_persons(doc: Doc) -> dict[tuple[int, int], str]:
    """Return who says each chain's "I", keyed by the bounds of the chain's first mention."""
    speakers = {}
    grammar = grammar_of(doc)
    for entry in index_of(doc).entries:
        for span in entry.spans(doc):
            pronoun = grammar.pronoun_of(span[0]) if len(span) == 1 else None
            if pronoun and pronoun.is_speaker and (speaker := speaker_at(doc, span.start)):
                speakers[entry.chain.starts[0], entry.chain.ends[0]] = speaker
                break
    return speakers


def aliases_of(doc: Doc, entry: Entry) -> list[str]:
    """Return the distinct names in a chain, in order of first use. Case makes no difference."""
    if entry.aliases is None:
        main = entry.main(doc)[1].text
        name_words = grammar_of(doc).name_words
        names: dict[str, str] = {}
        for phrase in _phrases(doc, entry):
            if phrase.kind >= Kind.ROLE and name_words(phrase.text):
                key = phrase.text.casefold()
                names.setdefault(key, main if key == main.casefold() else phrase.text)
        entry.aliases = list(names.values())
    return list(entry.aliases)


def label_of(doc: Doc, entry: Entry) -> str | None:
    """Return the commonest entity type of a chain's name, unless the chain belies it."""
    if entry.label is None:
        main = entry.main(doc)[1]
        of_main: Counter[str] = Counter()
        of_others: Counter[str] = Counter()
        nouns = []
        for phrase in _phrases(doc, entry) if len(main.parts) == 1 else ():
            if phrase.kind == Kind.DESCRIPTION:
                nouns.append(doc[phrase.parts[0].head].lower_)
            if label := doc[phrase.parts[0].head].ent_type_:
                if phrase.text == main.text:
                    of_main[label] += 1
                elif phrase.kind >= Kind.ROLE and len(phrase.parts) == 1:
                    of_others[label] += 1
        votes = of_main or of_others
        label = max(votes, key=lambda label: (votes[label], of_others[label]), default="")
        is_name = main.kind == Kind.NAME and len(main.parts) == 1
        if label or (is_name and doc[main.parts[0].head].ent_iob):
            texts = [mention.text for mention in entry.spans(doc)]
            label = grammar_of(doc).naming.entity_type(label, main.text, texts, nouns)
        entry.label = label
    return entry.label or None


def _phrases(doc: Doc, entry: Entry) -> Iterator[Phrase]:
    grammar, pronouns = grammar_of(doc), entry.pronouns(doc).keys()
    for mention in entry.spans(doc):
        if len(mention) > 1 or grammar.pronoun_of(mention[0]) is None or mention[0].ent_type:
            yield grammar.phrase_of(mention, pronouns)
    # The name may stand beside the main mention, as in "Ada is a nurse".
    place, main = entry.main(doc)
    if main.text != grammar.phrase_of(entry.span(doc, place), pronouns).text:
        yield main


def members_of(span: Span) -> list[Span]:
    """Return one Span for each member of the plural that `span` stands for, in text order."""
    doc = span.doc
    index = index_of(doc)
    if not index.plurals or not len(span):
        return []
    plural = index.plural_by_bounds.get((span.start, span.end))
    if plural is None and (span.start, span.end) not in index.by_bounds:
        plural = index.derive(doc, _plurals_by_head).get(grammar_of(doc).head_of(span).i)
    return [member for member, _ in named_members(doc, plural)] if plural else []


def named_members(doc: Doc, plural: StoredPlural) -> list[tuple[Span, str]]:
    """Return the main mention and the name of each member's chain, in text order.

    A member that is in no chain stands for itself.
    """
    members = {}
    for start, end in plural.members:
        if place := index_of(doc).by_bounds.get((start, end)):
            chain = Chain(doc, place[0])
            main, name = chain.main, chain.name
        else:
            main = doc[start:end]
            view = index_of(doc).view
            words = (view.inner(main) if view else None) or main
            name = grammar_of(doc).phrase_of(words, frozenset()).text
        members[main.start, -main.end] = (main, name)
    return [members[bounds] for bounds in sorted(members)]


def _plurals_by_head(doc: Doc) -> dict[int, StoredPlural]:
    head_of, plurals = grammar_of(doc).head_of, index_of(doc).plural_by_bounds
    return {head_of(doc[start:end]).i: plural for (start, end), plural in plurals.items()}
