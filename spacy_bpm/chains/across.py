"""`entities_across`: one table of entities for a whole collection."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import BpmError
from ..hints.reading import Hints, read_hints
from ..lang.grammars import grammar_for
from .entity_table import NO_HINTS, entities, hints_of
from .namesakes import Card, Row, apply_hints, card_of, is_local, merge_across

_ROW_KEYS = {"name", "label", "aliases", "count", "mentions"}


class Table(NamedTuple):
    """All that merging needs of one document."""

    rows: list[Row]
    language: str
    hints: Hints = NO_HINTS
    text_digest: str = ""  # It orders documents that have the same rows.


def entities_across(
    docs: Iterable[Doc | list[Row]], *, hints: Mapping[str, Any] | None = None, lang: str = "en"
) -> list[Row]:
    """Return the rows of `entities`, merged over many Docs, in order of first mention.

    Each row also has a `key`, which does not depend on the order of the Docs, and each mention
    has `doc`, its Doc's place among them. The Docs are read once and not kept.

    docs: Docs, or in the place of each what `entities` returned for it.
    hints: `aliases` and `apart`, besides those that the Docs were made with.
    lang: The language of the documents that are given as rows.
    """
    if isinstance(docs, Doc | str) or not isinstance(docs, Iterable):
        raise BpmError(
            f"entities_across takes many Docs, not a {type(docs).__name__}. "
            "Call entities_across(nlp.pipe(texts))."
        )
    given = read_hints(hints or {}, "`hints`")
    tables = (table_of(d) if isinstance(d, Doc) else Table(_checked(d), lang) for d in docs)
    return merge_tables(tables, given)


def table_of(doc: Doc) -> Table:
    """Return what `merge_tables` needs of a Doc."""
    return Table(entities(doc), doc.lang_ or "en", hints_of(doc), _digest(doc.text))


def _checked(rows: Any) -> list[Row]:
    is_table = isinstance(rows, list) and all(
        isinstance(row, dict) and row.keys() >= _ROW_KEYS and "key" not in row for row in rows
    )
    if not is_table:
        raise BpmError(
            f"An item given to entities_across is a {type(rows).__name__}, and neither a Doc nor "
            "the rows of `entities` for one Doc. Call entities_across(nlp.pipe(texts))."
        )
    return rows


def merge_tables(tables: Iterable[Table], given: Hints = NO_HINTS) -> list[Row]:
    """Return the rows of `entities_across` for the tables of the documents."""
    cards: list[Card] = []
    marks: list[tuple[str, str]] = []
    aliases, apart = set(given.aliases), set(given.apart)
    for place, table in enumerate(tables):
        naming = grammar_for(table.language).naming
        for row in table.rows:
            cards.append(card_of(row, [m["text"] for m in row["mentions"]], naming, place))
        content = [(r["name"], [(m["start"], m["end"]) for m in r["mentions"]]) for r in table.rows]
        marks.append((_digest(content), table.text_digest))
        # What one document calls "the Supplier" or "Helen" says nothing of the next.
        aliases.update(
            tuple(name for name in names if not is_local(name, naming))
            for names in table.hints.aliases
        )
        apart.update(table.hints.apart)

    # From here on, nothing depends on the order in which the documents came.
    cards.sort(key=lambda card: marks[card.doc])
    apply_hints(cards, Hints((), tuple(sorted(aliases)), tuple(sorted(apart))))
    merge_across(cards)
    groups = defaultdict(list)
    for card in cards:
        groups[card.lead].append(card)
    rows = list(map(_merged, groups.values()))
    _make_keys_unique(rows, [marks[group[0].doc][0] for group in groups.values()])
    return sorted(rows, key=lambda row: _position(row["mentions"][0]))


def _merged(cards: list[Card]) -> Row:
    """Return one row, named by the commonest spelling of the fullest name."""
    names = Counter(card.row["name"] for card in cards)
    main = max(
        cards,
        key=lambda card: (
            not card.name.is_role,
            len(card.name.words),
            not card.row["name"].isupper(),
            names[card.row["name"]],
            len(card.row["name"]),
        ),
    )
    key = main.naming.spelling.key
    labels: Counter[str] = Counter()
    for card in cards:
        if card.row["label"]:
            labels[card.row["label"]] += card.row["count"]
    used = Counter(alias for card in cards for alias in card.row["aliases"])
    aliases = {key(main.row["name"]): main.row["name"]} if main.row["name"] in used else {}
    for alias, _ in used.most_common():
        aliases.setdefault(key(alias), alias)
    mentions = [{**m, "doc": card.doc} for card in cards for m in card.row["mentions"]]
    return {
        "key": "-".join(main.name.words or key(main.row["name"])),
        "name": main.row["name"],
        "label": max(labels, key=lambda x: (labels[x], x == main.row["label"]), default=None),
        "aliases": list(aliases.values()),
        "count": len(mentions),
        "mentions": sorted(mentions, key=_position),
    }


def _make_keys_unique(rows: list[Row], marks: list[str]) -> None:
    """Tell namesakes and descriptions apart by the mark of a document that has them."""
    uses = Counter(row["key"] for row in rows)
    seen: Counter[str] = Counter()
    for row, mark in zip(rows, marks, strict=True):
        if uses[row["key"]] > 1 or not row["aliases"] or not row["key"]:
            key = f"{row['key']}#{mark}"
            seen[key] += 1
            row["key"] = key if seen[key] == 1 else f"{key}-{seen[key]}"


def _position(mention: Row) -> tuple[int, int, int]:
    return mention["doc"], mention["start"], -mention["end"]


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=6).hexdigest()
