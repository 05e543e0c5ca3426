"""Annotate a folder of JSON Lines files on a Dask cluster.

    python annotate_with_dask.py INPUT_FOLDER OUTPUT_FOLDER [--scheduler tcp://HOST:8786]

Each input file is one task and gets an output file of the same name. Every worker needs
spacy-bpm, the base pipeline and access to both folders. A second run does only the files that
have no output yet. With --entities FILE, the workers' rows are then merged into one table.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import spacy
from distributed import Client, LocalCluster, Worker, WorkerPlugin, as_completed, get_worker
from spacy.tokens import Doc

from spacy_bpm import entities, entities_across, process


class Pipeline(WorkerPlugin):
    """Loads the pipeline once on each worker, also on one that joins later."""

    name = "spacy-bpm"

    def __init__(self, model: str) -> None:
        self.model = model

    def setup(self, worker: Worker) -> None:
        self.nlp = spacy.load(self.model)
        if "bpm_coref" not in self.nlp.pipe_names:
            self.nlp.add_pipe("bpm_coref")


def chains_of(doc: Doc) -> list[dict[str, Any]]:
    return [
        {
            "id": chain.id,
            "name": chain.name,
            "mentions": [
                {
                    "start": mention.start_char,
                    "end": mention.end_char,
                    "text": mention.text,
                    "confidence": mention._.bpm_confidence,
                }
                for mention in chain
            ],
        }
        for chain in doc._.bpm_chains
    ]


def annotate_file(source: Path, target: Path) -> list[str]:
    """Runs on a worker. Returns a message for each record that it skipped."""
    nlp = cast(Pipeline, get_worker().plugins[Pipeline.name]).nlp
    problems = []
    unfinished = target.with_suffix(".part")
    with source.open("rb") as lines, unfinished.open("w", encoding="utf-8") as output:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
                if taken := {"chains", "entity_rows"}.intersection(record):
                    raise ValueError(f"The output needs the field {taken.pop()!r}. Rename yours.")
                doc = process(nlp, record["text"])
                record["chains"], record["entity_rows"] = chains_of(doc), entities(doc)
            except (ValueError, KeyError, TypeError) as error:
                problems.append(f"{source}, line {number}: {error!r}")
            else:
                print(json.dumps(record), file=output)
    unfinished.replace(target)
    return problems


def annotate_folder(client: Client, source: Path, target: Path, model: str) -> list[str]:
    client.register_plugin(Pipeline(model))
    target.mkdir(parents=True, exist_ok=True)
    tasks = [
        client.submit(annotate_file, file, target / file.name)
        for file in sorted(source.glob("*.jsonl"))
        if not (target / file.name).exists()
    ]
    return sorted(problem for task in as_completed(tasks) for problem in task.result())


def merge_entities(folder: Path) -> list[dict[str, Any]]:
    """Runs here, on the rows alone. A mention's `doc` counts the records of the sorted files."""

    def tables() -> Iterator[list[dict[str, Any]]]:
        for file in sorted(folder.glob("*.jsonl")):
            with file.open("rb") as lines:
                yield from (json.loads(line)["entity_rows"] for line in lines)

    return entities_across(tables())


def main() -> None:
    parser = argparse.ArgumentParser(description="Annotate a folder of JSON Lines with Dask.")
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--model", default="en_core_web_sm")
    parser.add_argument("--scheduler", help="a running cluster's address; by default, a local one")
    parser.add_argument("--workers", type=int, default=2, help="for the local cluster")
    parser.add_argument("--entities", type=Path, help="a JSON file for the merged entities")
    args = parser.parse_args()
    source, target = args.source.resolve(), args.target.resolve()
    if not any(source.glob("*.jsonl")):
        parser.error(f"{source} holds no .jsonl file")
    if source == target:
        parser.error("the output folder must differ from the input folder")

    cluster = args.scheduler or LocalCluster(
        n_workers=args.workers,
        threads_per_worker=1,  # A pipeline serves one thread, so scale with processes.
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with Client(cluster) as client:
        problems = annotate_folder(client, source, target, args.model)
    if not args.scheduler:
        cluster.close()
    if args.entities:
        args.entities.write_text(json.dumps(merge_entities(target)), encoding="utf-8")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
