"""How often the members of a plural with several antecedents are found, and found rightly."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.formats import to_docs
from spacy_bpm.spans.members import StoredPlural, read_plurals

from .. import corpora
from ..scoring import predict, print_table
from ..split_labels import Labelled, are_the_members, labelled_gap, labelled_gum


def report_split_antecedents(
    pipe: CoreferenceResolver, base: Language, dev: Sequence[Doc], data: Path
) -> None:
    """Print precision and recall on GUM dev, whose Docs are `dev`, and on GAP's validation part."""
    gap = list(to_docs(corpora.gap(data, "validation"), base))
    rows = [
        *_rows("GUM dev", pipe, list(labelled_gum(dev, data, "dev"))),
        *_rows("GAP validation", pipe, list(labelled_gap(gap))),
    ]
    header = ["Data", "Plurals", "Labelled", "Found", "Right", "Precision", "Recall"]
    print_table("Plurals with several antecedents", header, rows)


def _rows(name: str, pipe: CoreferenceResolver, labelled: list[Labelled]) -> Iterator[list[object]]:
    """Precision counts every mention that is given members; recall, each labelled plural."""
    examples = predict(pipe, [own.doc for own in labelled])
    judged = [
        verdict
        for own, example in zip(labelled, examples, strict=True)
        for verdict in _judge(example.predicted, own)
    ]
    total = sum(len(own.first_mentions) for own in labelled)
    sure = [one for one in judged if (one[0].confidence or 0) >= (one[0].threshold or 0)]
    for which, found in ("all", judged), ("sure enough to replace", sure):
        right = sum(is_right for _, is_right, _ in found)
        recalled = sum(is_right and is_first for _, is_right, is_first in found)
        precision = f"{100 * right / len(found):.0f}" if found else "-"
        yield [name, which, total, len(found), right, precision, f"{100 * recalled / total:.0f}"]


def _judge(doc: Doc, labels: Labelled) -> Iterable[tuple[StoredPlural, bool, bool]]:
    """Yield each plural with a label, whether it is right, and whether recall counts it."""
    for plural in read_plurals(doc):
        offset = doc[plural.start].idx
        if (members := labels.at(offset)) is not None:
            found = [_words_of(doc[start:end]) for start, end in plural.members]
            yield plural, are_the_members(found, members), offset in labels.first_mentions


def _words_of(member: Span) -> set[int]:
    """Return the offsets of the heads and names of the member's chain."""
    chain = member._.bpm_chain
    heads = [mention.root for mention in chain or [member]]
    names = [word for head in heads for word in head.lefts if word.dep_ == "compound"]
    return {word.idx for word in heads + names}
