"""One document of `annotate`'s input, or the reason why it is none."""

import json
from typing import Any, NamedTuple

from ...errors import BpmError
from ...text.long_text import Passage, check_passage
from ...text.tidy import PARAGRAPH_BREAK

TURN_EXAMPLE = '{"speaker": "Ana", "text": "Hello."}'


class Record(NamedTuple):
    place: str
    size: int = 0  # Bytes of input.
    passage: Passage = Passage("")
    fields: dict[str, Any] | None = None
    problem: str | None = None
    stem: str = ""  # The file's name without its suffix.
    line: int | None = None  # None for plain text.

    @property
    def given_id(self) -> str:
        given = (self.fields or {}).get("id")
        return str(given).strip() if isinstance(given, str | int) else ""

    @property
    def id(self) -> str:
        return self.given_id or (self.stem if self.line is None else f"{self.stem}_{self.line}")


def text_record(text: str, place: str, size: int, fields: dict[str, Any]) -> Record:
    try:
        check_passage(Passage(text))
    except BpmError as error:
        return Record(place, size, problem=f"{place}: {error}")
    return Record(place, size, Passage(text), fields)


def json_record(line: str, place: str, size: int) -> Record:
    try:
        fields = json.loads(line)
        passage = passage_of(fields)
        check_passage(passage)
    except json.JSONDecodeError as error:
        problem = f"Not JSON at column {error.colno} ({error.msg}). Give one object a line."
    except (ValueError, RecursionError) as error:
        problem = str(error)
    else:
        return Record(place, size, passage, fields)
    return Record(place, size, problem=f"{place}: {problem}")


def passage_of(fields: Any) -> Passage:
    if not isinstance(fields, dict):
        raise BpmError('The line is not a JSON object. Write it as {"text": "..."}.')
    text, turns, hints = fields.get("text"), fields.get("turns"), fields.get("bpm_hints")
    if text is None and turns is None:
        found = ", ".join(json.dumps(key) for key in fields) or "none"
        raise BpmError(
            f'The record needs a string in "text" or a list in "turns". Fields: {found}.'
        )
    if text is None:
        return dialogue_of(turns)._replace(hints=hints)
    if not isinstance(text, str):
        raise BpmError(f'"text" must be a string, not {json.dumps(text)[:40]}.')
    if turns and isinstance(turns, list) and all(map(has_offsets, turns)):
        return Passage(text, [(t["start"], t["end"], speaker_of(t)) for t in turns], hints)
    try:
        dialogue = dialogue_of(turns)
    except BpmError:
        return Passage(text, hints=hints)  # Beside a text, "turns" may mean something else.
    return dialogue_within(text, dialogue)._replace(hints=hints)


def has_speaker(turn: Any) -> bool:
    return isinstance(turn, dict) and isinstance(turn.get("speaker", ()), str | int | None)


def has_offsets(turn: Any) -> bool:
    return has_speaker(turn) and all(isinstance(turn.get(key), int) for key in ("start", "end"))


def speaker_of(turn: dict[str, Any]) -> str:
    return "" if turn["speaker"] is None else str(turn["speaker"]).strip()


def dialogue_of(turns: Any) -> Passage:
    """The turns as one text, a paragraph each."""
    if not isinstance(turns, list):
        raise BpmError(f'"turns" must be a list of objects such as {TURN_EXAMPLE}.')
    speakers = []
    start = 0
    for number, turn in enumerate(turns, 1):
        if not (has_speaker(turn) and isinstance(turn.get("text"), str)):
            raise BpmError(f"Turn {number} needs a speaker and a text, as in {TURN_EXAMPLE}.")
        speakers.append((start, start + len(turn["text"]), speaker_of(turn)))
        start += len(turn["text"]) + len(PARAGRAPH_BREAK)
    return Passage(PARAGRAPH_BREAK.join(turn["text"] for turn in turns), speakers)


def dialogue_within(text: str, dialogue: Passage) -> Passage:
    """Find the turns in a record's own text, as when our output is annotated again."""
    speakers = []
    position = 0
    for start, end, name in dialogue.speakers:
        found = text.find(dialogue.text[start:end], position)
        if found < 0:
            raise BpmError('"text" does not hold the "turns" in their order. Keep one of the two.')
        position = found + end - start
        speakers.append((found, position, name))
    return Passage(text, speakers)
