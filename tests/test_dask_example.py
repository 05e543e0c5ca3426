import json
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_bpm import entities_across, process

EXAMPLE = Path(__file__).parent.parent / "docs/examples/annotate_with_dask.py"
TEXTS = [
    "Anna called Peter because she needed his car. He lent it to her.",
    "The twins lost\ntheir  keys.",
    "",
]


@pytest.mark.slow
def test_a_local_cluster_gives_the_chains_of_one_process(default_nlp, tmp_path):
    source, target = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    files = {f"part{n}.jsonl": TEXTS[n:] + TEXTS[:n] for n in range(3)}
    for name, texts in files.items():
        lines = [json.dumps({"id": number, "text": text}) for number, text in enumerate(texts)]
        (source / name).write_text("\n".join([*lines, "{broken"]))

    table = tmp_path / "entities.json"
    command = [sys.executable, EXAMPLE, source, target, "--entities", table]
    result = subprocess.run(command, capture_output=True)

    assert result.returncode == 1 and b"part2.jsonl, line 4" in result.stderr, result.stderr
    assert sorted(path.name for path in target.iterdir()) == list(files)
    docs = (process(default_nlp, text) for texts in files.values() for text in texts)
    assert json.loads(table.read_text()) == entities_across(docs)
    for name, texts in files.items():
        records = [json.loads(line) for line in (target / name).read_text().splitlines()]
        assert [(record["id"], record["text"]) for record in records] == list(enumerate(texts))
        for record in records:
            chains = process(default_nlp, record["text"])._.bpm_chains
            assert bool(chains) == bool(record["text"])
            assert [[(m["start"], m["end"]) for m in c["mentions"]] for c in record["chains"]] == [
                [(mention.start_char, mention.end_char) for mention in chain] for chain in chains
            ]
