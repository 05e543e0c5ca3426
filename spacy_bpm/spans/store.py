"""How chains are laid out in `doc.spans`. docs/chains.md describes the layout."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterable
from itertools import count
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
# `to_json` drops ids too, and keeps only a label and a kb_id. So each mention's kb_id repeats its
# figures. A Vocab never forgets a string, which is why they are rounded.
NOTE_MARK = "bpm:"
_FIRST, _SPEAKER = "first", " speaker="
_FIGURE = re.compile(r"(\w+)=(\d+(?:\.\d+)?(?:e-\d+)?)")
GIVEN = "given_"
# The threshold of weights that have no confidences. No name of theirs is sure enough.
UNCALIBRATED = 1.0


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
    description_threshold: float | None = None  # the same for descriptions, where it differs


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
    """Replace our chains under `prefix` with `chains`, given in order of first mention."""
    groups = doc.spans.data  # The checks of SpanGroups would double the cost of a short chain.
    if groups:
        _make_room(doc, prefix)
    run = (prefix, speakers_key)
    length = len(doc)
    chains = [chain for chain in chains if chain.starts]
    free_keys = (key for number in count(1) if (key := f"{prefix}_{number}") not in groups)
    for chain, key in zip(chains, free_keys, strict=False):
        mentions = zip(chain.starts, chain.ends, _notes(chain), strict=True)
        spans = [Span(doc, start, end, kb_id=note) for start, end, note in mentions]
        spans[0].id_ = f"{EDGE_MARK}{spans[0].start_char}"
        if chain is chains[0] and len(spans) > 1:
            last = doc[length - 1]
            spans[-1].id_ = f"{EDGE_MARK}{spans[-1].start_char - last.idx - len(last)}"
        attrs: dict[str, Any] = {LINKS_ATTR: (LAYOUT, length, *chain[:5]), RUN_ATTR: run}
        if chain.name_confidences is not None or chain.threshold is not None:
            attrs[NAMING_ATTR] = chain[5:]
        groups[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    if run != DEFAULT_RUN:
        doc.user_data[RUN_DATA] = run
    elif doc.user_data:
        doc.user_data.pop(RUN_DATA, None)
    if not chains and groups and _run_in_groups(doc) != run:
        # Other chains must not pass for this run's after a DocBin has dropped the user data.
        next(reversed(groups.values())).attrs[RUN_ATTR] = run


def _notes(chain: StoredChain) -> list[str]:
    """Return each mention's kb_id, such as "bpm: name=0.931 link=0.85 back=2"."""
    notes = []
    for i in range(len(chain.starts)):
        note = NOTE_MARK if i else NOTE_MARK + _FIRST
        if chain.name_confidences and (of_name := chain.name_confidences[i]) is not None:
            note += f" name={of_name:.3g}"
        if i and (target := chain.antecedents[i] if chain.antecedents else i - 1) >= 0:
            if chain.confidences and (of_link := chain.confidences[i]) is not None:
                note += f" link={of_link:.2g}"
            if target < i - 1:
                note += f" back={i - target}"
        notes.append(note)
    if chain.threshold is not None:
        notes[0] += f" threshold={chain.threshold}"
    if chain.description_threshold is not None:
        notes[0] += f" descriptions={chain.description_threshold}"
    if chain.speaker is not None:
        notes[0] += _SPEAKER + chain.speaker
    return notes


def _note(span: Span) -> str | None:
    """Return what we wrote in the span's kb_id, or None if it is empty or the user's."""
    strings = span.doc.vocab.strings
    written = strings[span.kb_id] if span.kb_id and span.kb_id in strings else ""  # type: ignore[operator]
    return written.removeprefix(NOTE_MARK) if written.startswith(NOTE_MARK) else None


def figures_in(note: str) -> dict[str, float]:
    """Return the figures of a note such as "confidence=0.92 threshold=0.7"."""
    return {name: float(figure) for name, figure in _FIGURE.findall(note)}


def _is_marked(span: Span) -> bool:
    return _note(span) is not None or _edge(span) is not None


def _is_ours(doc: Doc, key: str) -> bool:
    return LINKS_ATTR in doc.spans[key].attrs or any(map(_is_marked, given_spans(doc, key)))


def _make_room(doc: Doc, prefix: str) -> None:
    """Delete the groups that we wrote under `prefix`, and none that the user did."""
    following = 1
    for number, key in chain_keys(doc, prefix):
        if _is_ours(doc, key):
            del doc.spans[key]
        elif number <= following:
            # Chains numbered from the start are a whole labelling, such as the gold one. Left where
            # they are, they would be read and scored together with ours.
            set_aside(doc, key)
            following = number + 1


def set_aside(doc: Doc, key: str) -> None:
    """Move a group of the user's from a key that we need to `given_<key>`."""
    groups, aside = doc.spans.data, GIVEN + key
    while aside in groups:
        aside = GIVEN + aside
    groups[aside] = groups.pop(key)
    groups[aside].name = aside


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
            if len(group) and _is_marked(group[0]):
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
    description_threshold: float | None = None


def read_own_chains(doc: Doc, prefix: str) -> list[FoundChain]:
    """Return the chains of the groups that `write_chains` would replace."""
    own = {key for _, key in chain_keys(doc, prefix) if _is_ours(doc, key)}
    return [chain for chain in read_chains(doc, prefix) if chain.key in own]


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
        stored = _stored_in_attrs(doc, key, [spans[i] for i in places])
        parts = [places] if stored and places else _cut(spans, places, seams if edges[key] else [])
        is_joined |= len(parts) > 1
        for part in parts:
            known = stored or _stored_in_notes(spans, part)
            chains.append(_found_chain(number, key, spans, part, known))
    if is_joined:
        chains.sort(key=lambda chain: (chain.starts[0], -chain.ends[0]))
        chains = [chain._replace(number=number) for number, chain in enumerate(chains, 1)]
    return chains


def _cut(spans: list[Span], places: list[int], seams: list[int]) -> list[list[int]]:
    """Divide a group's mentions, given by their places, at the character offsets `seams`.

    Docs that were joined after `to_json` have no seams. Each of their chains has a first mention.
    """
    firsts = [i for i, span in enumerate(spans) if (_note(span) or "").startswith(_FIRST)]
    unseamed = [i for i in firsts[1:] if _edge(spans[i]) is None]
    parts: dict[tuple[int, int], list[int]] = {}
    for i in places:
        part = bisect_right(seams, spans[i].start_char), bisect_right(unseamed, i)
        parts.setdefault(part, []).append(i)
    return list(parts.values())


def _edge(span: Span) -> int | None:
    """Return the character offset of the Doc's edge that the span's id marks, or else None."""
    if not span.id or span.id not in span.doc.vocab.strings:  # type: ignore[operator]
        return None
    mark = span.id_
    distance = mark.removeprefix(EDGE_MARK)
    if distance == mark or not distance.removeprefix("-").isdecimal():
        return None
    return span.start_char - int(distance)


def _stored_in_attrs(doc: Doc, key: str, mentions: list[Span]) -> StoredChain | None:
    attrs = doc.spans[key].attrs
    if LINKS_ATTR not in attrs:
        return None
    layout, length, *links = attrs[LINKS_ATTR]
    if layout > LAYOUT:
        raise BpmError(
            f"doc.spans[{key!r}] was written by a newer spacy-bpm (layout {layout}). "
            "Upgrade: pip install --upgrade spacy-bpm"
        )
    stored = StoredChain(*links, *attrs.get(NAMING_ATTR, ()))
    if length == len(doc) or list(stored.starts) == [mention.start for mention in mentions]:
        return stored
    return None


def _stored_in_notes(group: list[Span], places: list[int]) -> StoredChain | None:
    """Return what a copy still knows of the chain at `places`, or None if the user wrote it."""
    notes = {i: note for i in sorted(places) if (note := _note(group[i])) is not None}
    if not notes and all(_edge(group[i]) is None for i in places):
        return None
    # Without its first mention, or with no notes as up to 0.2.0, a chain's threshold is unknown.
    firsts = (note for note in notes.values() if note.startswith(_FIRST))
    heading, _, speaker = next(firsts, f"threshold={UNCALIBRATED}").partition(_SPEAKER)
    of_chain = figures_in(heading)
    figures = [figures_in(note.partition(_SPEAKER)[0]) for note in notes.values()]
    return StoredChain(
        [group[i].start for i in notes],
        [group[i].end for i in notes],
        [i - int(own.get("back", 1)) for i, own in enumerate(figures)],
        [own.get("link") for own in figures],
        speaker or None,
        [own.get("name") for own in figures],
        of_chain.get("threshold"),
        of_chain.get("descriptions"),
    )


def _found_chain(
    number: int, key: str, group: list[Span], places: list[int], stored: StoredChain | None
) -> FoundChain:
    """Return the chain of the spans at `places` in `group`, with the stored links that fit."""
    spans = [group[i] for i in places]
    starts = [span.start for span in spans]
    ends = [span.end for span in spans]
    antecedents = list(range(-1, len(spans) - 1))
    confidences: list[float | None] = [None] * len(spans)
    name_confidences = list(confidences)
    known = stored or StoredChain([], [])
    # Matched by bounds, so that a hand edit loses only the links that it touches.
    found = {bounds: i for i, bounds in enumerate(zip(starts, ends, strict=True))}
    now = [found.get(bounds, -1) for bounds in zip(known.starts, known.ends, strict=True)]
    for old, new in enumerate(now):
        if known.name_confidences and new >= 0:
            name_confidences[new] = known.name_confidences[old]
        target = known.antecedents[old] if known.antecedents else old - 1
        if target >= 0 and 0 <= now[target] < new:
            antecedents[new] = now[target]
            confidences[new] = known.confidences[old] if known.confidences else None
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
        known.speaker,
        stored is not None,
        name_confidences,
        known.threshold,
        known.description_threshold,
    )


def _tags(span: Span) -> tuple[int, int, int] | None:
    """Return the label, kb_id and id that a user gave the span, or None if there are none."""
    kb_id = span.kb_id if _note(span) is None else 0
    tags = (span.label, kb_id, span.id if _edge(span) is None else 0)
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
            doc.char_span(start, end, label, kb_id, alignment_mode="expand")
            for _, kb_id, label, _, _, start, end in map(_PACKED_SPAN.unpack, packed)
        )
        return [span for span in spans if span is not None]
