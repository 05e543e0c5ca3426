"""Read the upstream corpora from a folder laid out like project.yml's assets."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Document, Mention, read_documents

from .markup import parse_markup, read_cases

# GUM marks the texts of these genres as non-commercial, so nothing is learned from them.
NON_COMMERCIAL = frozenset(["essay", "fiction", "letter", "podcast", "reddit", "whow"])
SAMPLE = Path(__file__).parent.parent / "corpus" / "sample"
# The books of LitBank's training part that are read whole, by their numbers at Project Gutenberg.
_BOOKS = "24 32 45 78 113 145 434 541 543 805 1206 1342 1695 2005 2641 2775 2891 8867 9830 12677"
WHOLE_BOOKS = _BOOKS.split()


def asset(data: Path, name: str) -> Path:
    if not (data / name).exists():
        raise BpmError(
            f"{data / name} is missing. Run `python -m spacy project assets`, or name a folder "
            "that holds the assets with --vars.data."
        )
    return data / name


def genre_of(document_id: str) -> str:
    return document_id.split("_")[1]


def gum(
    data: Path, split: str, *, open_only: bool = False, entities: bool = False
) -> list[Document]:
    """Read a split of OntoGUM without its speakers, or with `entities`, GUM's own chains."""
    sections = re.split(r"^## ", asset(data, "gum/splits.md").read_text("utf-8"), flags=re.M)
    (listed,) = (section for section in sections if section.split()[0] == split)
    folder = "gum/dep" if entities else "gum/coref/ontogum/conllu"
    files = [
        asset(data, f"{folder}/{name}.conllu")
        for name in re.findall(r"\* (GUM_\w+)", listed)
        if not (open_only and genre_of(name) in NON_COMMERCIAL)
    ]
    return [replace(document, turns=[]) for document in read_documents(files)]


def litbank(data: Path, split: str) -> list[Document]:
    """Read a split of LitBank, which marks only people, places, vehicles and organisations."""
    names = asset(data, f"litbank/splits/{split}.ids").read_text("utf-8").split()
    files = [asset(data, f"litbank/coref/conll/{Path(name).stem}.conll") for name in names]
    return list(read_documents(files, partial=True))


def gap(data: Path, split: str) -> Iterator[Document]:
    """Read GAP. A text has the pronoun's chain, and a chain of one for each other name."""
    with asset(data, f"gap/gap-{split}.tsv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            chains: dict[str, list[Mention]] = {}
            for column in ("Pronoun", "A", "B"):
                start = int(row[f"{column}-offset"])
                chain = "Pronoun" if row.get(f"{column}-coref") == "TRUE" else column
                chains.setdefault(chain, []).append(
                    Mention(start, start + len(row[column]), column)
                )
            yield Document(
                row["ID"], row["Text"], [sorted(c) for c in chains.values()], partial=True
            )


def winobias(data: Path, stereotype: str, kind: int = 2) -> Iterator[Document]:
    """Read the dev set of type 1 or 2. A sentence has one chain: a job title and its pronouns."""
    path = asset(data, f"winobias/{stereotype}_stereotyped_type{kind}.txt.dev")
    for (line,) in read_cases(path):
        number, sentence = line.strip().split(" ", 1)
        yield _marked(number, sentence.replace("[", "{").replace("]", "|1}"))


def marked_texts(path: Path) -> Iterator[Document]:
    """Read a file with one text a line, in its last column, with the chains written in.

    The two characters `\\n` stand for a blank line.
    """
    for number, row in enumerate(read_cases(path), 1):
        yield _marked(f"{path.stem}_{number}", row[-1].replace("\\n", "\n\n"))


def _marked(name: str, markup: str) -> Document:
    text, chains = parse_markup(markup)
    return Document(name, text, [[Mention(*bounds) for bounds in chain] for chain in chains])
