"""Check the values of a JSON record, with errors that say what was expected."""

import re
from collections.abc import Sequence
from typing import Any

from ..errors import BpmError

RECORD_VERSION = 1
_SURROGATE = re.compile("[\ud800-\udfff]")

Record = dict[str, Any]


def as_bounds(item: Any) -> tuple[int, int]:
    """Return the offsets of a mention given as `[start, end]` or as an object."""
    pair: Sequence[Any] = ()
    if isinstance(item, dict):
        pair = item.get("start"), item.get("end")
    elif isinstance(item, list) and (
        len(item) == 2 or (len(item) == 3 and isinstance(item[2], str))
    ):
        pair = item[:2]
    if not pair or not all(is_whole(number) for number in pair):
        raise BpmError(
            f"{shown(item)} is not a pair of whole-number offsets. "
            'Write [0, 4] or {"start": 0, "end": 4}.'
        )
    return int(pair[0]), int(pair[1])


def is_whole(number: Any) -> bool:
    # Data frames and spreadsheets write whole numbers as 4.0 or "4".
    if isinstance(number, str):
        return number.isdecimal() and len(number) < 20
    return type(number) is int or (isinstance(number, float) and number.is_integer())


def label_of(item: Any) -> str:
    label = item.get("label") if isinstance(item, dict) else "".join(item[2:])
    return as_string(label or "", "a label")


def as_speaker(value: Any) -> str | None:
    name = "" if value is None else as_string(str(value), "a speaker").strip()
    return None if name in ("", "-", "_") else name


def as_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise BpmError(f"{what} must be a list, not {shown(value)}.")
    return value


def as_string(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise BpmError(f"{what} must be a string, not {shown(value)}.")
    if _SURROGATE.search(value):
        raise BpmError(f"{what} holds half of a surrogate pair. Remove the broken character.")
    return value


def shown(value: Any) -> str:
    text = "missing or null" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
