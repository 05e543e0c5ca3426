"""Damaged files give a BpmError or a result, never another exception."""

import contextlib
import json
import os
import random
import re

import pytest
import spacy
from sample_files import FILES, as_text, write_samples

from spacy_bpm.documents.sources import source_at
from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Report, read_documents, to_docs, write_documents
from spacy_bpm.formats.reading import read_records
from spacy_bpm.formats.records import ReadingOptions
from spacy_bpm.formats.trees import has_tree
from spacy_bpm.metrics import score_documents

# Raise this for a longer search.
MUTATIONS = int(os.environ.get("SPACY_BPM_MUTATIONS", 100))
BLANK = spacy.blank("en")
CELLS = [
    *"()|-_#;=\t\n \x1b\x85\u2028²٣",
    *("", "0", "1", "-1", "01", "1-9", "0.1", "9" * 12, "9" * 5000, "(1", "1)", "(e1[1/2]--1)"),
    *("#end document", "# newdoc", "\\ud800", "SpacesAfter=\\uD800", "T9", "Arg1:T1"),
]
VALUES = [None, True, -1, 0, 1.5, 1e308, float("inf"), 10**30, "", "x", "7", "\ud800", "\x1b"]
VALUES += [[], [[]], [0], [0, 0], [[0, 0]], ["a", "b", "c"], {}, {"start": 0}]


def mutated_value(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.15:
        return rng.choice(VALUES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.2:
        del copy[key]
    else:
        copy[key] = mutated_value(copy[key], rng)
    return copy


def mutated(data, name, rng):
    kind = rng.random()
    if name.endswith((".jsonl", ".bpm")) and kind < 0.7:
        return json.dumps(mutated_value(json.loads(data), rng)).encode()
    if name.endswith(".spacy") or kind > 0.9:
        cut = rng.randrange(len(data))
        return data[:cut] + rng.choice([b"", rng.randbytes(1) + data[cut + 1 :]])
    parts = re.split(rng.choice([r"(?<=\n)", r"([\t\n ])", r"(\W)"]), data.decode())
    for _ in range(rng.randint(1, 3)):
        parts[rng.randrange(len(parts))] = rng.choice([rng.choice(CELLS), rng.choice(parts), ""])
    return "".join(parts).encode()


def use_in_every_way(path):
    report = Report()
    for record in read_records(source_at(path, path), ReadingOptions(), report):
        with contextlib.suppress(BpmError):
            for format in ("conll", "conllu") if record.document else ():
                as_text([record.document], format, BLANK, report, as_read=True)
    documents = list(read_documents(path, report=report))
    for format in ("conll", "conllu", "jsonl", "jsonl-tokens"):
        text = as_text(documents, format, BLANK, report)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", text)
    list(to_docs(documents, BLANK, report=report))
    assert "\x1b" not in "".join(report.messages())
    score_documents((d, d) for d in documents)
    score_documents(((d, d) for d in documents if has_tree(d)), match="head")


@pytest.mark.parametrize("name", [*FILES, "a.txt", "a.bpm", "a.spacy"])
def test_no_mutation_gives_a_traceback(tmp_path, name):
    write_samples(tmp_path)
    write_documents(read_documents(tmp_path / "a.conll"), tmp_path / "a.spacy", base=BLANK)
    path = tmp_path / name
    data, rng, refused = path.read_bytes(), random.Random(name), 0
    for _ in range(MUTATIONS):
        path.write_bytes(mutated(data, name, rng))
        try:
            use_in_every_way(tmp_path / "a.ann" if path.suffix in (".txt", ".bpm") else path)
        except BpmError as error:
            assert "\x1b" not in str(error)
            refused += 1
    assert refused
