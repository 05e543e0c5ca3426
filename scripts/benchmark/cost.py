"""What the pipe costs in time and memory. Times are CPU seconds, the least of a few runs."""

import compileall
import json
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

import spacy_bpm
from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.documents.long_text import process

_LONG_ENOUGH = 15  # Seconds, after which a further run would hardly change the figure.
_START_UP = """
import json, resource, sys, time, spacy
text = "Anna called Peter because she needed his car. He lent it to her."
def peak():  # Linux counts kilobytes, and macOS bytes.
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
start = time.process_time()
import spacy_bpm.factory  # spacy.load would import it, and so be charged for it.
imported = time.process_time()
nlp = spacy.load(sys.argv[1])
doc, page, memory = nlp(text), nlp(" ".join([text] * 50)), peak()
parsed = time.process_time()
pipe = nlp.add_pipe("bpm_coref")
pipe(doc)
loaded = time.process_time()
for _ in range(50):
    pipe(doc)
called = time.process_time()
pipe(page)
print(json.dumps({
    "Seconds to import `spacy_bpm`": imported - start,
    "Seconds for `add_pipe` and the first call": loaded - parsed,
    "Milliseconds for a call on two sentences": (called - loaded) * 20,
    "Added MB of the process, after a page of text": peak() - memory,
}))
"""


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
        if sum(times) > _LONG_ENOUGH:
            break
    return min(times)


def relative_time(
    base: Language, pipes: Sequence[CoreferenceResolver], texts: Sequence[str], *, batched: bool
) -> list[float]:
    """Return the microseconds a token of the base pipeline, and then of each pipe."""
    docs = list(base.pipe(texts))

    def time_of(component: Any, inputs: Sequence[Any]) -> float:
        component(inputs[0])  # Loading is no part of the time.
        if batched:
            return seconds(lambda: list(component.pipe(inputs, batch_size=base.batch_size)))
        return seconds(lambda: [component(each) for each in inputs])

    times = [time_of(base, texts), *(time_of(pipe, docs) for pipe in pipes)]
    return [own * 1e6 / sum(map(len, docs)) for own in times]


def growth(pipe: CoreferenceResolver, doc: Doc, small: int) -> float:
    """The time a token of a Doc ten times as long, over that of its ten parts."""
    parts = [doc[k * small : (k + 1) * small].as_doc() for k in range(10)]
    whole = doc[: 10 * small].as_doc()
    return seconds(lambda: pipe(whole)) / seconds(lambda: [pipe(part) for part in parts])


def awkward_docs(base: Language, book: Doc, size: int) -> dict[str, Doc]:
    """Texts on which a careless resolver turns quadratic."""
    docs = {}
    for word, tag in [("it", "PRP"), ("Anna", "NNP"), ("dog", "NN")]:
        docs[f'"{word}" repeated'] = Doc(
            base.vocab,
            [word] * size,
            tags=[tag] * size,
            deps=["ROOT"] * size,
            heads=list(range(size)),
        )
    flat = book[:size].as_doc()
    roots = [token.i for token in flat if token.head == token]
    heads = [token.head.i for token in flat]
    for root in roots[1:]:
        heads[root] = roots[0]
    docs["no sentence breaks"] = Doc(
        base.vocab,
        [token.text for token in flat],
        tags=[token.tag_ for token in flat],
        deps=[
            "conj" if token.head == token and token.i != roots[0] else token.dep_ for token in flat
        ],
        heads=heads,
    )
    return docs


def parse_book(nlp: Language, text: str) -> Doc:
    doc = process(nlp, text)
    doc.spans.clear()
    return doc


def peak_megabytes(pipe: CoreferenceResolver, doc: Doc) -> float:
    """The most that Python and NumPy hold at once during the call, beyond what they held."""
    tracemalloc.start()
    pipe(doc)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def start_up(base: str) -> dict[str, float]:
    """Return what the default weights cost a new process, as the median of five."""
    compileall.compile_dir(Path(spacy_bpm.__file__).parent, quiet=1)  # As installing does.
    command = [sys.executable, "-c", _START_UP, base]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(5)]
    return {measure: statistics.median(run[measure] for run in runs) for measure in runs[0]}
