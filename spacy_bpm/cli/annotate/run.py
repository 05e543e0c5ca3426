"""Lead `annotate`'s records from their sources to their targets, and report on the way."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import IO

from tqdm import tqdm

from ...errors import BpmError
from ...util.atomic import atomic_path, cannot_write
from ...util.text import one_line, without_controls
from .inputs import InputOptions, read_records
from .sources import Target
from .workers import Annotator, Item, Result, annotate_here, annotate_in_processes
from .writers import BratWriter, Writer


class Report:
    """Counts records, prints messages, and draws a progress bar on a terminal."""

    def __init__(self, targets: list[Target]) -> None:
        sizes = [source.size for target in targets for source in target.sources]
        total = None if None in sizes else sum(filter(None, sizes))
        # tqdm draws nothing on a terminal that gives its size as zero, as a container's may.
        columns, rows = shutil.get_terminal_size()
        size = {"ncols": columns or 80, "nrows": rows or 24}
        self.bar = tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None, **size)
        self.bytes_done = self.written = self.skipped = 0

    def advance_to(self, bytes_done: int) -> None:
        self.bar.update(max(bytes_done - self.bar.n, 0))

    def say(self, message: str) -> None:
        self.bar.write(f"spacy-bpm: {one_line(message)}", file=sys.stderr)

    def outputs(self, results: Iterable[Result]) -> Iterator[bytes]:
        for result in results:
            self.bytes_done += result.size
            self.advance_to(self.bytes_done)
            if result.problem:
                self.skipped += 1
                self.say(result.problem)
            else:
                self.written += 1
                if result.warning:
                    self.say(result.warning)
                if sys.stdout.isatty():
                    self.bar.clear()
                yield result.output


def run(
    annotator: Annotator, targets: list[Target], options: InputOptions, processes: int
) -> tuple[int, int]:
    """Annotate everything, and return how many records were written and how many skipped."""
    writer = annotator.writer
    if writer.is_binary and targets[0].path is None and sys.stdout.isatty():
        raise BpmError(f"This format is binary. Name a file: --output corpus{writer.suffix}")
    report = Report(targets)
    items = read_items(targets, options, report)
    if processes == 1:
        results = annotate_here(annotator, items, report.advance_to)
    else:
        results = annotate_in_processes(annotator, items, processes)

    without_records = dict(enumerate(targets))
    with closing(report.bar), closing(results):
        for number, group in groupby(results, lambda result: result.target):
            path = without_records.pop(number).path
            outputs = report.outputs(group)
            # Where every record is bad, an earlier output stays as it is.
            if (first := next(outputs, None)) is not None:
                write(writer, chain([first], outputs), path)
    for target in without_records.values():
        write(writer, [], target.path)
    total = report.written + report.skipped
    if report.skipped and total > 1:
        report.say(f"Skipped {report.skipped:,} of {total:,} records.")
    return report.written, report.skipped


def read_items(targets: list[Target], options: InputOptions, report: Report) -> Iterator[Item]:
    for number, target in enumerate(targets):
        for source in target.sources:
            if source.path is None and sys.stdin.isatty():
                report.say("Reading standard input. End the text with Ctrl-D.")
            for record in read_records(source, options):
                yield (number, record) if record else None


def write(writer: Writer, outputs: Iterable[bytes], path: Path | None) -> None:
    if path and isinstance(writer, BratWriter):
        writer.write_folder(outputs, path)
        return
    with open_output(path) as file:
        for part in writer.assemble(outputs):
            if file.isatty():
                part = without_controls(part.decode(errors="replace")).encode()
            file.write(part)
            file.flush()


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            yield file
    except OSError as error:
        raise cannot_write(path, error) from None
