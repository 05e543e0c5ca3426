"""Read brat's standoff format: a .txt file with the text, and an .ann file with the labels."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from ..errors import BpmError
from ..util.encoding import decode_text
from .document import Document, Mention, Offsets, Plural
from .jsonl_records import read_record
from .lines import Line, Pending, Source
from .report import Report, error_at, one_line

# The third file of a document holds what brat has no place for, such as its id and speakers.
EXTRAS_SUFFIX = ".bpm"
CONFIGURATION = "annotation.conf"
UNTYPED = ("Mention", "Markable")

_SPAN = re.compile(
    r"(T\S*)\s+(\S+)\s+([0-9]{1,12} +[0-9]{1,12}(?:;[0-9]{1,12} +[0-9]{1,12})*)(\s.*)?"
)
_RELATION = re.compile(r"(?:R\S*|\*)\s+(\S+)((?:\s+\S+){2,})")
_EVENT = re.compile(r"(E[0-9]+)\s+\S+:(T\S*)")
# Other events, attributes, normalizations and notes.
_OTHER_LINE = re.compile(r"(?:[EAMN][0-9]+\s|#)")
# Each project names its relations in its own annotation.conf.
_SAME_ENTITY = re.compile(r"co[-_]?ref|ident|equiv|alias|same|anaphor|cataphor", re.IGNORECASE)
_OTHER_ENTITY = re.compile(r"^no[nt]|^near|^quasi|bridg|assoc", re.IGNORECASE)
_SPLIT_ANTECEDENT = re.compile(r"split", re.IGNORECASE)


def companions(path: Path) -> list[Path]:
    """Return the files that go with the .ann file `path`, whether or not they exist."""
    return [path.with_suffix(".txt"), path.with_suffix(EXTRAS_SUFFIX)]


def read_brat(path: Path, source: Source) -> Iterator[Pending]:
    yield partial(_read_document, path, source)


def _read_document(path: Path, source: Source, report: Report) -> Document:
    text_path = companions(path)[0]
    if not text_path.is_file():
        raise BpmError(f"{path} has no text. Put {text_path.name} beside it.")
    data = text_path.read_bytes()
    text = decode_text(data, str(text_path))
    # The line ends may have changed since the offsets were counted, as git changes them on
    # Windows, and brat counts a byte-order mark. The quotation of each mention shows what fits.
    unix = text.replace("\r\n", "\n")
    errors = []
    for version in dict.fromkeys([text, unix, unix.replace("\n", "\r\n")]):
        for marked in [version, f" {version}"] if data.startswith(codecs.BOM_UTF8) else [version]:
            for places in _ways_to_count(marked):
                try:
                    return _labelled(_unlabelled(path, marked), places, source, report)
                except BpmError as error:
                    errors.append(error)
    raise errors[0]


def _ways_to_count(text: str) -> Iterator[Sequence[int]]:
    """Yield, for each way in which a tool may count, the index in `text` of every offset."""
    yield range(len(text) + 1)
    # Tools in Java or JavaScript count an emoji, or any other character past U+FFFF, twice.
    if wide := [index for index, character in enumerate(text) if character > "\uffff"]:
        yield sorted([*range(len(text) + 1), *wide])


def _labelled(
    document: Document, places: Sequence[int], source: Source, report: Report
) -> Document:
    if not source.labelled:
        return document
    spans: dict[str, Mention | None] = {}
    relations, triggers = [], {}
    lines = iter(source.lines)
    for line in lines:
        if match := _SPAN.fullmatch(line.text):
            if match[1] in spans:
                raise error_at(source.name, line.number, f"{match[1]} is used twice. Renumber it.")
            spans[match[1]] = _mention(match, document.text, places, source.name, line, lines)
        elif match := _RELATION.fullmatch(line.text):
            relations.append((line, match[1], [a.rpartition(":")[2] for a in match[2].split()]))
        elif match := _EVENT.match(line.text):
            triggers[match[1]] = match[2]
        elif line.text and not _OTHER_LINE.match(line.text):
            raise error_at(
                source.name,
                line.number,
                f"{line.text[:60]!r} is not a brat line. Write a mention as 'T1 Mention 0 4 Anna' "
                "and a link as 'R1 Coref Arg1:T2 Arg2:T1'.",
            )
    groups = {id: [id] for id in spans}
    members: dict[str, list[str]] = {}
    unread: Counter[str] = Counter()
    for line, kind, arguments in relations:
        ids = [triggers.get(id, id) for id in arguments]
        is_split = _SPLIT_ANTECEDENT.search(kind)
        if not is_split and (_OTHER_ENTITY.search(kind) or not _SAME_ENTITY.search(kind)):
            unread[kind] += 1
        elif missing := [id for id in ids if id not in spans]:
            raise error_at(
                source.name,
                line.number,
                f"the link names {missing[0]}, which is no mention. Add it, or remove the link.",
            )
        elif is_split:
            members.setdefault(ids[0], []).extend(ids[1:])
        else:
            _merge(groups, ids)
    report.dropped["discontinuous"] += sum(span is None for span in spans.values())
    report.unread_relations += unread
    for id, group in groups.items():
        if id == group[0]:
            document.chains.append([mention for other in group if (mention := spans[other])])
    for id, ids in members.items():
        if plural := spans[id]:
            found = [member[:2] for other in ids if (member := spans[other])]
            document.plurals.append(Plural(plural.start, plural.end, found))
    return document


def _unlabelled(path: Path, text: str) -> Document:
    text_path, extras_path = companions(path)
    if not extras_path.is_file():
        return Document(path.stem, text)
    try:
        extras = json.loads(decode_text(extras_path.read_bytes(), str(extras_path)))
        return read_record({**extras, "text": text, "chains": []}, path.stem)
    except (BpmError, ValueError, TypeError, RecursionError) as error:
        raise BpmError(
            f"{extras_path} is damaged or does not fit {text_path.name} ({error}). If the text "
            "was changed on purpose, delete this file."
        ) from None


def _mention(
    match: re.Match[str],
    text: str,
    places: Sequence[int],
    source: str,
    line: Line,
    later_lines: Iterator[Line],
) -> Mention | None:
    """Return the mention of a "T" line, or None if it is discontinuous."""
    pieces: list[Offsets] = []
    for piece in match[3].split(";"):
        start, end = map(int, piece.split())
        if not start <= end < len(places):
            raise error_at(
                source,
                line.number,
                f"the offsets {start} {end} are reversed or outside the text of {len(text):,} "
                "characters. Check that the .txt file is whole.",
            )
        pieces.append((places[start], places[end]))
    covered = " ".join(text[start:end] for start, end in pieces)
    expected, quoted = one_line(covered, ""), one_line(match[4] or "", "")
    # Some tools let the quotation of a mention with line breaks run on over as many lines.
    for _ in range(covered.count("\n")):
        if quoted and quoted != expected and expected.startswith(quoted):
            quoted += one_line(next(later_lines, Line(0, "", "")).text, "")
    if quoted and quoted != expected:
        raise error_at(
            source,
            line.number,
            f"the offsets {match[3]} cover {covered[:60]!r}, not {match[4].strip()[:60]!r}. "
            "Restore the .txt file, with its line ends, or correct the offsets.",
        )
    pieces.sort()
    # brat cuts a mention into pieces at each line break.
    if any(text[before[1] : after[0]].strip() for before, after in pairwise(pieces)):
        return None
    label = "" if match[2].capitalize() in UNTYPED else match[2]
    return Mention(pieces[0][0], max(end for _, end in pieces), label)


def _merge(groups: dict[str, list[str]], ids: list[str]) -> None:
    """Make one group of the groups of `ids`."""
    largest = max((groups[id] for id in ids), key=len)
    for id in ids:
        if (group := groups[id]) is not largest:
            largest += group
            groups.update(dict.fromkeys(group, largest))
