"""Read transcripts and chat logs, in which a line begins with who speaks and perhaps when."""

from collections import Counter
from collections.abc import Iterable

from ..prose import Prose, Reading
from .line_bounds import TextLine, lines_of
from .turn_labels import (
    FIELD,
    LEADING_TIME,
    TIME_OR_SOUND,
    Label,
    is_time,
    label_of,
    nameless_label,
)

FIRST_LINES = 40


def read_transcript(text: str) -> Reading:
    prose = Prose(text)
    lines = list(lines_of(text))
    labels = speaker_labels(lines)
    for line, label in zip(lines, labels, strict=True):
        start = line.start
        if label:
            prose.speak("" if FIELD.fullmatch(label.speaker) else label.speaker)
            start += label.length
        elif other := nameless_label(line.text):
            prose.speak("")
            start += other.start("label")
        elif time := LEADING_TIME.match(line.text):
            start += time.end()
        elif not line.text.strip():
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
            # "Remember: my train is late" goes on with a turn, but "Tom: ok, I will" begins one.
            goes_on = is_timed or FIELD.fullmatch(label.speaker)
            labels[i] = None if goes_on else Label("", 0, False)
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
    # A programme has titles below its times too, so only a time in the label's line counts.
    own_labels = (label_of(line.text) for line in lines[: 3 * FIRST_LINES])
    is_timed = sum(label.has_time for label in own_labels if label) > 1
    is_dense = counts.total() >= 0.75 * len(labels)
    return (len(counts) > 1 and (is_dense or returns >= 1 + len(labels) // 15)) or is_timed
