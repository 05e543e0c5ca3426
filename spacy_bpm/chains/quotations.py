"""`quotations`: who said what."""

from typing import Any

from spacy.tokens import Doc, Span

from ..errors import BpmError
from .index import index_of
from .referents import Referents
from .speech import SPEAKER_THRESHOLD, read_speech


def quotations(doc: Doc) -> list[dict[str, Any]]:
    """Return one plain dict for each stretch of direct speech, in text order.

    A row has `text`, with its marks, and the character offsets `start` and `end`. `mention` is
    the phrase that the speech was tied to, as a dict of the same three, and `speaker` is its name.
    Both are None where the tie is unsure, and `speaker` is also None for a pronoun that has no
    sure name. `confidence` is the probability of the tie, or of the name if that is lower.
    """
    if not isinstance(doc, Doc):
        raise BpmError(
            f"quotations takes a Doc, not {type(doc).__name__}. "
            "Run the pipeline first: quotations(nlp(text))."
        )
    view = index_of(doc, thorough=True).view
    prose, text = view.doc if view else doc, doc.text
    index = index_of(prose)
    referents = Referents(prose, index, None, speakers=False)

    def located(span: Span, before: int = 0, after: int = 0) -> dict[str, Any]:
        whole = Span(doc, *view.outer(span.start, span.end)) if view else span
        start, end = whole.start_char + before, whole.end_char - after
        return {"text": text[start:end], "start": start, "end": end}

    rows = []
    for quoted, party, _ in index.derive(prose, read_speech):
        span = prose[quoted.start : quoted.end]
        row = located(span, quoted.start_char - span.start_char, span.end_char - quoted.end_char)
        confidence = party.confidence if party else 0.0
        row |= {"speaker": None, "mention": None, "confidence": confidence}
        if party and confidence >= SPEAKER_THRESHOLD:
            row["mention"] = located(party.mention(prose))
            if named := referents.of_party(party, prose[party.end - 1]):
                row["speaker"] = named.text
                row["confidence"] = min(confidence, named.confidence or 1.0)
        rows.append(row)
    return rows
