"""Whether the main characters of a whole novel each stay in one chain, and in different ones."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc

from spacy_bpm import process

from ..corpora import asset
from ..markup import read_cases
from ..scoring import make_pipe, print_table

_BOOK = "litbank/original/1342_pride_and_prejudice.txt"
_NAMES = Path(__file__).with_name("characters.tsv")
_CAPITALISED = r"(?:Mrs?\.|[A-Z][a-z]+)"
_TITLE = r"(?:Mrs?\.|Miss|Lady|Sir|Colonel)"


class Cast(NamedTuple):
    """The B³ measures of the names' chains, in percent, and what they mean for whole characters."""

    whole: float  # recall: the share of a character's names that lie in the chain of one of them
    apart: float  # precision: the share of the names in that chain that are the character's
    n_intact: int  # characters with 80% of their names in one chain, which is 95% theirs
    n_characters: int


def report_characters(data: Path, weights: Sequence[str]) -> None:
    """Parse Pride and Prejudice as one Doc, and print a row for each of the weights."""
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    book = process(nlp, asset(data, _BOOK).read_text("utf-8-sig"))
    rows = []
    for name in weights:
        cast = measure_cast(make_pipe(weights=name)(book), read_cases(_NAMES))
        intact = f"{cast.n_intact} of {cast.n_characters}"
        rows.append([name, f"{cast.whole:.1f}", f"{cast.apart:.1f}", intact])
    header = ["Weights", "Whole, %", "Apart, %", "Characters intact"]
    print_table("The names of the main characters of Pride and Prejudice", header, rows)


def measure_cast(doc: Doc, characters: Sequence[Sequence[str]]) -> Cast:
    """Score a resolved Doc, given the names of each character."""
    counts = count_names(doc, characters)
    of_character: Counter[int] = Counter()
    in_chain: Counter[int] = Counter()
    for (character, chain), count in counts.items():
        of_character[character] += count
        in_chain[chain] += count
    shares = [(n, n / of_character[who], n / in_chain[chain]) for (who, chain), n in counts.items()]
    return Cast(
        100 * sum(n * whole for n, whole, _ in shares) / counts.total(),
        100 * sum(n * apart for n, _, apart in shares) / counts.total(),
        sum(whole >= 0.8 and apart >= 0.95 for _, whole, apart in shares),
        len(characters),
    )


def count_names(doc: Doc, characters: Sequence[Sequence[str]]) -> Counter[tuple[int, int]]:
    """Count the uses of the names by character and chain. One in no chain is a chain of its own."""
    bearer = {name: number for number, names in enumerate(characters) for name in names}
    counts: Counter[tuple[int, int]] = Counter()
    listed = "|".join(r"\s+".join(map(re.escape, n.split())) for n in sorted(bearer, reverse=True))
    # The "Darcy" of "Lady Anne Darcy" is somebody else, so such a name is matched and skipped.
    pattern = rf"\b(?:({listed})(?!\w|\s+[A-Z][a-z])|{_TITLE}(?:\s+{_CAPITALISED})+)"
    for match in re.finditer(pattern, doc.text):
        if match[1] and (span := doc.char_span(*match.span(), alignment_mode="expand")):
            chain = span._.bpm_chain
            counts[bearer[" ".join(match[1].split())], chain.id if chain else -span.end] += 1
    return counts
