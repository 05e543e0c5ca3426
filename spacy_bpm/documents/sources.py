"""Find the files that a command reads, and decide where their results go."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import BpmError
from ..util.text import counted, some_of
from .format_table import FORMATS, format_by_name

# Beside brat's .ann and .txt, a third file holds what brat has no place for, such as speakers.
BRAT_EXTRAS = ".bpm"
BRAT_CONFIGURATION = "annotation.conf"

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
FileId = tuple[int, int]


class Source(NamedTuple):
    path: Path | None  # None is standard input.
    relative: Path  # Its place in an output folder.
    size: int | None = None  # In bytes; None for a stream.
    file_id: FileId | None = None

    @property
    def name(self) -> str:
        return str(self.path) if self.path else "standard input"

    @property
    def stem(self) -> str:
        return self.relative.with_name(self.relative.stem).as_posix()


class Target(NamedTuple):
    path: Path | None  # None is standard output.
    sources: list[Source]
    may_replace: bool = True  # Whether the user has named the file, or lets it be overwritten.


def find_sources(paths: Paths, notes: list[str], *, labelled: bool) -> list[Source]:
    """Return the files named, and those of the folders named, at any depth. "-" is standard input.

    With `labelled`, the files are wanted for their chains. `notes` gains what was passed over.
    """
    sources = []
    named_labels: set[Path] = set()
    for name in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = Path(name)
        if name == "-":
            sources.append(source_at(None, Path("stdin")))
        elif os.path.isdir(name):
            sources += folder_sources(path, notes, labelled)
        elif not os.path.exists(name):
            other_way = "" if labelled else ", or send a text itself through standard input"
            raise BpmError(f"{name}: no such file or folder. Check the name{other_way}.")
        elif labelled and (labels := brat_labels(path)):
            # A pattern such as narc/* names each of a brat document's files.
            if labels not in named_labels:
                sources.append(source_at(labels, Path(labels.name)))
            named_labels.add(labels)
        else:
            sources.append(source_at(path, Path(path.name)))
    return sources


def folder_sources(folder: Path, notes: list[str], labelled: bool) -> list[Source]:
    # `annotate . > out.txt` creates out.txt before we list the folder.
    own_output = 0, file_id(sys.stdout)
    files = [source_at(path, path.relative_to(folder)) for path in sorted(visible_files(folder))]
    files = [file for file in files if (file.size, file.file_id) != own_output]
    formats = [format for format in FORMATS.values() if format.reader]
    formats = [format for format in formats if format.holds_labels or not labelled]
    sources = [file for file in files if format_by_name(file.relative) in formats]
    if not labelled:
        sources = [source for source in sources if is_plain_input(source.relative)] or sources
    if not sources:
        suffixes = ", ".join(suffix for format in formats for suffix in format.suffixes[:1])
        raise BpmError(
            f"{folder} holds no file that ends in {suffixes}. Name other files one by one."
        )
    read = {*(source.path for source in sources), *files_beside(sources)}
    others = [file.relative.name for file in files if file.path not in read]
    if others := [name for name in others if name != BRAT_CONFIGURATION]:
        notes.append(
            f"Ignored {counted(len(others), 'other file')} in {folder}: {some_of(others)}."
        )
    return sources


def is_plain_input(path: Path) -> bool:
    """Beside documents, a corpus is more likely an earlier output, and a .json file a setting."""
    format = format_by_name(path)
    return format is not None and format.kind != "corpus" and path.suffix.lower() != ".json"


def source_at(path: Path | None, relative: Path) -> Source:
    status = regular_file_status(path or sys.stdin)
    if status is None:
        return Source(path, relative)
    return Source(path, relative, status.st_size, (status.st_dev, status.st_ino))


def regular_file_status(file: Path | IO[Any]) -> os.stat_result | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):  # A program may close or replace its streams.
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from visible_files(path)
        else:
            yield path


def file_id(file: Path | IO[Any]) -> FileId | None:
    """Return what is the same for every name of one file, links included."""
    status = regular_file_status(file)
    return (status.st_dev, status.st_ino) if status else None


def brat_companions(labels: Path) -> list[Path]:
    """Return the files that go with an .ann file, whether or not they exist."""
    return [labels.with_suffix(".txt"), labels.with_suffix(BRAT_EXTRAS)]


def brat_labels(path: Path) -> Path | None:
    """Return the .ann file of the brat document that `path` belongs to, if there is one."""
    labels = path.with_suffix(".ann")
    return labels if path in (labels, *brat_companions(labels)) and labels.is_file() else None


def files_beside(sources: list[Source]) -> list[Path]:
    """Return the other files that reading these opens, such as the texts of brat's .ann files."""
    labels = [s.path for s in sources if s.path and format_by_name(s.path) == FORMATS["brat"]]
    return [other for path in labels for other in brat_companions(path)]


def is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or os.path.isdir(output)


def plan_targets(
    sources: list[Source], output: str, suffix: Callable[[Path], str], *, overwrite: bool
) -> list[Target]:
    """Return one target for all sources or, where `output` is a folder, one for each.

    `suffix` gives the suffix of an input's output.
    """
    if not is_folder(output):
        return [Target(None if output == "-" else Path(output), sources)]
    paths = [Path(output, s.relative).with_suffix(suffix(s.relative)) for s in sources]
    counts = Counter(paths)
    planned: dict[Path, Source] = {}
    for source, path in zip(sources, paths, strict=True):
        if counts[path] > 1 and source.relative.suffix not in (".txt", path.suffix):
            path = path.with_name(source.relative.name + path.suffix)
        if path in planned:
            raise BpmError(
                f"{planned[path].name} and {source.name} would both be written to {path}. "
                "Rename one, or write to a single file."
            )
        planned[path] = source
    return [Target(path, [source], overwrite) for path, source in planned.items()]


def refuse_overwriting(
    outputs: Iterable[Path | None], sources: list[Source], *also_read: str | Path | None
) -> None:
    """Raise a BpmError if an output, of which None is standard output, is also an input."""
    others = [*files_beside(sources), *map(Path, filter(None, also_read))]
    inputs = sources + [source_at(path, path) for path in others]
    names = {source.file_id: source.name for source in inputs if source.file_id}
    for output in outputs:
        written = file_id(output or sys.stdout)
        if written and written in names:
            raise BpmError(
                f"The output ({output or 'standard output'}) would overwrite an input "
                f"({names[written]}). Write to another file, outside any folder that is read."
            )
