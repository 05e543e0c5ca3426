"""Read and write brat's standoff format: a .txt file with the text, and an .ann with the labels."""

import codecs
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from pathlib import Path

from ..documents.sources import BRAT_CONFIGURATION, BRAT_EXTRAS, brat_companions
from ..errors import BpmError
from ..util.atomic import check_writable
from ..util.text import decode_text, one_line
from .document import Document, Mention, Offsets, Plural, text_order, with_members_in_chains
from .jsonl import encode, json_line, unlabelled_fields
from .jsonl_records import read_record
from .other_fields import CHARACTER_KEYS, keep_other_fields, with_other_fields
from .records import Line, OpenSource, Record
from .report import Report, error_at

UNTYPED = ("Mention", "Markable")

_SPAN = re.compile(
    r"(T\S*)\s+(\S+)\s+([0-9]{1,12} +[0-9]{1,12}(?:;[0-9]{1,12} +[0-9]{1,12})*)(\s.*)?"
)
_RELATION = re.compile(r"(?:R\S*|\*)\s+(\S+)((?:\s+\S+){2,})")
_EVENT = re.compile(r"(E[0-9]+)\s+\S+:(T\S*)")
# Other events, attributes, normalizations and notes.
_OTHER_LINE = re.compile(r"(?:[EAMN][0-9]+\s|#)")
_UNREAD = "brat's events, attributes and notes"
# Each project names its relations in its own annotation.conf.
_SAME_ENTITY = re.compile(r"co[-_]?ref|ident|equiv|alias|same|anaphor|cataphor", re.IGNORECASE)
_OTHER_ENTITY = re.compile(r"^no[nt]|^near|^quasi|bridg|assoc", re.IGNORECASE)
_SPLIT_ANTECEDENT = re.compile(r"split", re.IGNORECASE)

_LONGEST_STEM = 60  # Characters. A file system allows 255 bytes.
_UNPRINTABLE = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f]|\A\ufeff")
# A run of words with only plain spaces between them. brat wants a new piece after a line break.
_PIECE = re.compile(r"\S+(?: +\S+)*")
_TYPES = """\
[entities]
{types}

[relations]
Coref\tArg1:<ENTITY>, Arg2:<ENTITY>
Split_antecedent\tArg1:<ENTITY>, Arg2:<ENTITY>
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""


def read_brat(source: OpenSource) -> Iterator[Record]:
    return source.records([partial(_read_document, source.path.with_suffix(".ann"), source)])


def _read_document(path: Path, source: OpenSource, report: Report) -> Document:
    text_path = brat_companions(path)[0]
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
                    left_out = Report()
                    document = _labelled(_unlabelled(path, marked), places, source, left_out)
                except BpmError as error:
                    errors.append(error)
                else:
                    report.include(left_out)
                    return document
    raise errors[0]


def _ways_to_count(text: str) -> Iterator[Sequence[int]]:
    """Yield, for each way in which a tool may count, the index in `text` of every offset."""
    yield range(len(text) + 1)
    # Tools in Java or JavaScript count an emoji, or any other character past U+FFFF, twice.
    if wide := [index for index, character in enumerate(text) if character > "\uffff"]:
        yield sorted([*range(len(text) + 1), *wide])


def _labelled(
    document: Document, places: Sequence[int], source: OpenSource, report: Report
) -> Document:
    if not source.labelled:
        return document
    spans: dict[str, Mention | None] = {}
    starts: dict[str, int] = {}
    relations, triggers = [], {}
    lines = iter(source.lines)
    for line in lines:
        if match := _SPAN.fullmatch(line.text):
            if match[1] in spans:
                raise error_at(source.name, line.number, f"{match[1]} is used twice. Renumber it.")
            spans[match[1]] = _mention(match, document.text, places, source.name, line, lines)
            starts[match[1]] = places[int(match[3].split()[0])]
            if spans[match[1]] is None:
                report.drop("discontinuous", document.name, starts[match[1]])
        elif match := _RELATION.fullmatch(line.text):
            relations.append((line, match[1], [a.rpartition(":")[2] for a in match[2].split()]))
        elif match := _EVENT.match(line.text):
            triggers[match[1]] = match[2]
            document.extras[_UNREAD] = ()
        elif _OTHER_LINE.match(line.text):
            document.extras[_UNREAD] = ()
        elif line.text:
            raise error_at(
                source.name,
                line.number,
                f"{line.text[:60]!r} is not a brat line. Write a mention as 'T1 Mention 0 4 Anna' "
                "and a link as 'R1 Coref Arg1:T2 Arg2:T1'.",
            )
    groups = {id: [id] for id in spans}
    members: dict[str, list[str]] = {}
    for line, kind, arguments in relations:
        ids = [triggers.get(id, id) for id in arguments]
        is_split = _SPLIT_ANTECEDENT.search(kind)
        if not is_split and (_OTHER_ENTITY.search(kind) or not _SAME_ENTITY.search(kind)):
            report.unread_relations[kind] += 1
            where = report.places.setdefault("relation", {}).setdefault(document.name, [])
            where += [starts[id] for id in ids if id in starts][:1]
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
    for id, group in groups.items():
        if id == group[0]:
            document.chains.append([mention for other in group if (mention := spans[other])])
    for id, ids in members.items():
        if plural := spans[id]:
            found = [member[:2] for other in ids if (member := spans[other])]
            document.plurals.append(Plural(plural.start, plural.end, found))
    return document


def _unlabelled(path: Path, text: str) -> Document:
    text_path, extras_path = brat_companions(path)
    if not extras_path.is_file():
        return Document(path.stem, text)
    try:
        extras = json.loads(decode_text(extras_path.read_bytes(), str(extras_path)))
        document = read_record({**extras, "text": text, "chains": []}, path.stem)
        keep_other_fields(document, extras, CHARACTER_KEYS)
        return document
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


def check_brat_folder(folder: Path) -> None:
    """Refuse anything but a new or empty folder, so that no corrected file is ever replaced."""
    if folder.suffix.lower() == ".ann":
        raise BpmError(
            f"Cannot write {folder}: brat's files need a folder. Give --format brat and the "
            "name of a new folder."
        )
    check_writable(folder, folder=True)
    if folder.is_dir() and any(folder.iterdir()):
        raise BpmError(
            f"Cannot write {folder}: the folder is not empty, and may hold corrected files. "
            "Choose another output."
        )


def write_brat(documents: Iterable[Document], folder: Path, report: Report) -> None:
    """Write a .txt and an .ann file for each document. None appears before all are written."""
    check_brat_folder(folder)
    existing = next(path for path in (folder, *folder.resolve().parents) if path.is_dir())
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=existing) as name:
        scratch = Path(name)
        types = {UNTYPED[0]}
        stems: set[str] = set()
        for document in documents:
            stem = _free_stem(document.name, stems)
            for suffix, content in _files(document, stem, report).items():
                (scratch / f"{stem}{suffix}").write_bytes(encode(content))
            types.update(_type(mention) for chain in document.chains for mention in chain)
        configuration = _TYPES.format(types="\n".join(sorted(types)))
        (scratch / BRAT_CONFIGURATION).write_bytes(configuration.encode())
        folder.mkdir(parents=True, exist_ok=True)
        for file in scratch.iterdir():
            file.rename(folder / file.name)


def _free_stem(name: str, taken: set[str]) -> str:
    """Return a file name that is safe, and new even where case does not count."""
    wanted = re.sub(r"[^\w.~-]+|^\.", "_", name)[:_LONGEST_STEM] or "document"
    stems = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    stem = next(stem for stem in stems if stem.casefold() not in taken)
    taken.add(stem.casefold())
    return stem


def _files(document: Document, stem: str, report: Report) -> dict[str, str]:
    text = _UNPRINTABLE.sub("\ufffd", document.text)
    files = {".txt": text, ".ann": _annotations(with_members_in_chains(document), text)}
    reserved = (*CHARACTER_KEYS, "chains", "plurals")
    extras = with_other_fields(unlabelled_fields(document), document, reserved, report)
    del extras["text"]
    if extras != {"id": stem}:
        files[BRAT_EXTRAS] = json_line(extras)
    return files


def _annotations(document: Document, text: str) -> str:
    lines: list[str] = []
    ids = {}
    mentions = [(m, number) for number, chain in enumerate(document.chains) for m in chain]
    for mention, number in sorted(mentions, key=lambda pair: text_order(pair[0])):
        if pieces := list(_PIECE.finditer(text, mention.start, mention.end)):
            ids[mention[:2], number] = id = f"T{len(lines) + 1}"
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            lines.append(f"{id}\t{_type(mention)} {offsets}\t{' '.join(p[0] for p in pieces)}")
    links = []
    for number, chain in enumerate(document.chains):
        own = [ids[m[:2], number] for m in sorted(chain, key=text_order) if (m[:2], number) in ids]
        links += [("Coref", later, earlier) for earlier, later in pairwise(own)]
    any_id = {bounds: id for (bounds, _), id in ids.items()}
    for plural in document.plurals:
        pairs = [(any_id.get(plural[:2]), any_id.get(member)) for member in plural.members]
        links += [("Split_antecedent", whole, part) for whole, part in pairs if whole and part]
    lines += [f"R{n}\t{kind} Arg1:{a} Arg2:{b}\t" for n, (kind, a, b) in enumerate(links, 1)]
    return "".join(f"{line}\n" for line in lines)


def _type(mention: Mention) -> str:
    return re.sub(r"[^\w-]+", "_", mention.label) or UNTYPED[0]
