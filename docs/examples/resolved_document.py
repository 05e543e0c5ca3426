"""A resolved document that can say, for any chunk of it, what stood there and whom it is about.

The LangChain and LlamaIndex examples both use this file.
"""

import json
from bisect import bisect_left, bisect_right

from spacy.language import Language

import spacy_bpm

METADATA_KEYS = ["original_text", "entities"]


class ResolvedDocument:
    """`text` is the document with names in place of pronouns. `options` go to `resolve`."""

    def __init__(self, nlp: Language, original: str, format: str = "text", **options) -> None:
        doc = spacy_bpm.process(nlp, original, format=format)
        resolved = spacy_bpm.resolve(doc, **options)
        self.original, self.text, self._edits = original, resolved.text, resolved.edits
        rows = spacy_bpm.entities(doc)
        self._entities = [{key: row[key] for key in ("name", "label", "aliases")} for row in rows]
        mentions = [(m["start"], i) for i, row in enumerate(rows) for m in row["mentions"]]
        # A chunk that says only "they" is about each of the members.
        entity_at = dict(mentions)
        for token in doc:
            members = (entity_at.get(member.start_char) for member in token._.bpm_members)
            mentions += [(token.idx, i) for i in members if i is not None]
        self._mentions = sorted(mentions)

    def metadata(self, start: int, end: int) -> dict[str, str]:
        """Return the original of `text[start:end]`, and its entities as a JSON string."""
        start, end = self._in_original(start, is_end=False), self._in_original(end, is_end=True)
        low, high = (bisect_left(self._mentions, (place,)) for place in (start, end))
        numbers = dict.fromkeys(number for _, number in self._mentions[low:high])
        # Many vector stores take only flat values as metadata.
        entities = json.dumps([self._entities[i] for i in numbers], ensure_ascii=False)
        return {"original_text": self.original[start:end], "entities": entities}

    def _in_original(self, place: int, is_end: bool) -> int:
        before = bisect_right(self._edits, place - is_end, key=lambda edit: edit.new_start)
        if not before:
            return place
        edit = self._edits[before - 1]
        if place < edit.new_end:  # The cut goes through a name that was put in.
            return edit.end if is_end else edit.start
        return edit.end + place - edit.new_end
