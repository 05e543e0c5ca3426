"""`Chain`: the mentions of one entity."""

from collections.abc import Iterator
from typing import overload

from spacy.tokens import Doc, Span

from ..lang.grammars import grammar_of
from .aliases import aliases_of, label_of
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
        """The entity type that `doc.ents` gives to the chain's name, or None if it gives none."""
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
