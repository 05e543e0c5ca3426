"""`entities`: a table of who and what a text is about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import groupby, takewhile

from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..errors import BpmError
from ..hints.reading import Hints, read_hints
from ..lang.grammars import Kind, grammar_of
from .chain import Chain
from .index import index_of
from .namesakes import (
    AMOUNTS,
    PERSONS,
    PLACES,
    Card,
    Row,
    abbreviates,
    apply_hints,
    card_of,
    merge_within,
)

# An empty span group holds the hints, because a DocBin keeps those even without user data.
HINTS_KEY = "bpm_hints"
NO_HINTS = Hints()
_LONGEST_NAME = 8  # In tokens.
_BRACKET = re.compile(r"""\s*\((?:the |or )?["“'‘]?([^\W_][^()"“”]{1,80}?)["”'’]?\)""")
_VERSION = re.compile(r"\d{1,3}(\.\d+)*")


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
    rows = _rows(view.doc if view else doc, hints_of(doc))
    for row in rows:
        mentions = sorted(row.pop("spans"), key=lambda span: (span.start, -span.end))
        if view:
            mentions = [Span(doc, *view.outer(span.start, span.end)) for span in mentions]
        row["count"] = len(mentions)
        row["mentions"] = [
            {"text": span.text, "start": span.start_char, "end": span.end_char} for span in mentions
        ]
    return sorted(rows, key=lambda row: (row["mentions"][0]["start"], -row["mentions"][0]["end"]))


def keep_hints(doc: Doc, hints: Hints) -> None:
    """Store in the Doc those of a pipe's `aliases` and `apart` that concern its names."""
    doc.spans.pop(HINTS_KEY, None)
    own = _concerning(doc, hints)
    if own.aliases or own.apart:
        lists = {"aliases": list(map(list, own.aliases)), "apart": list(map(list, own.apart))}
        doc.spans[HINTS_KEY] = SpanGroup(doc, name=HINTS_KEY, attrs=lists)


def hints_of(doc: Doc) -> Hints:
    """Return the `aliases` and `apart` that concern a Doc: its pipe's, and its own."""
    stored = doc.spans[HINTS_KEY].attrs if HINTS_KEY in doc.spans else {}
    kept = read_hints(stored, f"doc.spans[{HINTS_KEY!r}]")
    view = index_of(doc).view
    own = _concerning(view.doc if view else doc, NO_HINTS.for_doc(doc))
    return Hints((), kept.aliases + own.aliases, kept.apart + own.apart)


def _concerning(doc: Doc, hints: Hints) -> Hints:
    if not (hints.aliases or hints.apart):
        return NO_HINTS
    spelling = grammar_of(doc).naming.spelling
    starts = (t.i for t in doc if t.pos_ == "PROPN" or (t.text[0].isalnum() and not t.is_lower))
    phrases = (spelling.key(doc[i : i + _LONGEST_NAME].text) for i in starts)
    keys = {words[: end + 1] for words in phrases for end in range(len(words))}
    return hints.concerning(keys, spelling)


def _rows(doc: Doc, hints: Hints) -> list[Row]:
    """Return the rows with their mentions as Spans, under the key "spans"."""
    naming = grammar_of(doc).naming
    rows, owners = _chain_rows(doc)
    rows += _loose_rows(doc, owners)
    rows.sort(key=lambda row: min(span.start for span in row["spans"]))
    definitions = list(_definitions(doc, owners))
    for row, other_name, _ in definitions:
        row["aliases"].append(other_name)
        if naming.read(row["name"]).is_acronym and not naming.read(other_name).is_acronym:
            row["name"] = other_name

    cards = {id(row): card_of(row, [span.text for span in row["spans"]], naming) for row in rows}
    for card in cards.values():
        card.is_place &= any(naming.is_place(span[0]) for span in card.row["spans"])
    apply_hints(list(cards.values()), hints)
    for row, _, other in definitions:
        if other and cards[id(other)].fits(cards[id(row)]):
            cards[id(other)].join(cards[id(row)])
    merge_within(list(cards.values()))
    entities = defaultdict(list)
    for card in cards.values():
        entities[card.lead].append(card)
    return list(map(_merged, entities.values()))


def _merged(cards: list[Card]) -> Row:
    """Return one row for the cards of an entity, named by the fullest name."""
    cards = sorted(cards, key=lambda card: min(span.start for span in card.row["spans"]))
    main = max(cards, key=lambda c: (not c.name.is_role, len(c.name.words), len(c.row["spans"])))
    aliases: dict[object, str] = {}
    for alias in (alias for card in cards for alias in card.row["aliases"]):
        aliases.setdefault(main.naming.spelling.key(alias), alias)
    if (key := main.naming.spelling.key(main.row["name"])) in aliases:
        aliases[key] = main.row["name"]
    spans = {(span.start, span.end): span for card in cards for span in card.row["spans"]}
    label = next(filter(None, (card.row["label"] for card in [main, *cards])), "")
    if len(cards) > 1:
        # A chain knows more than a name by itself, so the longest that has a label decides.
        labelled = (card.row for card in cards if card.row["label"] and card.row["is_chain"])
        label = max(labelled, key=lambda row: len(row["spans"]), default={"label": label})["label"]
        texts = [span.text for span in spans.values()]
        label = label and main.naming.entity_type(label, main.row["name"], texts, [])
    known, vocab = set(aliases.values()), main.row["spans"][0].vocab
    names = [
        a for a in aliases.values() if a == main.row["name"] or not _is_adorned(a, known, vocab)
    ]
    row = {"name": main.row["name"], "label": label or None, "aliases": names}
    return row | {"spans": list(spans.values())}


def _is_adorned(alias: str, aliases: Set[str], vocab: Vocab) -> bool:
    """Say whether an alias is another with words before it, as "her poor Edward" is."""
    words = alias.split()
    opening = len(list(takewhile(str.islower, words)))
    return opening > 0 and " ".join(words[opening:]) in aliases and vocab[words[0]].is_stop


def _row(name: str, label: str | None, aliases: list[str], spans: list[Span], chain: bool) -> Row:
    return {"name": name, "label": label, "aliases": aliases, "spans": spans, "is_chain": chain}


def _chain_rows(doc: Doc) -> tuple[list[Row], dict[int, Row]]:
    """Return the rows of the chains, and the row of each token that heads a mention."""
    grammar = grammar_of(doc)
    rows, owners = [], {}
    for entry in index_of(doc).entries:
        chain, main = Chain(doc, entry), entry.main(doc)[1]
        name = chain.speaker if main.kind < Kind.NAME and chain.speaker else chain.name
        row = _row(name, chain.label, chain.aliases, list(chain), chain=True)
        if main.kind == Kind.PRONOUN and not chain.speaker:
            continue
        rows.append(row)
        if len(main.parts) == 1:
            owners[main.parts[0].head] = row
        for span in row["spans"]:
            if len(span) == 1:
                owners[span.start] = row
            elif len(parts := grammar.phrase_of(span, entry.pronouns(doc).keys()).parts) == 1:
                owners[parts[0].head] = owners[grammar.head_of(span).i] = row
    return rows, owners


def _loose_rows(doc: Doc, owners: dict[int, Row]) -> list[Row]:
    """Return a row for each name that no chain holds, and enter it in `owners`."""
    grammar = grammar_of(doc)
    rows: dict[tuple[str, str], Row] = {}
    for span, is_inverted in _whole_names(doc):
        holders = [owners[token.i] for token in span if token.i in owners]
        name = " ".join(span.text.split())
        for row in holders if is_inverted else ():
            row["aliases"] = [name, *(alias for alias in row["aliases"] if alias not in name)]
            row["spans"] = [span if s[0] in span and s[-1] in span else s for s in row["spans"]]
            if len(grammar.naming.read(row["name"]).words) < 2:
                row["name"], row["label"] = name, span.label_
        if holders or any(token.like_email or "://" in token.text for token in span):
            continue
        if not (is_inverted or span[-1].like_num or span[0].pos_ == "ADJ"):
            name = grammar.phrase_of(span, frozenset()).text
        label = span.label_ and grammar.naming.entity_type(span.label_, name, [], [])
        row = rows.setdefault((name, label), _row(name, label or None, [name], [], chain=False))
        row["spans"].append(span)
        owners.update((token.i, row) for token in span)
    return list(rows.values())


def _whole_names(doc: Doc) -> Iterator[tuple[Span, bool]]:
    """Yield the names, and say which are like "SMITH, JOHN", which recognizers take for two."""
    naming, end = grammar_of(doc).naming, 0
    for span in _names(doc):
        if span.start < end:
            continue
        for start in (span.start, span.start - 2):
            if start >= end and _is_inverted(doc, start):
                span = Span(doc, start, max(start + 3, span.end), "PERSON")
                break
        end = span.end
        is_inverted = _is_inverted(doc, span.start)
        if not all(naming.is_honour(token) or token.is_punct for token in span):
            span = span if is_inverted else _with_tail(_with_opening(span))
            end = span.end
            yield span, is_inverted


def _is_inverted(doc: Doc, start: int) -> bool:
    words = [token.text for token in doc[max(start, 0) : start + 5]]
    if len(words) < 3 or words[1] != "," or not words[0][0].isupper() or not words[2][0].isupper():
        return False
    is_one = doc[start + 2].ent_iob_ == "I" and doc[start + 2].ent_type_ in PERSONS
    is_one &= doc[start].ent_iob_ == "B"
    opens_entry = start == 0 or doc[start - 1].text == ":" or doc[start - 1].is_space
    if not is_one and not (words[0].isupper() and (words[2].isupper() or opens_entry)):
        return False
    # Two names in a row may be a list, or a town and its country.
    before = doc[start - 1].text if start else ""
    is_listed = before == "," or (before.isupper() and before.isalpha())
    is_listed |= len(words) == 5 and words[3] == "," and words[4].isupper()
    read = grammar_of(doc).naming.read
    is_person = read(words[2]).usual_gender or doc[start + 2].ent_type_ in PERSONS
    is_place = doc[start].ent_type_ in PLACES and doc[start + 2].ent_type_ in PLACES
    return bool(is_person) and not is_listed and not is_place


def _with_opening(span: Span) -> Span:
    """Add a title or first name that was cut off, or the "Nordic" of "Nordic Timber Board"."""
    doc, read = span.doc, grammar_of(span.doc).naming.read
    if span.start == 0 or not (word := doc[span.start - 1]).is_title:
        return span
    longer = Span(doc, word.i, span.end, span.label)
    name = read(longer.text)
    is_title = name.gender or (name.is_titled and len(span) == 1)
    is_adjective = word.pos_ == "ADJ" and word.head in span and not word.is_sent_start
    is_first_name = name.usual_gender and span.label_ in PERSONS and not word.ent_type
    if is_first_name and word.pos_ == "PROPN" and word.head in span:
        return longer
    return longer if is_title or (is_adjective and read(span.text).label) else span


def _with_tail(span: Span) -> Span:
    """Add what recognizers cut off: the "Award" after a person, or the "9" of "Falcon 9"."""
    doc, end = span.doc, span.end
    naming = grammar_of(doc).naming
    for token in doc[end : end + 4]:
        is_noun = token.is_title and token.pos_ in {"PROPN", "NOUN"} and not token.ent_type
        if is_noun and span.root.head.i >= token.i:
            if naming.read(doc[span.start : token.i + 1].text).label:
                end = token.i + 1
            continue
        # The number in "gave Ada 9 pens" or "beat Leeds 3-1" is not part of a name.
        counts = token.head.i > token.i and token.head.pos_ in {"NOUN", "NUM", "SYM", "ADJ", "ADV"}
        is_score = doc[token.i : token.i + 2].text.endswith(("-", "–", ":", "%"))
        is_version = token.i == end and _VERSION.fullmatch(token.text) and not (counts or is_score)
        is_attached = token.head in span or span.root.dep_ != "pobj"
        is_attached &= token.head.i >= span.start
        if is_version and is_attached and token.ent_type_ in {"", "CARDINAL"}:
            end += 1
        break
    return Span(doc, span.start, end, span.label)


def _definitions(doc: Doc, owners: dict[int, Row]) -> Iterator[tuple[Row, str, Row | None]]:
    """Yield the row before each bracket that gives its acronym or spells it out.

    With it come the name in the bracket, and that name's row if it has one.
    """
    read = grammar_of(doc).naming.read
    for opener in (token.i for token in doc[1:] if token.text == "("):
        inside = doc[opener : opener + 2 * _LONGEST_NAME]
        before = (owners[i] for i in range(opener - 1, opener - _LONGEST_NAME, -1) if i in owners)
        if not (match := _BRACKET.match(inside.text)) or doc[opener - 1].is_punct:
            continue
        own = [t.i for t in inside if t.idx < inside.start_char + match.end()]
        other = next((owners[i] for i in reversed(own) if i in owners), None)
        last = doc[opener - 1].lower_
        for row in before:
            names = (name for name in row["aliases"] if name.lower().endswith(last))
            if any(abbreviates(match[1], n) or abbreviates(n, match[1]) for n in names):
                known = [read(alias).words for alias in other["aliases"]] if other else []
                yield row, match[1], other if read(match[1]).words in known else None
                break


def _names(doc: Doc) -> list[Span]:
    """Return the named entities, and the runs of proper nouns that no recognizer has marked."""
    runs = groupby(doc, lambda token: token.pos_ == "PROPN")
    tokens = (list(run) for is_name, run in runs if is_name)
    nouns = [doc[run[0].i : run[-1].i + 1] for run in tokens if not any(t.ent_type for t in run)]
    if not doc.has_annotation("ENT_IOB"):
        return nouns
    # Taggers take the words of headings and menus for proper nouns, but those have no verb.
    missed = [s for s in nouns if s.root.head.pos_ in {"VERB", "AUX"} and s[0].is_title]
    marked = [ent for ent in doc.ents if ent.label_ not in AMOUNTS and ent.text.strip()]
    names = [span for span in marked if not _is_adjective(span)] + missed
    return sorted(names, key=lambda span: span.start)


def _is_adjective(span: Span) -> bool:
    """Say whether the entity is like "Russian". A rare name may be tagged as an adjective too."""
    root = span.root
    if span.label_ in {"NORP", "MISC"}:
        is_modifier = span.label_ == "NORP" and root.dep_ in {"amod", "compound", "acomp"}
        return root.pos_ == "ADJ" or is_modifier
    return root.pos_ == "ADJ" and root.dep_ in {"amod", "acomp"} and len(span) == 1
