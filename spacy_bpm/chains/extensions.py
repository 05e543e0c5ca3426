"""The `._.bpm_*` attributes, which read `doc.spans`."""

from spacy.tokens import Doc, Span, Token

from .chain import Chain, members_of
from .index import Place, find_mention, index_of
from .resolved_text import name_of, resolve


def get_chains(doc: Doc) -> list[Chain]:
    return [Chain(doc, entry) for entry in index_of(doc, thorough=True).entries]


def get_resolved(doc: Doc) -> str:
    return resolve(doc).text


def get_chain(words: Span | Token) -> Chain | None:
    place = _find(words)
    return None if place is None else Chain(words.doc, place[0])


def get_antecedent(words: Span | Token) -> Span | None:
    place = _find(words)
    if place is None:
        return None
    entry, i = place
    antecedent = entry.chain.antecedents[i]
    return None if antecedent < 0 else entry.span(words.doc, antecedent)


def get_confidence(words: Span | Token) -> float | None:
    place = _find(words)
    return None if place is None else place[0].chain.confidences[place[1]]


def get_members(words: Span | Token) -> list[Span]:
    return members_of(_as_span(words))


def get_name(words: Span | Token) -> str | None:
    return name_of(_as_span(words))


def _as_span(words: Span | Token) -> Span:
    return words.doc[words.i : words.i + 1] if isinstance(words, Token) else words


def _find(words: Span | Token) -> Place | None:
    if isinstance(words, Token):
        return find_mention(words.doc, words.i, words.i + 1)
    return find_mention(words.doc, words.start, words.end)


def register_extensions() -> None:
    Doc.set_extension("bpm_chains", getter=get_chains, force=True)
    Doc.set_extension("bpm_resolved", getter=get_resolved, force=True)
    Doc.set_extension("bpm_hints", default=None, force=True)
    for owner in (Span, Token):
        owner.set_extension("bpm_chain", getter=get_chain, force=True)
        owner.set_extension("bpm_name", getter=get_name, force=True)
        owner.set_extension("bpm_antecedent", getter=get_antecedent, force=True)
        owner.set_extension("bpm_confidence", getter=get_confidence, force=True)
        owner.set_extension("bpm_members", getter=get_members, force=True)
