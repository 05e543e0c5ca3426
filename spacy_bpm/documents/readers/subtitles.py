"""Read WebVTT and SubRip (SRT): cues of a few lines, each under a line of times."""

import html
import re
from collections.abc import Iterator
from itertools import chain, islice

from ...errors import BpmError
from ..prose import Prose, Reading, TextLine, lines_of
from ..speaker_turns import personal_name
from .transcript import SOUND, doubt_speaker, label_of, may_be_label
from .web_page import add_escaped_words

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
