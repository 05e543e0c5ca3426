"""Lead records from their sources through a pipeline to their targets, in order.

They are annotated in batches, here or in other processes.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, nullcontext
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple, Protocol

from spacy.language import Language

from ..chains.resolved_text import resolve
from ..documents.format_table import LABELLED_OUTPUTS
from ..documents.long_text import Processed, Progress, process_passages
from ..documents.sources import Target
from ..errors import BpmError
from ..util.atomic import unchanged
from .prediction import annotate_document
from .reading import read_records
from .records import ReadingOptions, Record
from .report import Report
from .writing import Writer, note_extras

BATCH_CHARACTERS = 30_000
BATCH_RECORDS = 256

# A record with the number of its target. None means that the input has paused.
Item = tuple[int, Record] | None
Batch = list[tuple[int, Record]]


class Result(NamedTuple):
    target: int
    size: int
    output: bytes = b""
    problem: str | None = None
    warning: str | None = None


class Annotator:
    """Turns records into output. It loads the pipeline for the first good record."""

    def __init__(self, load: Callable[[], Language], writer: Writer) -> None:
        self.load = load
        self.writer = writer

    @cached_property
    def nlp(self) -> Language:
        nlp = self.load()
        if self.writer.resolve_options:  # A wrong option is not the fault of every record.
            resolve(nlp(""), **self.writer.resolve_options)
        return nlp

    def __call__(self, batch: Batch, on_progress: Progress | None = None) -> list[Result]:
        good = [record for _, record in batch if not record.problem]
        nlp = self.nlp if good else None
        try:
            done = process_records(nlp, good, on_progress) if nlp else []
            outputs = (self.output(*pair) for pair in zip(done, good, strict=True))
            return [
                Result(target, r.size, problem=r.problem)
                if r.problem
                else Result(target, r.size, *next(outputs))
                for target, r in batch
            ]
        except Exception as error:
            if len(batch) > 1:  # Find the record at fault, and keep the others.
                return [result for item in batch for result in self([item])]
            [(target, record)] = batch
            cause = error if isinstance(error, BpmError) else f"{type(error).__name__}: {error}"
            return [Result(target, record.size, problem=f"{record.place}: {cause}")]

    def output(self, processed: Processed, record: Record) -> tuple[bytes, None, str | None]:
        """Return a good record's output, problem and warning."""
        warning = processed.warning and f"{record.place}: {processed.warning}"
        return (
            self.writer.format(processed.doc, record._replace(processed=processed)),
            None,
            warning,
        )


class Monitor(Protocol):
    """What follows a run, to tell the user about it."""

    def advance_to(self, bytes_done: int) -> None: ...

    def note(self, result: Result) -> None: ...


def annotate_targets(
    annotator: Annotator,
    targets: list[Target],
    options: ReadingOptions,
    processes: int,
    monitor: Monitor,
    report: Report,
) -> None:
    """Read each target's sources, annotate their records, and write the good ones."""

    def item(number: int, record: Record | None) -> Item:
        if record and record.document and annotator.writer.name in LABELLED_OUTPUTS:
            note_extras(record.document, annotator.writer.name, report)
        return (number, record) if record else None

    def write(outputs: Iterable[bytes], target: Target) -> None:
        path = target.path
        is_kept = path and path.is_file() and not target.may_replace
        with unchanged(path) if path and is_kept else nullcontext(path) as place:
            annotator.writer.write(outputs, place, report)

    items = (
        item(number, record)
        for number, target in enumerate(targets)
        for source in target.sources
        for record in read_records(source, options, report)
    )
    if processes == 1:
        results = annotate_here(annotator, items, monitor.advance_to)
    else:
        results = annotate_in_processes(annotator, items, processes)

    def good_outputs(group: Iterable[Result]) -> Iterator[bytes]:
        for result in group:
            monitor.note(result)
            if not result.problem:
                yield result.output

    without_records = dict(enumerate(targets))
    with closing(results):
        for number, group in groupby(results, lambda result: result.target):
            target, outputs = without_records.pop(number), good_outputs(group)
            # Where every record is bad, an earlier output stays as it is.
            if (first := next(outputs, None)) is not None:
                write(chain([first], outputs), target)
    for target in without_records.values():
        write([], target)


def process_records(
    nlp: Language, records: list[Record], on_progress: Progress | None
) -> list[Processed]:
    """Run the pipeline on the records: on its own tokens, for a document of a corpus."""
    passages = [record.passage for record in records if not record.document]
    texts = iter(process_passages(nlp, passages, on_progress) if passages else [])
    return [annotate_document(nlp, r.document) if r.document else next(texts) for r in records]


def in_batches(items: Iterable[Item]) -> Iterator[Batch]:
    """Yield batches of similar size, and an empty one when the input pauses."""
    batch: Batch = []
    characters = 0
    for item in items:
        if item:
            batch.append(item)
            characters += len(item[1].passage.text)
        if batch and (not item or characters >= BATCH_CHARACTERS or len(batch) >= BATCH_RECORDS):
            yield batch
            batch, characters = [], 0
        if not item:
            yield []
    if batch:
        yield batch


def annotate_here(
    annotator: Annotator, items: Iterable[Item], on_bytes: Callable[[int], None]
) -> Generator[Result, None, None]:
    """`on_bytes` is told how much of the input is done, also within a long document."""
    done = size = 0

    def on_progress(share: float) -> None:
        on_bytes(done + int(share * size))

    for batch in in_batches(items):
        size = sum(record.size for _, record in batch)
        yield from annotator(batch, on_progress)
        done += size


def annotate_in_processes(
    annotator: Annotator, items: Iterable[Item], processes: int
) -> Generator[Result, None, None]:
    # Forking is unsafe once numpy or the progress bar has started a thread.
    context = multiprocessing.get_context("spawn")
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(processes, context, start_worker, (annotator, processes))
    pending: deque[Future[list[Result]]] = deque()
    try:
        for batch in in_batches(items):
            if batch:
                pending.append(pool.submit(annotate_in_worker, batch))
            # Read only a little ahead, and hold nothing back while the input pauses.
            while pending and (not batch or len(pending) > 2 * processes or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise BpmError(
            "A worker process died, perhaps for lack of memory. Try a lower --n-process."
        ) from None
    except BaseException:
        for worker in set(multiprocessing.active_children()).difference(others):
            worker.terminate()
        raise
    finally:
        pool.shutdown()


worker_annotator: Annotator


def start_worker(annotator: Annotator, processes: int) -> None:
    global worker_annotator
    worker_annotator = annotator
    # An encoder's torch would otherwise start a thread for every core in every worker.
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // processes, 1)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=exit_with_parent, daemon=True).start()


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def annotate_in_worker(batch: Batch) -> list[Result]:
    return worker_annotator(batch)
