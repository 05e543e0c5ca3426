"""Write documents as a folder of brat's standoff files."""

import re
import tempfile
from collections.abc import Iterable
from itertools import count, pairwise
from pathlib import Path

from ..errors import BpmError
from ..util.atomic import check_writable
from .brat import CONFIGURATION, EXTRAS_SUFFIX, UNTYPED
from .document import Document, Mention, text_order
from .jsonl_writing import json_line, unlabelled_fields
from .plural_links import with_members_in_chains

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


def write_brat(documents: Iterable[Document], folder: Path) -> None:
    """Write a .txt and an .ann file for each document. None appears before all are written."""
    check_brat_folder(folder)
    existing = next(path for path in (folder, *folder.resolve().parents) if path.is_dir())
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=existing) as name:
        scratch = Path(name)
        types = {UNTYPED[0]}
        stems: set[str] = set()
        for document in documents:
            stem = _free_stem(document.name, stems)
            for suffix, content in _files(document, stem).items():
                (scratch / f"{stem}{suffix}").write_bytes(content.encode())
            types.update(_type(mention) for chain in document.chains for mention in chain)
        configuration = _TYPES.format(types="\n".join(sorted(types)))
        (scratch / CONFIGURATION).write_bytes(configuration.encode())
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


def _files(document: Document, stem: str) -> dict[str, str]:
    text = _UNPRINTABLE.sub("\ufffd", document.text)
    files = {".txt": text, ".ann": _annotations(with_members_in_chains(document), text)}
    extras = unlabelled_fields(document)
    del extras["text"]
    if extras != {"id": stem}:
        files[EXTRAS_SUFFIX] = json_line(extras)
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
