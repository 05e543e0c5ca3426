"""Recognize the marks in one line of a transcript or subtitle: labels, times and sounds."""

import re
from typing import NamedTuple

from .speaker_names import personal_name

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?|Z)?"
MOMENT = rf"(?:\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}(?:,?\s|T))?{CLOCK}(?:\s?(?:-->|[-–])\s?{CLOCK})?"
TIME = rf"(?:\[{MOMENT}\]|\({MOMENT}\)|{MOMENT})"
NAME = r"[^\W\d_][\w.'’-]{0,30}(?:,? [\w.'’-]{1,30}){0,4}?"
OPENING = rf"[ \t\u200e]*(?:(?:>>|-) ?)?(?:(?P<before>{TIME})[ \t]*(?:[-–|] )?)?"
# "(host)", "| Acme" or an emoji.
ASIDE = r"[(\[][^()\[\]]{1,40}[)\]]|\| [^:|]{1,40}|[\u2600-\u27bf\U0001f000-\U0001faff][^\w:]{0,9}"
# "Ana: ", "[10:02] Ana: ", "Ana (10:02): ", "Ana (host): ", "**Ana:** ", "<ana> " or
# "10:02 From Ana to Everyone: ".
LABEL = re.compile(
    rf"{OPENING}(?:<(?P<handle>{NAME})>|(?(before)(?P<sent>From +)?)(?:\*\*)?@?(?P<name>{NAME})"
    r"(?(sent)(?: +to [^:]{1,60})?|(?: to Everyone)?)(?:\*\*)?"
    rf"(?: ?(?P<after>{TIME})| ?(?:{ASIDE}))? ?:(?:\*\*)?)"
    rf"(?:\s+|$)(?:\[{MOMENT}\]\s*|\({MOMENT}\)\s*)?"
)
# "Ana Silva  0:03" or "[Ana Silva] 10:02:11" on a line of its own, above the words.
HEADING = re.compile(rf"\s*\[?(?P<name>{NAME})\]?(?:\s+(?:[-–] )?)(?P<after>{TIME})\s*$")
# What has the shape of a label but no name in it, such as "Male voice: " or "+44 7700 900123: ".
OTHER_LABEL = re.compile(rf"{OPENING}(?P<label>[^\s:,?!]+(?: [^\s:,?!]+){{0,6}}) ?:(?:\s+|$)")
# Labels that name a part of a note, and no speaker.
FIELD = re.compile(
    "(?i:action|agenda|answer|attendee|author|background|comment|date|decision|description|detail"
    "|issue|location|note|priority|problem|question|reason|resolution|result|solution|status"
    "|subject|summary|time|title|todo|topic|update|warning|from|to|cc|sent|re)s?"
)
# "[laughs]", "(SIGHS)", or "(Applause)" where no word comes before it. A colon ends a label.
SOUND = r"(?:\[[^\[\]]*\]|\([A-Z][A-Z ,.'-]*\)|(?<![\w,] )(?<!\w)\([^()]{1,40}\))(?!:)"
LEADING_TIME = re.compile(rf"\s*(?:\[{MOMENT}\]|\({MOMENT}\)|{MOMENT}(?!\S))")
TIME_OR_SOUND = re.compile(rf"\[{MOMENT}\]|\({CLOCK}\)|{SOUND}")


class Label(NamedTuple):
    speaker: str
    length: int
    has_time: bool


def label_of(line: str) -> Label | None:
    """Return the speaker's label that a line begins with, if it has one."""
    match = LABEL.match(line) or HEADING.match(line)
    if match is None:
        return None
    found = match.groupdict()
    name = found["name"] or found["handle"]
    first, *others = name.split()
    # "Here is the plan:" is no name, but "ana", "Speaker 2" and "Ana de Silva" are.
    if others and (first[0].islower() or others[-1][0].islower() or len(others) > 3):
        return None
    if any(word.islower() for word in others) and (match.re is HEADING or others[-1][0].isdigit()):
        return None
    return Label(personal_name(name), match.end(), bool(found.get("before") or found["after"]))


def nameless_label(line: str) -> re.Match[str] | None:
    """Match a line that may well begin a turn, though its label is no name.

    Its "I" then stays, where it would otherwise go to the speaker before.
    """
    match = OTHER_LABEL.match(line)
    if match is None or label_of(line):
        return None
    is_running_text = match["label"][0].islower() or line[match.end() :][:1].islower()
    return match if match["before"] or not is_running_text else None


def is_time(line: str) -> bool:
    return bool(LEADING_TIME.fullmatch(line.rstrip()))
