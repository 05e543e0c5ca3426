"""What the tests of `spacy-bpm annotate` share."""

import json
from pathlib import Path
from typing import NamedTuple

TEXT = "Anna called Peter because she needed his car. He lent it to her."
CHAINS = [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]
PRINTED = "1. Anna: Anna | she | her\n2. Peter: Peter | his | He\n3. his car: his car | it\n"
TURNS = [
    {"speaker": "Ana", "text": "I found your keys."},
    {"speaker": "Raj", "text": "I owe you lunch."},
]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def chains_of(record):
    for chain in record["chains"]:
        for mention in chain["mentions"]:
            assert record["text"][mention["start"] : mention["end"]] == mention["text"]
    return [[mention["text"] for mention in chain["mentions"]] for chain in record["chains"]]
