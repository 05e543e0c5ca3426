"""Read transcripts, chat logs and subtitles, in which labels say who speaks and perhaps when."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...errors import BpmError
from ...util.text import one_line
from ..prose import Prose, Reading, TextLine, lines_of
from ..speaker_turns import personal_name
from .web_page import add_escaped_words

CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?|Z|(?!\s?[AP]M\b))"
DAY = r"\d{1,4}[-./]\d\d?[-./]\d{1,4}"
MOMENT = rf"(?:{DAY}(?:,?\s|T)|(?:To|Yester)day (?:at )?)?{CLOCK}(?:\s?(?:-->|[-–])\s?{CLOCK})?"
TIME = rf"(?:\[{MOMENT}\]|\({MOMENT}\)|{MOMENT})"
NAME = r"[^\W\d_][\w\u0300-\u036f.'’-]{0,30}(?:,? [\w\u0300-\u036f.'’-]{1,30}){0,4}?"
OPENING = rf"[ \t\u200e]*(?:(?:>>|-) ?)?(?:(?P<before>{TIME})[ \t]*(?:[-–|] )?)?"
# "(host)", "| Acme" or an emoji.
ASIDE = r"[(\[][^()\[\]]{1,40}[)\]]|\| [^:|]{1,40}|[\u2600-\u27bf\U0001f000-\U0001faff][^\w:]{0,9}"
# "Ana: ", "[10:02] Ana: ", "Ana (10:02): ", "Ana (host): ", "**Ana:** ", "<ana> " or
# "10:02 From Ana to Everyone: ".
LABEL = re.compile(
    rf"{OPENING}(?:<(?P<handle>{NAME})>|(?(before)(?P<sent>From +)?)(?:\*\*)?"
    rf"(?:@|~\s?)?(?P<name>{NAME})"
    r"(?(sent)(?: +to [^:]{1,60})?|(?: to Everyone)?)(?:\*\*)?"
    rf"(?: ?(?P<after>{TIME})| ?(?:{ASIDE}))? ?:(?:\*\*)?)"
    rf"(?:\s+|$)(?:\[{MOMENT}\]\s*|\({MOMENT}\)\s*)?"
)
# "Ana Silva  0:03" or "[Ana Silva] 10:02:11" on a line of its own, above the words.
HEADING = re.compile(rf"\s*\[?(?P<name>{NAME})\]?(?:\s+(?:[-–—] )?)(?P<after>{TIME})\s*$")
# What may begin a turn, whatever stands in it.
OTHER_LABEL = re.compile(
    # "Male voice: ", "+44 7700 900123: " or "raj patel:I"
    rf"{OPENING}(?P<label>(?:[^\s:：]{{1,60}}\s{{1,3}}){{0,9}}[^\s:：]{{1,60}}"
    r"\s?(?:：|:(?!//|\d|[()])))"
    # A dated line, a dash or an arrow, "<@raj>", "[Raj]", "Raj> " or "Raj Patel - "
    rf"|\W*{DAY}|\s*(?:[-–—]\s|>>|<[^<>]{{1,40}}>|\S{{1,30}}>\s)"
    r"|\s*[\[(](?!(?i:[^\])]*(?:laugh|chuckl|applau|cheer|music|sigh|cough|pause|silence|noise"
    r"|audible|intelligible|crosstalk)))[A-Z@][^\])]{0,60}[\])]"
    rf"|{OPENING.replace('?P<before>', '')}(?:[A-Z][\w.'’]{{1,30}} ){{1,4}}[-–—|] "
    # The "Q." and "A." of a hearing, perhaps after the line's number
    r"|\s*(?:\d\d?\s+)?[QA](?:[.)]\s|\t|  )"
    # A few words with a time, and no sentence
    rf"|\s*[^\s\d\[(].{{0,80}}?[\s(\[]{CLOCK}(?:\s[A-Z]{{2,4}})?[)\]]?\s*$(?<![^Mm]\.)"
)
# Labels with which a speaker goes on.
OWN_LABEL = re.compile(r"(?i:\s*(?:note|edit|remember|reminder|todo|btw|fyi|p\.?s\.?):)")
FIRST_OR_SECOND_PERSON = re.compile(r"\b(?:I|[Mm]y|[Yy]our?)\b")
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

FIRST_LINES = 40

MAX_ROLLING_LINES = 4
TIMES = re.compile(r"\s*\d+:\d[\d:.,]*\s*-->")
# A tag, a style code, the dash of a new speaker, or a sound.
MARKUP = re.compile(
    r"<v(?:\.[^\s<>]*)?\s(?P<voice>[^<>]*)>|</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}"
    rf"|(?P<dash>(?:(?<=[\r\n>}}])(?:[-–](?!-)|>>|&gt;&gt;)))|{SOUND}"
)
# A word, or the tag that names a voice. Other tags are matched only to be passed over.
WORD = re.compile(r"(<v[\s.][^<>]*>|[^\s<>]+)|<[^<>]*>")
TAG = re.compile(r"</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}")
SENTENCE_END = re.compile(r"(?<!\.)[.?!][\"'”’)]*\s*$")


class Label(NamedTuple):
    speaker: str
    length: int
    has_time: bool


def label_of(line: str) -> Label | None:
    """Return the speaker's label that a line begins with, if it has one."""
    line = line.replace("\xa0", " ")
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


def may_be_label(line: str) -> bool:
    """Return whether a line may begin a turn. Its "I" must not go to the speaker before."""
    return bool(OTHER_LABEL.match(line)) and not OWN_LABEL.match(line)


def may_be_name(above: str, line: str, below: str) -> bool:
    """Return whether a line may be a name on its own, above someone's words."""
    words = line.split()
    if not 0 < len(words) < 6 or words[-1][-1] in ".?!,;…" or is_time(line):
        return False
    if is_time(above) != is_time(below):
        return True
    initials = [word[0] for word in words if word[0].isalpha()]
    is_capitalised = bool(initials) and initials[0].isupper() and initials[-1].isupper()
    is_marked = len(words) > 1 or line.isupper() or not above.strip()
    return is_capitalised and is_marked and bool(below.strip())


def doubt_speaker(prose: Prose, start: int) -> None:
    """Begin a turn by someone unknown where a label is not understood, and say so."""
    if prose.voices and prose.voices[-1].speaker:
        words = one_line(re.split(r"[\r\n]", prose.source[start : start + 30])[0])
        prose.doubts.append(f'"{words}" may begin a turn, whose speaker is taken as unknown.')
    prose.speak("")


def is_time(line: str) -> bool:
    return bool(LEADING_TIME.fullmatch(line.rstrip()))


def read_transcript(text: str) -> Reading:
    prose = Prose(text)
    lines = list(lines_of(text))
    labels = speaker_labels(lines)
    texts = ["", *(line.text for line in lines), ""]
    for i, (line, label) in enumerate(zip(lines, labels, strict=True)):
        start = line.start
        if label:
            prose.speak("" if FIELD.fullmatch(label.speaker) else label.speaker)
            start += label.length
        elif line.text.strip():
            time = LEADING_TIME.match(line.text)
            start += time.end() if time else 0
            # Captions between times are no names, and without speakers nothing can go wrong.
            if may_be_label(line.text) or (prose.voices and may_be_name(*texts[i : i + 3])):
                doubt_speaker(prose, line.start)
        else:
            prose.end_block()
            continue
        for mark in TIME_OR_SOUND.finditer(text, start, line.end):
            prose.add_words(start, mark.start())
            start = mark.end()
        prose.add_words(start, line.end)
        prose.separate()
    return Reading([prose])


def labels_of(lines: list[TextLine]) -> list[Label | None]:
    """Return what looks like each line's label, which may be a name above or below a time."""
    labels = [label_of(line.text) for line in lines]
    texts = ["", *(line.text.strip() for line in lines), "", ""]
    times = list(map(is_time, texts))
    counts = Counter(texts)
    for i, name in enumerate(texts[1:-2], 1):
        words = i + 1 + times[i + 1]
        if times[i - 1] != times[i + 1] and texts[words] and not times[words]:
            # One word that stands only once may as well be a short turn, such as "Okay".
            label = label_of(f"{name} 0:00") if " " in name or counts[name] > 1 else None
            if label and name[0].isupper() and name[-1] != ".":
                labels[i - 1] = label._replace(length=len(lines[i - 1].text))
    return labels


def speaker_labels(lines: list[TextLine]) -> list[Label | None]:
    """Return each line's label. A header such as "Date: 3 May" is a label to its line's end."""
    labels = labels_of(lines)
    counts = Counter(label.speaker for label in labels if label)
    timed = sum(label.has_time for label in labels if label)
    is_timed = timed > 1 and 3 * timed >= counts.total()
    is_header = is_timed or any(count > 1 for count in counts.values())
    openings = (ln.text[label.length :] for ln, label in zip(lines, labels, strict=True) if label)
    is_cased = 3 * sum(words[:1].islower() for words in openings) <= counts.total()
    for i, (line, label) in enumerate(zip(lines, labels, strict=True)):
        if label is None:
            continue
        is_lone = counts[label.speaker] == 1 and not label.has_time
        words = line.text[label.length :].rstrip()
        # A header stands apart from the turns, or lacks their times.
        is_header &= is_lone and (is_timed or (words[-1:] not in ".?!" and is_above_gap(lines, i)))
        if is_header:
            labels[i] = Label("", len(line.text), False)
        elif is_lone and (is_timed or (is_cased and words[:1].islower())):
            labels[i] = None  # "Look: my train is late" differs too much from the other turns.
    return labels


def is_above_gap(lines: list[TextLine], i: int) -> bool:
    return any(not line.text.strip(" \t-=") for line in lines[i + 1 : min(i + 12, len(lines) - 1)])


def looks_like_transcript(lines: Iterable[TextLine]) -> bool:
    """Return whether the first lines of a text are mostly turns of at least two speakers."""
    lines = list(lines)
    labels = [
        label if label and not FIELD.fullmatch(label.speaker) else None
        for line, label in zip(lines, labels_of(lines), strict=True)
        if line.text.strip() and not is_time(line.text)
    ][:FIRST_LINES]
    counts = Counter(label.speaker for label in labels if label)
    # Turns may run over several lines, but then speakers must come back.
    returns = counts.total() - len(counts)
    # A programme has titles beside its times too, but nobody in it says "I".
    first = lines[: 3 * FIRST_LINES]
    own_labels = [label_of(line.text) for line in first]
    if any(FIRST_OR_SECOND_PERSON.search(line.text) for line in first):
        own_labels = labels
    is_timed = sum(label.has_time for label in own_labels if label) > 1
    is_dense = counts.total() >= 0.75 * len(labels)
    return (len(counts) > 1 and (is_dense or returns >= 1 + len(labels) // 15)) or is_timed


def read_vtt(text: str) -> Reading:
    return Reading([read_cues(text, is_escaped=True)], ("html",))


def read_srt(text: str) -> Reading:
    return Reading([read_cues(text, is_escaped=False)], ("srt",))


def cues_of(text: str) -> Iterator[list[TextLine]]:
    """Yield the lines of each cue. The header, notes, styles and the cues' names are in none."""
    cue: list[TextLine] | None = None
    for line in lines_of(text.replace("\r\r\n", " \r\n")):
        if TIMES.match(line.text):
            if cue:  # The blank line is missing, so the last line may be this cue's number.
                yield cue[:-1] if cue[-1].text.strip().isdecimal() else cue
            cue = []
        elif cue is not None and line.text.strip():
            cue.append(line)
        elif cue or not line.text:
            if cue:
                yield cue
            cue = None
    if cue:
        yield cue


def without_repeats(cues: list[list[TextLine]], prose: Prose) -> list[list[TextLine]]:
    """Return rolling captions with each word once, and note where the others repeat it.

    A rolling cue begins with the last lines of the cue before it.
    """
    fresh, echoes = [], []
    before: list[list[re.Match[str]]] = []  # The lines of the cue before, as first written.
    for cue in cues:
        lines = [[w for w in WORD.finditer(prose.source, *line[:2]) if w[1]] for line in cue]
        words = list(chain(*lines))
        tails = (list(chain(*before[i:])) for i in range(len(before))[-MAX_ROLLING_LINES:])
        texts = [word[0] for word in words]
        old = next((t for t in tails if [word[0] for word in t] == texts[: len(t)]), [])
        echoes += [(*first.span(), again.start()) for first, again in zip(old, words, strict=False)]
        end = words[len(old) - 1].end() if old else 0
        fresh.append([line._replace(start=max(line.start, end)) for line in cue if line.end > end])
        firsts = iter(old + words[len(old) :])
        before = [list(islice(firsts, len(line))) for line in lines]
    # In other subtitles, people just repeat themselves now and then.
    if 3 * sum(new != cue for new, cue in zip(fresh, cues, strict=True)) < len(cues):
        return cues
    prose.echoes = echoes
    return fresh


def read_cues(text: str, is_escaped: bool) -> Prose:
    prose = Prose(text)
    cues = without_repeats(list(cues_of(text)), prose)
    if "-->" not in text and text.lstrip("\ufeff").strip()[:6] not in ("", "WEBVTT"):
        raise BpmError(
            "The text has no line of times, such as 00:00:01,000 --> 00:00:03,000, so it holds no "
            "subtitles. Choose another format."
        )
    # Where few cues have a label, only capitals tell "ANA:" from "Look:".
    labelled = sum(bool(cue and label_of(MARKUP.sub("", cue[0].text))) for cue in cues)
    reader = _CueReader(prose, is_escaped, 3 * labelled >= len(cues))
    for cue in cues:
        reader.is_cue_start = True
        for line in cue:
            reader.add_line(line)
    return prose


class _CueReader:
    def __init__(self, prose: Prose, is_escaped: bool, trusts_labels: bool) -> None:
        self.prose, self.is_escaped, self.trusts_labels = prose, is_escaped, trusts_labels
        self.speaker = ""
        self.named: str | None = None  # Who markup has said that the next words are from.
        self.is_cue_start = self.is_line_start = self.is_sentence_start = True
        self.is_in_doubt = False

    def add_line(self, line: TextLine) -> None:
        start = line.start
        self.is_line_start = True
        self.is_in_doubt = may_be_label(TAG.sub("", self.prose.source[start : line.end]))
        for markup in MARKUP.finditer(self.prose.source, start, line.end):
            if markup["dash"] and not (self.is_line_start and start == markup.start()):
                continue
            self.add_words(start, markup.start())
            if markup["voice"] is not None:
                self.named = personal_name(html.unescape(markup["voice"]))
            elif markup["dash"] and self.named is None:
                self.named = ""
            start = markup.end()
        self.add_words(start, line.end)
        self.prose.separate()

    def add_words(self, start: int, end: int) -> None:
        words = self.prose.source[start:end]
        if words.strip():
            label = label_of(words) if self.is_line_start and not self.named else None
            is_first = self.is_cue_start or self.is_sentence_start
            if label and ((self.trusts_labels and is_first) or label.speaker.isupper()):
                self.named = label.speaker
                start += label.length
            elif self.is_line_start and self.is_in_doubt and self.named is None and self.speaker:
                doubt_speaker(self.prose, start)
                self.speaker = ""
            self.begin_words()
            self.is_sentence_start = bool(SENTENCE_END.search(words[-20:]))
        if self.is_escaped:
            add_escaped_words(self.prose, start, end)
        else:
            self.prose.add_words(start, end)

    def begin_words(self) -> None:
        """Begin a turn if the speaker changes. A cue that names nobody only ends a sentence."""
        if self.named is None and self.is_cue_start and self.is_sentence_start and self.speaker:
            self.named = ""
        if self.named is not None and (self.named != self.speaker or not self.named):
            self.speaker = self.named
            self.prose.speak(self.speaker)
        self.named = None
        self.is_cue_start = self.is_line_start = False
