"""How well entities are merged across documents, by GUM's links to Wikipedia, and at what cost."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_bpm import entities, entities_across
from spacy_bpm.chains.namesakes import Row
from spacy_bpm.formats import from_doc

from .. import corpora
from ..scoring import make_pipe, predict, print_table
from .cost import seconds

_BRACKET = re.compile(r"\(([^()]+)(\))?|(\d+)\)")


class Linked(NamedTuple):
    """A gold chain that has a name and a link to Wikipedia."""

    doc: int
    article: str
    heads: list[int]  # the character offsets of the proper nouns that head its mentions


def linked_chains(docs: Sequence[Doc], data: Path) -> Iterator[Linked]:
    """Yield the named and linked chains of GUM's own scheme, for Docs of OntoGUM."""
    for place, doc in enumerate(docs):
        path = corpora.asset(data, f"gum/dep/{from_doc(doc).id}.conllu")
        lines = (line.split("\t") for line in path.read_text("utf-8").splitlines())
        words = [line for line in lines if line[0].isdigit()]
        offsets = [token.idx for token in doc if not token.is_space]
        heads = defaultdict(list)
        for i, (word, _) in enumerate(zip(words, offsets, strict=True)):
            notes = re.search(r"Entity=([^|]+)", word[9])
            for opening, _, _ in _BRACKET.findall(notes[1]) if notes else ():
                fields = opening.split("-", 7)
                if len(fields) == 8:
                    # `minspan` lists the words of the mention's core, counted from 1.
                    core = [i + int(n) - 1 for n in fields[5].split(",")]
                    if names := [n for n in core if words[n][4].startswith("NNP")]:
                        heads[fields[7]].append(offsets[names[-1]])
        yield from (Linked(place, article, own) for article, own in heads.items())


def rows_of(chains: Sequence[Linked], tables: Sequence[list[Row]]) -> list[tuple[Linked, Row]]:
    """Pair each chain with the row that most of its names end a mention of, if there is one."""
    pairs = []
    for chain in chains:
        table = tables[chain.doc]
        votes = Counter(
            place
            for place, row in enumerate(table)
            for mention in row["mentions"]
            for head in chain.heads
            if row["aliases"] and mention["start"] <= head < mention["end"]
            # The "Ohio" of "Ohio State University" is linked too, but has no row.
            if len(mention["text"][head - mention["start"] :].split()) == 1
        )
        if votes:
            pairs.append((chain, table[votes.most_common(1)[0][0]]))
    # Of the chains that fell on one row, the row stands for that with the most names.
    pairs.sort(key=lambda pair: len(pair[0].heads))
    return list({id(row): (chain, row) for chain, row in pairs}.values())


def b_cubed(gold: Sequence[Hashable], found: Sequence[Hashable]) -> list[str]:
    """Return precision and recall in percent, and how many merges are missed and wrong."""
    both, in_gold, in_found = Counter(zip(gold, found, strict=True)), Counter(gold), Counter(found)
    precision = sum(n * n / in_found[f] for (_, f), n in both.items()) / len(gold)
    recall = sum(n * n / in_gold[g] for (g, _), n in both.items()) / len(gold)
    missed, wrong = len(both) - len(in_gold), len(both) - len(in_found)
    return [f"{100 * precision:.1f}", f"{100 * recall:.1f}", str(missed), str(wrong)]


def compare(chains: Sequence[Linked], docs: Sequence[Doc]) -> list[list[str]]:
    """Score `entities_across` and merging by exact name on the same rows."""
    tables = list(map(entities, docs))
    pairs = rows_of(chains, tables)
    keys = {
        (mention["doc"], mention["start"], mention["end"]): row["key"]
        for row in entities_across(tables)
        for mention in row["mentions"]
    }
    firsts = [(chain.doc, row["mentions"][0]) for chain, row in pairs]
    found = {
        "Exact name": [row["name"] for _, row in pairs],
        "entities_across": [keys[doc, first["start"], first["end"]] for doc, first in firsts],
    }
    articles = [chain.article for chain, _ in pairs]
    return [[name, str(len(pairs)), *b_cubed(articles, found[name])] for name in found]


def report_across(splits: Mapping[str, Sequence[Doc]], data: Path) -> None:
    """Print B³ over the named chains of each split, with the articles of Wikipedia as gold."""
    pipe, rows = make_pipe(), []
    for split, gold in splits.items():
        docs = [example.predicted for example in predict(pipe, gold)]
        rows += [[split, *row] for row in compare(list(linked_chains(gold, data)), docs)]
    header = ["Split", "Merged by", "Rows", "Precision", "Recall", "Missed merges", "Wrong merges"]
    print_table("Entities across documents", header, rows)


def report_across_time(base: Language) -> None:
    """Print the time for many short Docs, whose names recur and share surnames."""
    rng, sizes = random.Random(0), (1_000, 10_000)

    def word(choices: int) -> str:
        return "K" + "".join("aeioulmnrs"[int(digit)] for digit in str(rng.randrange(choices)))

    def make() -> Doc:
        names = f"{word(300)} {word(3000)} of {word(3000)} Group told Ms {word(3000)} in {word(50)}"
        doc = Doc(base.vocab, f"{names} that he left it .".split())
        doc.ents = [Span(doc, 0, 2, "PERSON"), Span(doc, 3, 5, "ORG")]
        doc.ents += (Span(doc, 7, 8, "PERSON"), Span(doc, 9, 10, "GPE"))
        doc.spans["coref_clusters_1"] = [doc[0:2], doc[11:12]]
        return doc

    entities_across([make()])
    # Making the Docs is a part of the stream, so its time is taken off.
    times = [
        seconds(lambda n=n: entities_across(make() for _ in range(n)), 1)  # type: ignore[misc]
        - seconds(lambda n=n: sum(len(make()) for _ in range(n)), 1)  # type: ignore[misc]
        for n in sizes
    ]
    rows = [
        [f"{n:,}", f"{t:.2f}", f"{t / times[0]:.1f}"] for n, t in zip(sizes, times, strict=True)
    ]
    print_table("Merging entities across documents", ["Documents", "Seconds", "Ratio"], rows)
