"""Find the files that `annotate` reads, and decide where their results go."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...errors import BpmError
from ...formats.reading import format_by_name
from ...util.text import one_line
from .input_formats import CORPUS_FORMATS, FORMAT_OF_SUFFIX, TEXT_SUFFIXES

SUFFIXES = (*TEXT_SUFFIXES, *FORMAT_OF_SUFFIX)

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


def find_sources(arguments: Sequence[str]) -> list[Source]:
    sources = []
    for argument in arguments or ["-"]:
        path = Path(argument)
        if argument == "-":
            sources.append(source_at(None, Path("stdin")))
        elif os.path.isdir(argument):
            sources += folder_sources(path)
        elif os.path.exists(argument):
            sources.append(source_at(path, Path(path.name)))
        else:
            raise BpmError(
                f"{argument}: no such file or folder. Check the name, or send a text itself "
                "through standard input."
            )
    return sources


def source_at(path: Path | None, relative: Path) -> Source:
    status = regular_file_status(path or sys.stdin)
    if status is None:
        return Source(path, relative)
    return Source(path, relative, status.st_size, (status.st_dev, status.st_ino))


def regular_file_status(file: Path | IO[Any]) -> os.stat_result | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def folder_sources(folder: Path) -> list[Source]:
    paths = sorted(visible_files(folder))
    wanted = [path for path in paths if path.suffix.lower() in SUFFIXES]
    kinds = ", ".join(SUFFIXES)
    # Beside documents, corpus files are more likely an earlier output than an input.
    if not wanted and (wanted := [p for p in paths if format_by_name(p) in CORPUS_FORMATS]):
        kinds = "corpus files"
    sources = [source_at(path, path.relative_to(folder)) for path in wanted]
    # `annotate . > out.txt` creates out.txt before we list the folder.
    stdout = file_id(sys.stdout)
    sources = [source for source in sources if (source.size, source.file_id) != (0, stdout)]
    if not sources:
        raise BpmError(f"{folder} holds no file that ends in {kinds}. Name other files one by one.")
    if len(wanted) < len(paths):
        print(
            f"spacy-bpm: {one_line(str(folder))}: passing over {len(paths) - len(wanted)} of "
            f"{len(paths)} files. From a folder, only these are read: {kinds}.",
            file=sys.stderr,
        )
    return sources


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


def is_folder(output: str) -> bool:
    return output.endswith(("/", os.sep)) or os.path.isdir(output)


def plan_targets(sources: list[Source], output: str, suffix: Callable[[str], str]) -> list[Target]:
    """Return one target for all sources or, where `output` is a folder, one for each.

    `suffix` gives an output's suffix for an input's.
    """
    if not is_folder(output):
        return [Target(None if output == "-" else Path(output), sources)]
    paths = [Path(output, s.relative).with_suffix(suffix(s.relative.suffix)) for s in sources]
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
    return [Target(path, [source]) for path, source in planned.items()]


def refuse_overwriting(targets: list[Target], inputs: list[Source]) -> None:
    names = {source.file_id: source.name for source in inputs if source.file_id}
    for target in targets:
        written = file_id(target.path or sys.stdout)
        if written and written in names:
            raise BpmError(
                f"The output ({target.path or 'standard output'}) would overwrite an input "
                f"({names[written]}). Write to another file, outside any folder that is read."
            )
