"""How chains are laid out in `doc.spans`. docs/chains.md describes the layout."""

import struct
from bisect import bisect_right
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BpmError
from .keys import DEFAULT_PREFIX, SPEAKERS_KEY

LAYOUT = 1
LINKS_ATTR = "bpm_links"
NAMING_ATTR = "bpm_naming"
RUN_ATTR = "bpm_run"
# Shaped like a token extension's key, which Doc.from_docs keeps without a warning.
RUN_DATA: Any = ("._.", RUN_ATTR, 0, None)
# Doc.from_docs drops attrs but keeps span ids. So a chain's first mention says in its id how far
# it lies from the edge of its Doc, and the seams of a joined Doc can be found again.
EDGE_MARK = "bpm:"


class StoredChain(NamedTuple):
    """One chain as it is stored: the token offsets of its mentions in text order, and its links."""

    starts: list[int]
    ends: list[int]
    antecedents: list[int] | None = None  # Index within the chain; -1 for no stored link.
    confidences: list[float | None] | None = None
    speaker: str | None = None
    # For each mention, the probability that the chain's name is the right one for it.
    name_confidences: list[float | None] | None = None
    threshold: float | None = None  # the least of those that resolved text accepts by default


class Run(NamedTuple):
    """The keys of `doc.spans` under which a run of the pipe wrote chains and read speakers."""

    prefix: str = DEFAULT_PREFIX
    speakers_key: str | None = SPEAKERS_KEY


DEFAULT_RUN = Run()


def write_chains(
    doc: Doc,
    chains: Iterable[StoredChain],
    prefix: str = DEFAULT_PREFIX,
    speakers_key: str | None = SPEAKERS_KEY,
) -> None:
    """Replace the Doc's chains under `prefix` with `chains`, given in order of first mention."""
    groups = doc.spans.data  # The checks of SpanGroups would double the cost of a short chain.
    if groups:
        for _, key in chain_keys(doc, prefix):
            del groups[key]
    run = (prefix, speakers_key)
    length = len(doc)
    number = 0
    for starts, ends, antecedents, confidences, speaker, naming, threshold in chains:
        if not starts:
            continue
        number += 1
        spans = [Span(doc, start, end) for start, end in zip(starts, ends, strict=True)]
        spans[0].id_ = f"{EDGE_MARK}{spans[0].start_char}"
        if number == 1 and len(spans) > 1:
            last = doc[length - 1]
            spans[-1].id_ = f"{EDGE_MARK}{spans[-1].start_char - last.idx - len(last)}"
        links = (LAYOUT, length, starts, ends, antecedents, confidences, speaker)
        key = f"{prefix}_{number}"
        attrs: dict[str, Any] = {LINKS_ATTR: links, RUN_ATTR: run}
        if naming is not None:
            attrs[NAMING_ATTR] = (naming, threshold)
        groups[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    if run != DEFAULT_RUN:
        doc.user_data[RUN_DATA] = run
    elif doc.user_data:
        doc.user_data.pop(RUN_DATA, None)
    if not number and groups and _run_in_groups(doc) != run:
        # Other chains must not pass for this run's after a DocBin has dropped the user data.
        next(reversed(groups.values())).attrs[RUN_ATTR] = run


def last_run(doc: Doc) -> Run:
    """Return the keys that the pipe last used on this Doc, or the defaults if it has not run."""
    run = doc.user_data.get(RUN_DATA)
    return Run(*run[:2]) if run else _run_in_groups(doc)


def _run_in_groups(doc: Doc) -> Run:
    groups = doc.spans.data
    # Groups keep their order in every serialization, and a run adds its own at the end.
    for group in reversed(groups.values()):
        if RUN_ATTR in group.attrs:
            return Run(*group.attrs[RUN_ATTR][:2])
    for key, group in reversed(groups.items()):
        try:
            if len(group) and _edge(group[0]) is not None:
                prefix, _, number = key.rpartition("_")
                if number.isdecimal():
                    return Run(prefix)
        except IndexError:  # A stale group, which is reported if it is ever read.
            continue
    return DEFAULT_RUN


def chain_keys(doc: Doc, prefix: str) -> list[tuple[int, str]]:
    """Return the number and key of each span group `<prefix>_<number>`, in numeric order."""
    stem = f"{prefix}_"
    size = len(stem)
    return sorted(
        (int(key[size:]), key)
        for key in doc.spans.data
        if isinstance(key, str) and key.startswith(stem) and key[size:].isdecimal()
    )


def read_spans(doc: Doc, prefix: str | None = None) -> list[list[Span]]:
    """Return the spans of each group under `prefix`, which by default is the last run's."""
    keys = chain_keys(doc, last_run(doc).prefix if prefix is None else prefix)
    return [read_group(doc, key) for _, key in keys]


def read_group(doc: Doc, key: str) -> list[Span]:
    """Return the spans of one group, or raise BpmError if the Doc was retokenized since."""
    try:
        spans = list(doc.spans[key])
    except IndexError:
        raise retokenized_error() from None
    for span in spans:
        if span.end > span.start:
            last = doc[span.end - 1]
            if doc[span.start].idx != span.start_char or last.idx + len(last) != span.end_char:
                raise retokenized_error()
    return spans


def retokenized_error() -> BpmError:
    """Return the error for spans that no longer fit their Doc's tokens."""
    return BpmError(
        "Tokens were merged or split after doc.spans was written, so its spans point at the "
        "wrong words. Move 'bpm_coref' after the pipe that merges tokens (such as "
        "'merge_entities' or 'merge_noun_chunks'), or run it on this Doc again."
    )


class FoundChain(NamedTuple):
    """A chain as it is read from a Doc. Each list has an entry for each of its mentions."""

    number: int
    key: str
    starts: list[int]
    ends: list[int]
    start_chars: list[int]
    end_chars: list[int]
    places: list[int]  # Where each mention stands in its group.
    tags: list[tuple[int, int, int] | None]  # The label, kb_id and id that a user gave.
    antecedents: list[int]
    confidences: list[float | None]
    speaker: str | None
    is_predicted: bool
    name_confidences: list[float | None]
    threshold: float | None


def read_chains(doc: Doc, prefix: str) -> list[FoundChain]:
    """Return the chains under `prefix`, each with its mentions in text order.

    `Doc.from_docs` merges the groups that share a key. Their chains are taken apart again.
    """
    groups = [(number, key, read_group(doc, key)) for number, key in chain_keys(doc, prefix)]
    edges = {key: {_edge(span) for span in spans} - {None} for _, key, spans in groups}
    seams = sorted(edge for found in edges.values() for edge in found if edge is not None)
    chains = []
    is_joined = False
    for number, key, spans in groups:
        unique = {(span.start, -span.end): i for i, span in enumerate(spans) if len(span)}
        places = [unique[bounds] for bounds in sorted(unique)]
        links = doc.spans[key].attrs.get(LINKS_ATTR)
        cuts = seams if edges[key] and links is None else []
        parts = _cut(spans, places, cuts)
        is_joined |= len(parts) > 1
        chains += [_found_chain(doc, number, key, spans, part, links) for part in parts]
    if is_joined:
        chains.sort(key=lambda chain: (chain.starts[0], -chain.ends[0]))
        chains = [chain._replace(number=number) for number, chain in enumerate(chains, 1)]
    return chains


def _cut(spans: list[Span], places: list[int], seams: list[int]) -> list[list[int]]:
    """Divide a group's mentions, given by their places, at the character offsets `seams`."""
    parts = groupby(places, lambda i: bisect_right(seams, spans[i].start_char))
    return [list(part) for _, part in parts]


def _edge(span: Span) -> int | None:
    """Return the character offset of the Doc's edge that the span's id marks, or else None."""
    if not span.id or span.id not in span.doc.vocab.strings:  # type: ignore[operator]
        return None
    mark = span.id_
    distance = mark.removeprefix(EDGE_MARK)
    if distance == mark or not distance.removeprefix("-").isdecimal():
        return None
    return span.start_char - int(distance)


def _found_chain(
    doc: Doc, number: int, key: str, group: list[Span], places: list[int], links: Any
) -> FoundChain:
    """Return the chain of the spans at `places` in `group`, with the stored links that fit."""
    spans = [group[i] for i in places]
    starts = [span.start for span in spans]
    ends = [span.end for span in spans]
    antecedents = list(range(-1, len(spans) - 1))
    confidences: list[float | None] = [None] * len(spans)
    name_confidences = list(confidences)
    speaker = threshold = None
    if links is not None:
        if links[0] > LAYOUT:
            raise BpmError(
                f"doc.spans[{key!r}] was written by a newer spacy-bpm (layout {links[0]}). "
                "Upgrade: pip install --upgrade spacy-bpm"
            )
        stored = StoredChain(*links[2:], *doc.spans[key].attrs.get(NAMING_ATTR, ()))
        speaker, threshold = stored.speaker, stored.threshold
        same_tokens = links[1] == len(doc) or list(stored.starts) == starts
        if same_tokens and (stored.antecedents or stored.confidences):
            # Matched by bounds, so that a hand edit loses only the links that it touches.
            found = {bounds: i for i, bounds in enumerate(zip(starts, ends, strict=True))}
            now = [found.get(bounds, -1) for bounds in zip(*stored[:2], strict=True)]
            for old, new in enumerate(now):
                if stored.name_confidences and new >= 0:
                    name_confidences[new] = stored.name_confidences[old]
                target = stored.antecedents[old] if stored.antecedents else old - 1
                if target >= 0 and 0 <= now[target] < new:
                    antecedents[new] = now[target]
                    confidences[new] = stored.confidences[old] if stored.confidences else None
    return FoundChain(
        number,
        key,
        starts,
        ends,
        [span.start_char for span in spans],
        [span.end_char for span in spans],
        places,
        [_tags(span) for span in spans],
        antecedents,
        confidences,
        speaker,
        links is not None,
        name_confidences,
        threshold,
    )


def _tags(span: Span) -> tuple[int, int, int] | None:
    """Return the label, kb_id and id that a user gave the span, or None if there are none."""
    tags = (span.label, span.kb_id, span.id if _edge(span) is None else 0)
    return tags if any(tags) else None


# How spaCy serializes a span: id, kb_id, label, start, end, start_char, end_char.
_PACKED_SPAN = struct.Struct(">QQQllll")


def given_spans(doc: Doc, key: str) -> list[Span]:
    """Return the spans in `doc.spans[key]`, widened to whole tokens where those have changed."""
    try:
        return read_group(doc, key)
    except BpmError:
        # The character offsets still hold, but a Span with stale bounds cannot even be made.
        packed = srsly.msgpack_loads(doc.spans[key].to_bytes())["spans"]
        spans = (
            doc.char_span(start, end, label, alignment_mode="expand")
            for _, _, label, _, _, start, end in map(_PACKED_SPAN.unpack, packed)
        )
        return [span for span in spans if span is not None]
