"""Read CoNLL-U: its rows as a text with trees, and CorefUD's `Entity=` brackets as chains."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from .brackets import Bracket, BracketReader
from .document import (
    Arc,
    Document,
    Mention,
    Offsets,
    Original,
    Plural,
    Spanless,
    Word,
    from_words,
    is_number,
)
from .records import Line, OpenSource, Record, is_begun_comment, naming
from .report import Report, error_at
from .trees import depths

_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
# The id of one piece of a discontinuous mention, such as "e5[1/2]".
_PIECE = re.compile(r"(.*)\[([0-9]+)/[0-9]+\]")
_LABEL_ATTRIBUTE = re.compile(r"(?:^|,)label:([^,]*)")

# A word or an empty node, as `Spanless` gives one.
Node = tuple[int, ...]

COLUMNS = 10
NODE_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
GAP_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
ENTITY_FIELDS = "eid-etype-head-other"
FIELDS_COMMENT = "bpm_fields"
OTHER_NOTES, OTHER_LABELS = "comments and MISC attributes", "bridging and other entity fields"
# The comments and attributes that we read, or write anew.
_OUR_COMMENTS = {"newdoc", "newdoc id", "global.Entity", "sent_id", "text", "speaker", "speaker_id"}
_OUR_COMMENTS |= {"part_of", "part", "conll_title", "partial", FIELDS_COMMENT}
_OUR_ATTRIBUTES = {"_", "Entity", "Split", "SplitAnte", "Bridge", "Speaker"}
_OUR_ATTRIBUTES |= {"SpaceAfter", "SpacesAfter", "SpacesBefore"}
_GAP_ESCAPE = re.compile(r"\\[stnr]|\\u[0-9a-fA-F]{4}")


class Row(NamedTuple):
    """A word, a multi-word token ("3-4") or an empty node ("8.1"), with its line's number."""

    line: int
    columns: list[str]
    speaker: str | None = None

    @property
    def is_word(self) -> bool:
        return self.columns[0].isdecimal()

    @property
    def is_range(self) -> bool:
        return "-" in self.columns[0]

    @property
    def misc(self) -> dict[str, str]:
        return dict(item.partition("=")[::2] for item in self.columns[COLUMNS - 1].split("|"))


@dataclass
class _Block:
    """The lines of one document, and the names of the fields inside its brackets."""

    fields: list[str] = field(default_factory=list)
    id: str | None = None
    lines: list[Line] = field(default_factory=list)
    has_rows: bool = False


@dataclass
class _Found:
    """A mention as the file gives it, with the indices of its nodes."""

    nodes: list[int]
    attributes: dict[str, str]
    has_gap: bool = False


def looks_like_row(text: str) -> bool:
    columns = split_columns(text)
    return len(columns) == COLUMNS and bool(NODE_ID.fullmatch(columns[0]))


def read_corefud(source: OpenSource) -> Iterator[Record]:
    blocks = enumerate(_blocks(source.lines))
    return source.records(
        [partial(_read_document, source, b.id or source.default_id(i), b) for i, b in blocks]
    )


def split_comment(text: str) -> tuple[str | None, str]:
    """Return the key and the value of a comment line. The key is None for any other line."""
    if not text.startswith("#"):
        return None, ""
    key, _, value = text[1:].partition("=")
    return " ".join(key.split()), value.strip()


def split_columns(text: str) -> list[str]:
    columns = text.split("\t")
    return [cell.strip() for cell in columns] if len(columns) == COLUMNS else text.split()


def _blocks(lines: list[Line]) -> Iterator[_Block]:
    block = _Block()
    # Comments belong to the sentence after them, which may turn out to begin a document.
    comments: list[Line] = []
    for line in lines:
        key, value = split_comment(line.text)
        if key in ("newdoc", "newdoc id"):
            if block.id is not None and not block.has_rows:
                block.lines, comments = comments, []
            if block.id is not None or block.has_rows:
                yield block
                block = _Block(block.fields)
            block.id = value
        elif key == "global.Entity":
            block.fields = value.split("-")
        if key is not None:
            comments.append(line)
        elif line.text:
            block.lines += [*comments, line]
            block.has_rows, comments = True, []
    block.lines += comments
    if block.id is not None or block.has_rows:
        yield block


def _read_document(source: OpenSource, id: str, block: _Block, report: Report) -> Document:
    with naming(id):
        rows, comments = _rows(source.name, block.lines)
        _check_ending(source, block.lines, rows)
        document = read_rows(source.name, comments.get("part_of") or id, rows)
        document.part = comments["part"] if is_number(comments.get("part", "")) else None
        if FIELDS_COMMENT in comments:
            document.fields = read_fields(comments[FIELDS_COMMENT], source.name, block.lines[0])
        ids = (
            _add_chains(document, source.name, rows, block.fields, report)
            if source.labelled
            else ()
        )
    if any(word.lemma or word.upos or word.xpos or word.deprel for word in document.syntax):
        document.extras["tags and trees"] = ("conllu",)
    if comments.keys() - _OUR_COMMENTS or any(row.misc.keys() - _OUR_ATTRIBUTES for row in rows):
        document.extras[OTHER_NOTES] = ("conllu",)
    document.partial = comments.get("partial") == "true"
    document.title = comments.get("conll_title")
    places = {line.number: place for place, line in enumerate(block.lines)}
    word_lines = [places[row.line] for row in rows if row.is_word]
    words = [(place, word[:2]) for place, word in zip(word_lines, document.syntax, strict=True)]
    lines = [line.text for line in block.lines]
    document.original = Original("conllu", lines, words, document.outline)
    # Rewriting the attributes gains a file nothing if they are CorefUD's own and name every head.
    is_standard = block.fields == ENTITY_FIELDS.split("-") and document.names_heads
    if is_standard and (document.spanless or OTHER_LABELS in document.extras):
        kept = {"entity_ids": frozenset(ids), "labelling": document.labelling}
        document.original = document.original._replace(**kept)  # type: ignore[arg-type]
    return document


def read_fields(written: str, source: str, line: Line) -> dict[str, Any]:
    """Return the other fields of a JSON record, as a CoNLL file of ours holds them."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(written), dict):
            return fields
    raise error_at(source, line.number, f"the JSON of {FIELDS_COMMENT} is damaged. Delete it.")


def _rows(source: str, lines: list[Line]) -> tuple[list[Row], dict[str, str]]:
    """Return the rows, and the first value of each kind of comment."""
    rows: list[Row] = []
    comments: dict[str, str] = {}
    speaker = next_speaker = None
    for number, text, _ in lines:
        key, value = split_comment(text)
        if key is not None:
            comments.setdefault(key, value)
            next_speaker = value if key in ("speaker", "speaker_id") else next_speaker
            continue
        columns = split_columns(text)
        if len(columns) != COLUMNS or not columns[1] or not NODE_ID.fullmatch(columns[0]):
            raise error_at(
                source,
                number,
                f"{text[:60]!r} is not a CoNLL-U line. Give it ten columns, starting with a "
                "token id and a word, with tabs between them.",
            )
        if columns[0] == "1" or (not rows and columns[0].isdecimal()):
            speaker, next_speaker = next_speaker, None
        row = Row(number, columns, speaker)
        if "Speaker=" in columns[-1]:
            row = row._replace(speaker=unquote(row.misc.get("Speaker", speaker or "")))
        rows.append(row)
    return rows, comments


def _check_ending(source: OpenSource, lines: list[Line], rows: list[Row]) -> None:
    """Refuse a last sentence that has no blank line after it, and lacks words that it names."""
    if not lines or len(source.lines) > lines[-1].number + 1:
        return
    comments = {key: line for line in lines if (key := split_comment(line.text)[0])}
    begins = max(
        (comments[key].number for key in ("sent_id", "text") if key in comments), default=0
    )
    sentence = [row for row in rows if row.line > begins]
    first = max((i for i, row in enumerate(sentence) if row.columns[0] == "1"), default=0)
    words = [row.columns for row in sentence[first:] if row.is_word]
    heads = [int(word[6]) for word in words if is_number(word[6])]
    is_cut = max(heads, default=0) > len(words) or bool(begins and not words)
    is_cut |= is_begun_comment(source, lines[-1], "# newdoc", "# newpar", "# sent_id")
    if words and "text" in comments:
        # A sentence's text ends with its last word, or with the multi-word token that holds it.
        ranges = [row.columns for row in sentence if row.columns[0].endswith(f"-{len(words)}")]
        is_cut |= not comments["text"].text.endswith((ranges or words)[-1][1])
    if is_cut:
        raise error_at(
            source.name,
            lines[-1].number,
            "the last sentence lacks words, so the file seems to be cut off. Copy it again.",
        )


def _add_chains(
    document: Document, source: str, rows: list[Row], fields: list[str], report: Report
) -> list[str]:
    """Give the document its chains and plurals, and return the ids of their entities."""
    nodes = _nodes(document, rows)
    mentions = _mentions(source, rows, fields)
    chains: dict[str, list[Mention]] = {}
    opened_at: dict[tuple[str, int], Mention] = {}
    for id, found in mentions.items():
        chain = chains[id] = []
        spanless = []
        for mention in found:
            own = [nodes[i] for i in mention.nodes]
            words = [node for node in own if len(node) == 2]
            if _has_other_fields(mention.attributes):
                document.extras[OTHER_LABELS] = ("conllu",)
            number = mention.attributes.get("head", "")
            head = (
                own[int(number) - 1] if is_number(number) and 0 < int(number) <= len(own) else None
            )
            if mention.has_gap or not words:
                report.drop(
                    "discontinuous" if mention.has_gap else "zero", document.name, own[0][0]
                )
                spanless.append((frozenset(own), head))
                continue
            chain.append(Mention(words[0][0], words[-1][1], _label(mention.attributes)))
            opened_at[id, mention.nodes[0]] = chain[-1]
            if head:
                document.heads[chain[-1][:2]] = head
        document.spanless += [Spanless(chain[0][:2] if chain else id, *pair) for pair in spanless]
    document.chains = [chain for chain in chains.values() if chain]
    for position, row in enumerate(row for row in rows if not row.is_range):
        for id, member_ids in _split_antecedents(row).items():
            if plural := opened_at.get((id, position)):
                members = [_nearest(chains[m], plural) for m in member_ids if chains.get(m)]
                document.plurals.append(Plural(*plural[:2], [m[:2] for m in members]))
            elif id:
                report.leave("split antecedents", document.name, nodes[position][0])
        if "Bridge=" in row.columns[-1]:
            document.extras[OTHER_LABELS] = ("conllu",)
    return list(mentions)


def _has_other_fields(attributes: dict[str, str]) -> bool:
    values = attributes | {"other": _LABEL_ATTRIBUTE.sub("", attributes.get("other", ""))}
    return any(values[name] for name in values.keys() - {"eid", "GRP", "etype", "entity", "head"})


def _nodes(document: Document, rows: list[Row]) -> list[Node]:
    """Return the words and empty nodes in the order of their rows, and note the latter's arcs."""
    nodes: list[Node] = []
    words = iter(document.syntax)
    end = sentence = 0
    for row in rows:
        if row.is_word:
            nodes.append(next(words)[:2])
            end, sentence = nodes[-1][1], sentence + (row.columns[0] == "1")
        elif not row.is_range:
            after, serial = map(int, row.columns[0].split("."))
            nodes.append((end, end, after, serial))
            own = sentence + (after == 0)  # Such a node stands before its sentence's first word.
            pairs = (arc.partition(":") for arc in row.columns[8].split("|"))
            arcs: list[Arc] = [(own, parent, relation) for parent, _, relation in pairs if relation]
            document.arcs[nodes[-1]] = frozenset(arcs)
    return nodes


def _mentions(source: str, rows: list[Row], fields: list[str]) -> dict[str, list[_Found]]:
    brackets = BracketReader(source)
    for position, row in enumerate(row for row in rows if not row.is_range):
        if "Entity=" in row.columns[-1] and "Entity" in row.misc:
            found = _parse_entity(row.misc["Entity"], fields, source, row.line)
            brackets.add(found, position, position + 1, row.line)
    mentions: dict[str, list[_Found]] = {}
    pieces = []
    for id, chain in brackets.chains().items():
        for start, end, opening in chain:
            mention = _Found(list(range(start, end)), _attributes(opening, fields))
            if piece := _PIECE.fullmatch(id):
                pieces.append((piece[1], piece[2] == "1", mention))
            else:
                mentions.setdefault(id, []).append(mention)
    for id, is_first, mention in sorted(pieces, key=lambda piece: piece[2].nodes[0]):
        chain_so_far = mentions.setdefault(id, [])
        if is_first or not chain_so_far or not chain_so_far[-1].has_gap:
            chain_so_far.append(_Found([], mention.attributes, has_gap=True))
        chain_so_far[-1].nodes += mention.nodes
    return mentions


def _parse_entity(value: str, fields: list[str], source: str, line: int) -> Iterator[Bracket]:
    """Yield the brackets of an `Entity` value. The label of each is all that stands inside it."""
    if _BRACKET.sub("", value):
        raise error_at(
            source,
            line,
            f"unbalanced bracket in 'Entity={value[:60]}'. Write '(e1', 'e1)' or '(e1)'.",
        )
    for opened, also_closed, closed in _BRACKET.findall(value):
        attributes = _attributes(opened or closed, fields)
        chain = attributes.get("eid") or attributes.get("GRP") or (opened or closed).split("-")[0]
        yield Bracket(chain, bool(opened), bool(also_closed or closed), opened)


def _attributes(inside: str, fields: list[str]) -> dict[str, str]:
    values = inside.split("-")
    # Undeclared fields are CorefUD's, except in the older "(person-1)".
    type_first = len(values) > 1 and values[0].isalpha() and values[1].isdecimal()
    declared = fields or (["etype", "GRP"] if type_first else ["eid", "etype", "head", "other"])
    return dict(zip(declared, values, strict=False))


def _label(attributes: dict[str, str]) -> str:
    own = _LABEL_ATTRIBUTE.search(attributes.get("other", ""))
    return unquote(own[1] if own else attributes.get("etype") or attributes.get("entity", ""))


def _split_antecedents(row: Row) -> dict[str, list[str]]:
    """Return the ids of each plural's members, from a value such as "e4<e19,e8<e19"."""
    members: dict[str, list[str]] = {}
    if "Split" in row.columns[-1]:
        for link in row.misc.get("SplitAnte", row.misc.get("Split", "")).split(","):
            member, _, plural = link.partition("<")
            members.setdefault(plural, []).append(member)
    return members


def _nearest(chain: list[Mention], plural: Mention) -> Mention:
    """Return the chain's last mention before the plural, or else its first."""
    return max((m for m in chain if m.end <= plural.start), default=min(chain))


@dataclass
class _Tokens:
    """The tokens as they are written, and for each word the index of its token."""

    forms: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=lambda: [""])
    speakers: list[str | None] = field(default_factory=list)
    of_word: list[int] = field(default_factory=list)

    def add(self, surface: Row, words: list[Row]) -> None:
        misc = surface.misc
        if "SpacesBefore" in misc:
            self.gaps[-1] = unescape_gap(misc["SpacesBefore"])
        pieces = _cut(surface.columns[1], words)
        sharing = len(words) - len(pieces)  # The words that were not cut off share the first piece.
        self.of_word += [len(self.forms) + max(i - sharing, 0) for i in range(len(words))]
        self.forms += pieces
        self.speakers += [words[0].speaker] * len(pieces)
        default = "" if misc.get("SpaceAfter") == "No" else " "
        self.gaps += [""] * (len(pieces) - 1) + [unescape_gap(misc.get("SpacesAfter", default))]


def read_rows(source: str, id: str, rows: list[Row]) -> Document:
    """Return a Document without chains, whose `syntax` has one Word for each word in `rows`."""
    tokens = _Tokens()
    groups = _surface_tokens(source, rows)
    for surface, words in groups:
        tokens.add(surface, words)
    if groups and "SpacesAfter" not in groups[-1][0].misc:
        tokens.gaps[-1] = ""
    words = [row for row in rows if row.is_word]
    firsts = [i for i, word in enumerate(words) if i == 0 or int(word.columns[0]) == 1]
    document = from_words(
        id,
        tokens.forms,
        [],
        gaps=tokens.gaps,
        speakers=tokens.speakers,
        sentence_starts=[tokens.of_word[i] for i in firsts],
    )
    offsets = document.tokens or []
    document.syntax = _syntax(words, [offsets[token] for token in tokens.of_word], firsts)
    return document


def _surface_tokens(source: str, rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Pair each token's row with the rows of its words. Most tokens are their own one word."""
    groups: list[tuple[Row, list[Row]]] = []
    awaited = range(0)
    for row in rows:
        if row.is_range:
            if awaited:
                break
            first, last = map(int, row.columns[0].split("-"))
            awaited = range(first, max(first, last) + 1)
            groups.append((row, []))
        elif row.is_word and awaited:
            if int(row.columns[0]) != awaited[0]:
                break
            groups[-1][1].append(row)
            awaited = awaited[1:]
        elif row.is_word:
            groups.append((row, [row]))
    if awaited:
        row = groups[-1][0]
        raise error_at(
            source,
            row.line,
            f"the token {row.columns[0]} lacks its word {awaited[0]}. Add a line for each word.",
        )
    return groups


def _cut(surface: str, words: list[Row]) -> list[str]:
    """Cut a token into its words if they spell it, as "do" and "n't" do. "del" stays whole.

    A verb may change before its pronouns ("vámonos" is "vamos nos"), which are cut off even so.
    """
    if len(words) == 1:
        return [surface]
    is_verb = words[0].columns[3] in ("VERB", "AUX")
    is_spelled = _spells("".join(word.columns[1] for word in words), surface)
    pieces: list[str] = []
    for word in reversed(words[1:]):
        form = word.columns[1]
        rest, piece = surface[: -len(form)], surface[-len(form) :]
        is_clitic = is_verb and word.columns[3] == "PRON" and _spells(form, piece)
        if not (rest and (is_spelled or is_clitic)):
            break
        surface, pieces = rest, [piece, *pieces]
    return [surface, *pieces]


def _spells(form: str, text: str) -> bool:
    return len(form) == len(text) and _letters(form) == _letters(text)


def _letters(text: str) -> str:
    # Spanish adds an accent to a verb that takes clitics: "quitárselas" is "quitar se las".
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return "".join(c for c in decomposed if not unicodedata.combining(c))


def _syntax(words: list[Row], offsets: list[Offsets], firsts: list[int]) -> list[Word]:
    syntax = []
    for first, stop in zip(firsts, [*firsts[1:], len(words)], strict=False):
        sentence = [word.columns for word in words[first:stop]]
        numbers = [int(row[6]) if is_number(row[6]) else 0 for row in sentence]
        heads = [number - 1 if number else None for number in numbers]
        is_tree = depths(heads) is not None
        for row, bounds, head in zip(sentence, offsets[first:stop], heads, strict=True):
            lemma, upos, xpos, feats, _, deprel = ("" if c == "_" else c for c in row[2:8])
            word = Word(*bounds, row[1], lemma, upos, xpos, feats)
            if is_tree:
                word = word._replace(head=None if head is None else first + head, deprel=deprel)
            syntax.append(word)
    return syntax


def unescape_gap(gap: str) -> str:
    plain = {escape: character for character, escape in GAP_ESCAPES.items()}
    text = _GAP_ESCAPE.sub(lambda match: plain.get(match[0]) or chr(int(match[0][2:], 16)), gap)
    return text if text.isspace() or not text else " "


def spacing(text: str, start: int, end: int, following: int | None, is_first: bool) -> list[str]:
    """Return the attributes that say what whitespace stands around a token."""
    gap, misc = text[end:following], []
    if not gap and following is not None:
        misc.append("SpaceAfter=No")
    elif gap != ("" if following is None else " "):
        misc.append(f"SpacesAfter={_escape(gap)}")
    if is_first and start:
        misc.append(f"SpacesBefore={_escape(text[:start])}")
    return misc


def _escape(gap: str) -> str:
    return "".join(GAP_ESCAPES.get(character, f"\\u{ord(character):04X}") for character in gap)
