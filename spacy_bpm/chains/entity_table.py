"""`entities`: a table of who and what a text is about."""

from collections import defaultdict
from itertools import groupby
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import BpmError
from ..lang.grammars import Kind, grammar_of
from .chain import Chain
from .index import index_of

Row = dict[str, Any]

# Entity recognizers mark these too, but they are not names.
AMOUNTS = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})


def entities(doc: Doc) -> list[Row]:
    """Return one plain dict for each entity of a Doc, in order of first mention.

    Every chain that holds more than pronouns is an entity, and so is every name outside the
    chains. A row has `name`, `label` (the entity type or None), `aliases` (the distinct names
    used), `count`, and `mentions`, each a dict of `text` and the character offsets `start` and
    `end`.
    """
    if not isinstance(doc, Doc):
        raise BpmError(
            f"entities takes a Doc, not {type(doc).__name__}. "
            "Run the pipeline first: entities(nlp(text))."
        )
    view = index_of(doc, thorough=True).view
    rows = _rows(view.doc if view else doc)
    for row in rows:
        mentions = sorted(row.pop("spans"), key=lambda span: (span.start, -span.end))
        if view:
            mentions = [Span(doc, *view.outer(span.start, span.end)) for span in mentions]
        row["count"] = len(mentions)
        row["mentions"] = [
            {"text": span.text, "start": span.start_char, "end": span.end_char} for span in mentions
        ]
    return sorted(rows, key=lambda row: (row["mentions"][0]["start"], -row["mentions"][0]["end"]))


def _rows(doc: Doc) -> list[Row]:
    """Return the rows with their mentions as Spans, under the key "spans"."""
    index, grammar = index_of(doc), grammar_of(doc)
    rows = []
    taken: set[int] = set()  # The tokens of the names that the rows have counted.
    for entry in index.entries:
        chain = Chain(doc, entry)
        kind, spans = entry.main(doc)[1].kind, list(chain)
        name = chain.speaker if kind < Kind.NAME and chain.speaker else chain.name
        if kind > Kind.PRONOUN or chain.speaker:
            rows.append(_row(name, chain.label, chain.aliases, spans))
        if len(parts := entry.main(doc)[1].parts) == 1:
            taken.add(parts[0].head)
        for span in spans:
            phrase = grammar.phrase_of(span, entry.pronouns(doc).keys())
            if len(phrase.parts) == 1:
                taken |= {phrase.parts[0].head, grammar.head_of(span).i}

    by_alias = defaultdict(list)
    for row in rows:
        for key in {alias.casefold() for alias in [row["name"], *row["aliases"]]}:
            by_alias[key].append(row)
    loose: dict[str, Row] = {}
    for span in _names(doc):
        if any(token.i in taken or token.like_email or "://" in token.text for token in span):
            continue
        name = grammar.phrase_of(span, frozenset()).text
        # A name that two entities share could be either, so it gets a row of its own.
        sharing = by_alias.get(name.casefold(), [])
        new = _row(name, span.label_ or None, [name], [])
        row = sharing[0] if len(sharing) == 1 else loose.setdefault(name.casefold(), new)
        row["spans"].append(span)
    return rows + list(loose.values())


def _row(name: str, label: str | None, aliases: list[str], spans: list[Span]) -> Row:
    return {"name": name, "label": label, "aliases": aliases, "spans": spans}


def _names(doc: Doc) -> list[Span]:
    """Return the named entities, and the runs of proper nouns that no recognizer has marked."""
    runs = groupby(doc, lambda token: token.pos_ == "PROPN")
    tokens = (list(run) for is_name, run in runs if is_name)
    nouns = [doc[run[0].i : run[-1].i + 1] for run in tokens if not any(t.ent_type for t in run)]
    if not doc.has_annotation("ENT_IOB"):
        return nouns
    # Taggers take the words of headings and menus for proper nouns, but those have no verb.
    missed = [span for span in nouns if span.root.head.pos_ == "VERB" and span[0].is_title]
    return [ent for ent in doc.ents if ent.label_ not in AMOUNTS and ent.text.strip()] + missed
