"""Read the text and the speakers' turns of a JSON Lines record."""

import json
import re
from typing import Any

from ...documents.long_text import Passage
from ...documents.tidy import PARAGRAPH_BREAK
from ...errors import BpmError
from ...util.text import one_line

TURN_EXAMPLE = '{"speaker": "Ana", "text": "Hello."}'


def passage_of(fields: Any) -> Passage:
    """Return the document of a parsed line, or raise a BpmError that says what it lacks."""
    if not isinstance(fields, dict):
        raise BpmError('The line is not a JSON object. Write it as {"text": "..."}.')
    text, turns, hints = fields.get("text"), fields.get("turns"), fields.get("bpm_hints")
    if "text" not in fields and turns is None:
        found = ", ".join(json.dumps(key) for key in fields) or "none"
        raise BpmError(
            f'The record needs a string in "text" or a list in "turns". Fields: {found}.'
        )
    if text is None and turns is not None:
        return dialogue_of(turns)._replace(hints=hints)
    if not isinstance(text, str):
        raise BpmError(f'"text" must be a string, not {json.dumps(text)[:40]}.')
    # Beside a text, "turns" may mean something else.
    if not isinstance(turns, list) or not any(map(is_spoken_turn, turns)):
        return Passage(text, hints=hints)
    speakers = []
    end = 0
    for number, turn in enumerate(turns, 1):
        start, end = bounds_of(turn if isinstance(turn, dict) else {}, number, text, end)
        speakers.append((start, end, speaker_of(turn)))
    return Passage(text, speakers, hints)


def is_spoken_turn(turn: Any) -> bool:
    return isinstance(turn, dict) and "speaker" in turn and ("text" in turn or "start" in turn)


def whole(value: Any) -> Any:
    """Return 15 for 15.0, as spreadsheets and pandas write it, and anything else as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def speaker_of(turn: dict[str, Any]) -> str:
    """Return the turn's speaker, or an empty string if it has none."""
    speaker = whole(turn.get("speaker"))
    if not isinstance(speaker, str | int):
        return ""
    return one_line(str(speaker)).encode(errors="replace").decode()


def bounds_of(turn: dict[str, Any], number: int, text: str, earliest: int) -> tuple[int, int]:
    """Find a turn in `text`. Its own words win over `start` and `end`, which may be seconds."""
    start, end, words = whole(turn.get("start")), whole(turn.get("end")), turn.get("text")
    has_offsets = isinstance(start, int) and isinstance(end, int)
    if isinstance(words, str):
        if has_offsets and earliest <= start <= end <= len(text) and text[start:end] == words:
            return start, end
        found = re.compile(r"\s+".join(map(re.escape, words.split()))).search(text, earliest)
        if found is None:
            raise BpmError('"text" does not hold the "turns" in their order. Keep one of the two.')
        return found.span()
    if not has_offsets:
        raise BpmError(
            f'Turn {number} needs its words in "text", or "start" and "end" as whole numbers of '
            "characters, not as seconds."
        )
    return start, end


def dialogue_of(turns: Any) -> Passage:
    """Return the turns as one text, a paragraph each."""
    if not isinstance(turns, list):
        raise BpmError(f'"turns" must be a list of objects such as {TURN_EXAMPLE}.')
    has_speakers = any(map(is_spoken_turn, turns))
    speakers = []
    start = 0
    for number, turn in enumerate(turns, 1):
        if not (has_speakers and isinstance(turn, dict) and isinstance(turn.get("text"), str)):
            raise BpmError(f"Turn {number} needs a speaker and a text, as in {TURN_EXAMPLE}.")
        speakers.append((start, start + len(turn["text"]), speaker_of(turn)))
        start += len(turn["text"]) + len(PARAGRAPH_BREAK)
    return Passage(PARAGRAPH_BREAK.join(turn["text"] for turn in turns), speakers)
