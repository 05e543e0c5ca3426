"""Read a span group that the user set, even if tokens were merged or split since."""

import struct

import srsly
from spacy.tokens import Doc, Span

from ..errors import BpmError
from .store import read_group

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
