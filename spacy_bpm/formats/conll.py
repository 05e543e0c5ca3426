"""Read and write CoNLL-2012 and its kin: a token a line, with brackets in the last column."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..errors import BpmError
from ..util.text import one_line, printable
from .brackets import Bracket, BracketReader, Drop, brackets_by_token, dropping, token_chains
from .corefud import (
    COLUMNS,
    FIELDS_COMMENT,
    NODE_ID,
    Row,
    read_fields,
    read_rows,
    spacing,
    unescape_gap,
)
from .document import (
    HINTS_KEY,
    NO_WORD,
    READING_KEY,
    Document,
    Mention,
    Original,
    TokenIndex,
    TokenMention,
    Word,
    from_words,
    is_number,
)
from .jsonl_records import ID_FIELDS
from .parsing import Writing, with_tokens
from .records import Line, OpenSource, Record, is_begun_comment, naming
from .report import Report, error_at, reporting
from .trees import Tree, syntax_of

BEGIN = re.compile(r"#\s*begin\s+document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_BRACKET = re.compile(r"\(([\w.-]+)(\)?)|([\w.-]+)\)")
_CELL = re.compile(r"[-_*]|(?:(?:\([\w.-]+(?![\w.-])\)?|[\w.-]+\))\|?)+")
_BLANK_CELLS = ("-", "_", "*")
_TAG_COLUMN, _NOTES_COLUMN, _SPEAKER_COLUMN = 4, 6, 9
_ALL_COLUMNS = 12
# Some readers stumble over comments, so what we must note of a raw text goes where the lemma of a
# predicate would, in the style of CoNLL-U's last column.
_OUR_NOTES = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", f"{FIELDS_COMMENT}=")
_OTHER_COLUMNS = "CoNLL's other columns"

# The official scorer takes any line inside a document for a token, so this goes before the title.
PARTIAL_COMMENT = "# partial = true"
_PART = re.compile(r"\s*(?:part\s+([0-9]{1,9}))?", re.IGNORECASE)


@dataclass
class _Block:
    """One document. `lines` has its rows and blank lines, and `whole` its comments too."""

    title: str | None = None
    partial: bool = False
    is_closed: bool = False
    lines: list[Line] = field(default_factory=list)
    whole: list[Line] = field(default_factory=list)

    @property
    def is_begun(self) -> bool:
        return self.title is not None or bool(self.lines)


class _Layout(NamedTuple):
    """Which columns hold the token's number and the word."""

    number: int | None
    word: int | None


def read_conll(source: OpenSource) -> Iterator[Record]:
    blocks = enumerate(_blocks(source.lines))
    return source.records(
        [partial(_read_document, source, source.default_id(i), b) for i, b in blocks]
    )


def looks_like_row(text: str) -> bool:
    columns = text.split()
    return len(columns) > 1 and bool(_CELL.fullmatch(columns[-1]))


def _is_comment(text: str, block: _Block) -> bool:
    """Say whether a line is a comment, and not the row of a word such as "#" or "#chess"."""
    if not text.startswith("#"):
        return False
    if BEGIN.match(text) or _END.match(text) or not looks_like_row(text):
        return True
    before = next((line.text for line in reversed(block.lines) if line.text), "")
    return "\t" not in text and len(text.split()) not in (2, len(before.split()))


def _blocks(lines: list[Line]) -> list[_Block]:
    blocks, next_is_partial, name = [_Block()], False, None
    # Comments and blank lines go with the row or title after them, or else with the last one.
    between: list[Line] = []
    for line in lines:
        text, block = line.text, blocks[-1]
        between.append(line)
        if _is_comment(text, block):
            begin = BEGIN.match(text)
            if begin:
                blocks.append(_Block(begin[1], next_is_partial))
            elif _END.match(text):
                block.is_closed = True
            next_is_partial = text.split() == PARTIAL_COMMENT.split()
            if not begin and not _END.match(text):
                continue
        elif text:
            is_new = block.is_closed
            if (is_new or block.title is None) and _layout_of(row := text.split()).word == 3:
                # Without "#begin document", the first two columns tell documents apart.
                is_new, name = is_new or row[:2] != name, row[:2]
            if is_new and block.is_begun:
                blocks.append(_Block())
            blocks[-1].is_closed = False
            blocks[-1].lines.append(line)
        else:
            if block.lines and not block.is_closed:
                block.lines.append(line)
            continue
        blocks[-1].whole += between
        between = []
    # The file's last line break leaves an empty string after it, which is no line.
    blocks[-1].whole += between[:-1] if between and not between[-1].raw else between
    return [block for block in blocks if block.is_begun]


def _read_document(source: OpenSource, default_id: str, block: _Block, report: Report) -> Document:
    lines = [line for line in block.lines if line.text]
    rows = _split_columns(lines)
    layout = _layout(rows)
    id, part = parse_title(block.title or "")
    if block.title is None and layout.word == 3:
        id, part = next(row for row in rows if _layout_of(row) == layout)[:2]
    id = id or default_id
    with naming(id):
        _check_ending(source, block, rows)
        if layout.word == 1 and _has_ud_columns(rows):
            ud_rows = [Row(line.number, row) for line, row in zip(lines, rows, strict=True)]
            _check_rows(source.name, lines, [_is_ud_row(row) for row in rows])
            document, least = read_rows(source.name, id, ud_rows), COLUMNS
            is_word = [row.is_word for row in ud_rows]
            document.extras["tags and trees"] = ("conll", "conllu")
            others = [row[COLUMNS:-1] for row in rows]
        else:
            # The last column is the chains' unless the word stands there.
            least, number = (layout.word or 0) + 1, layout.number
            fits = [
                len(row) >= least and (number is None or is_number(row[number])) for row in rows
            ]
            _check_rows(source.name, lines, fits)
            notes = [_notes_of(row) for row in rows]
            document = _plain_document(id, block, rows, layout, notes)
            if notes and (written := notes[0].get(FIELDS_COMMENT)):
                document.fields = read_fields(unquote(written), source.name, lines[0])
            is_word = [True] * len(rows)
            speakers = {turn.speaker for turn in document.turns}
            others = [[cell for cell in row[least:-1] if cell not in speakers] for row in rows]
        if any(c not in _BLANK_CELLS and not c.startswith(_OUR_NOTES) for r in others for c in r):
            document.extras[_OTHER_COLUMNS] = ("conll",)
        cells = [row[-1] if len(row) > least else "" for row in rows]
        if source.labelled:
            word_cells = list(compress(zip(lines, cells, strict=True), is_word))
            document.chains = _chains(source.name, word_cells, document.syntax)
    document.part, document.partial = part, block.partial
    if block.title and block.title != usual_title(document):
        document.title = block.title
    document.original = _original(document, block, lines, cells, is_word)
    return document


def _check_ending(source: OpenSource, block: _Block, rows: list[list[str]]) -> None:
    last = block.whole[-1]
    if block.title is not None:
        is_cut = not block.is_closed or is_begun_comment(source, last, "#begin document")
    else:
        # Where every other row has all its columns, a short one with no line break was cut.
        is_last = bool(last.text) and last is source.lines[-1] and not block.is_closed
        is_cut = is_last and len(rows) > 2 and len(rows[-1]) < min(map(len, rows[:-1]))
    if is_cut:
        raise error_at(
            source.name,
            last.number,
            "the document has no end, so the file seems to be cut off. Copy it again, or if it "
            "is whole, add '#end document'.",
        )


def _check_rows(source: str, lines: list[Line], fits: list[bool]) -> None:
    if not all(fits):
        line = lines[fits.index(False)]
        raise error_at(
            source,
            line.number,
            f"{line.text[:60]!r} lacks the columns of the other lines. "
            "Give it a token number and a word.",
        )


def _has_ud_columns(rows: list[list[str]]) -> bool:
    """Say whether the rows begin with CoNLL-U's ten columns, as Democrat's do."""
    has_head = [_is_ud_row(row) and (is_number(row[6]) or row[6] == "_") for row in rows]
    return rows[0][0].partition("-")[0] == "1" and sum(has_head) > len(rows) / 2


def _is_ud_row(row: list[str]) -> bool:
    return len(row) >= COLUMNS and bool(NODE_ID.fullmatch(row[0]))


def _notes_of(row: list[str]) -> dict[str, str]:
    if len(row) != _ALL_COLUMNS or not row[_NOTES_COLUMN].startswith(_OUR_NOTES):
        return {}
    return dict(note.partition("=")[::2] for note in row[_NOTES_COLUMN].split("|"))


def _gaps(notes: list[dict[str, str]]) -> list[str]:
    """Return the whitespace before each word and after the last."""
    after = ["" if "SpaceAfter" in own else own.get("SpacesAfter", " ") for own in notes[:-1]]
    gaps = [notes[0].get("SpacesBefore", ""), *after, notes[-1].get("SpacesAfter", "")]
    return list(map(unescape_gap, gaps))


def _plain_document(
    id: str, block: _Block, rows: list[list[str]], layout: _Layout, notes: list[dict[str, str]]
) -> Document:
    words = [NO_WORD if layout.word is None else row[layout.word] for row in rows]
    speakers = [row[_SPEAKER_COLUMN] if len(row) > _SPEAKER_COLUMN + 1 else "-" for row in rows]
    # GerDraCor has named entities in the speakers' column.
    is_entity = any(speaker.startswith("(") and "*" in speaker for speaker in speakers)
    document = from_words(
        id,
        words,
        [],
        gaps=_gaps(notes) if any(notes) else None,
        speakers=[None if is_entity or name in _BLANK_CELLS else name for name in speakers],
        sentence_starts=_sentence_starts(block, rows, layout),
    )
    for bounds, word, row in zip(document.tokens or (), words, rows, strict=True):
        tag = row[_TAG_COLUMN] if layout.word == 3 and len(row) > _TAG_COLUMN + 1 else "-"
        document.syntax.append(Word(*bounds, word, xpos="" if tag in _BLANK_CELLS else tag))
    return document


def _chains(source: str, cells: list[tuple[Line, str]], words: list[Word]) -> list[list[Mention]]:
    brackets = BracketReader(source)
    for index, (line, cell) in enumerate(cells):
        if cell and cell not in _BLANK_CELLS:
            brackets.add(_parse_cell(cell, source, line.number), index, index + 1, line.number)
    return [
        [Mention(words[start].start, words[end - 1].end) for start, end, _ in chain]
        for chain in brackets.chains().values()
    ]


def _original(
    document: Document, block: _Block, lines: list[Line], cells: list[str], is_word: list[bool]
) -> Original:
    """Keep the document's lines, with the chains' column cut off each word's."""
    has_column = sum(not cell or bool(_CELL.fullmatch(cell)) for cell in cells) > len(cells) / 2
    # LitBank leaves the column empty where there is no mention, so those lines end in a tab.
    tab_is_stray = any(
        line.raw.endswith("\t") and ")" in cell for line, cell in zip(lines, cells, strict=True)
    )
    stems, blanks = {}, Counter[str]()
    for line, cell in compress(zip(lines, cells, strict=True), is_word):
        if line.raw.endswith("\t") and not (cell and tab_is_stray):
            stems[line.number], cell = line.raw, ""
        elif cell and has_column:
            stems[line.number] = line.raw.rstrip().removesuffix(cell)
        else:
            stems[line.number], cell = line.raw.rstrip() + ("\t" if "\t" in line.text else " "), "-"
        blanks[cell] += cell in ("", *_BLANK_CELLS)
    places = [place for place, line in enumerate(block.whole) if line.number in stems]
    return Original(
        "conll",
        [stems.get(line.number, line.raw) for line in block.whole],
        [(place, word[:2]) for place, word in zip(places, document.syntax, strict=True)],
        document.outline,
        blank=max(+blanks, key=blanks.__getitem__, default="-"),
    )


def _split_columns(lines: list[Line]) -> list[list[str]]:
    """Split at any whitespace, unless tabs are the rule and a cell happens to hold a space."""
    by_space = [line.text.split() for line in lines]
    by_tab = [[cell.strip() for cell in line.text.split("\t") if cell.strip()] for line in lines]
    widths = Counter(len(row) for row in by_tab if len(row) > 1)
    if not widths:
        return by_space
    width = widths.most_common(1)[0][0]
    if width == 2 and 2 not in map(len, by_space):
        return by_space
    return [
        tabbed if len(tabbed) >= width else spaced
        for tabbed, spaced in zip(by_tab, by_space, strict=True)
    ]


def _layout_of(row: list[str]) -> _Layout:
    if len(row) >= 4 and is_number(row[1]) and is_number(row[2]):
        return _Layout(number=2, word=3)
    if len(row) >= 4 and is_number(row[1]) and not is_number(row[0]):
        return _Layout(number=1, word=2)
    if len(row) >= 2 and is_number(row[0]):
        return _Layout(number=0, word=1)
    return _Layout(number=None, word=0)


def _layout(rows: list[list[str]]) -> _Layout:
    if len(rows) > 1 and all(len(row) <= 2 and row[0] == rows[0][0] for row in rows):
        return _Layout(number=None, word=None)  # The first column is the document's name.
    if rows and all(
        len(row) == 2 and is_number(row[0]) and _CELL.fullmatch(row[1]) for row in rows
    ):
        return _Layout(number=0, word=None)
    votes = Counter(map(_layout_of, rows))
    return votes.most_common(1)[0][0] if votes else _Layout(None, None)


def _parse_cell(cell: str, source: str, line: int) -> list[Bracket]:
    if not _CELL.fullmatch(cell):
        raise error_at(
            source,
            line,
            f"the last column is {cell[:40]!r}. It must be '-' or brackets such as '(1', '1)' "
            "or '(1)|(2'.",
        )
    return [
        Bracket(opened or closed, bool(opened), bool(also_closed or closed))
        for opened, also_closed, closed in _BRACKET.findall(cell)
    ]


def _sentence_starts(block: _Block, rows: list[list[str]], layout: _Layout) -> list[int]:
    previous = ["", *(line.text for line in block.lines)]
    follows_blank = [
        not before for before, line in zip(previous, block.lines, strict=False) if line.text
    ]
    if layout.number is not None:
        # Numbers that start again are surer than blank lines, which editors add and remove.
        numbers = [int(row[layout.number]) for row in rows]
        restarts = [i for i in range(1, len(rows)) if numbers[i] <= min(numbers[i - 1], 1)]
        if restarts:
            return [0, *restarts]
    if len(rows) > 1 and all(follows_blank):
        return [0]
    return [index for index, starts in enumerate(follows_blank) if starts]


def parse_title(title: str) -> tuple[str, str | None]:
    """Return the id and the part of a title such as "(talk/radio_07); part 000"."""
    id, semicolon, rest = title.rpartition(";")
    match = _PART.fullmatch(rest) if semicolon else None
    id, part = (id.rstrip(), match[1]) if match else (title, None)
    return id[1:-1] if id.startswith("(") and id.endswith(")") else id, part


def usual_title(document: Document) -> str:
    return f"({one_line(document.id)}); part {document.part or '000'}"


def title_of(document: Document) -> str:
    """Return the title that the document was read with, unless its id or part has changed."""
    title = document.title
    if title and parse_title(title) == (document.id, document.part):
        return printable(title)
    return usual_title(document)


def write_conll(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    report = writing.report
    for document in with_tokens(documents, writing.base):
        original = document.original_in("conll")
        if writing.as_read:  # The plurals are only predictions.
            document = replace(document, plurals=[])
        if original and writing.as_read:
            yield into_conll(document, original, report).encode()
        elif original and _is_worth_keeping(original, document):
            _note_unwritten(document, report)
            yield into_conll(document, original._replace(blank="-"), report).encode()
        else:
            yield _new_lines(document, report, has_notes=writing.as_read).encode()


def _is_worth_keeping(original: Original, document: Document) -> bool:
    """Say whether the lines have CoNLL-2012's own layout, with more in it than we would write."""
    rows = [original.lines[place].split() for place, _ in original.words]
    return (
        _OTHER_COLUMNS in document.extras
        and all(len(row) >= _ALL_COLUMNS - 1 and _layout_of(row).word == 3 for row in rows)
        and f"#begin document {title_of(document)}" in original.lines
        and (PARTIAL_COMMENT in original.lines) == document.partial
    )


def to_conll(document: Document, *, report: Report | None = None) -> str:
    """Return one tokenized document as text, in the twelve columns of CoNLL-2012."""
    if document.tokens is None:
        raise BpmError(f"{document.name} has no tokens. Use write_documents, which tokenizes.")
    with reporting(report) as log:
        return _new_lines(document, log, has_notes=False)


def _new_lines(document: Document, report: Report, has_notes: bool) -> str:
    index = TokenIndex(document.tokens or ())
    chains = token_chains(document, index, report)
    brackets = _numbered_brackets(chains, dropping(document, index, report))
    words, speakers = document.words, index.speakers(document.turns)
    tags = {word[:2]: word.xpos for word in reversed(document.syntax)}
    notes = _notes(document) if has_notes or READING_KEY in document.fields else []
    _note_unwritten(document, report, has_hints=bool(notes))
    for what, formats in document.extras.items():
        if "conll" in formats:  # Only in the file's own lines.
            report.leave(what, document.name)
    name, part = _one_cell(document.id.lstrip("#")), int(document.part or 0)
    lines = [PARTIAL_COMMENT] if document.partial else []
    lines.append(f"#begin document {title_of(document)}")
    for sentence in index.sentences(document.sentence_starts):
        for number, token in enumerate(sentence):
            word, speaker = _one_cell(words[token]), _one_cell(speakers[token] or "")
            tag = _one_cell(tags.get((index.starts[token], index.ends[token]), ""))
            note = "|".join(notes[token] if notes else ()) or "-"
            cell = _cell(brackets.get(token, [])) or "-"
            columns = (name, part, number, word, tag, "*", note, "-", "-", speaker, "*", cell)
            lines.append("\t".join(map(str, columns)))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def _notes(document: Document) -> list[list[str]]:
    """Return, for each token, what a pipeline needs to read the document again as it did."""
    tokens = document.tokens or []
    following = [*(start for start, _ in tokens[1:]), None]
    notes = [spacing(document.text, *token, following[i], i == 0) for i, token in enumerate(tokens)]
    fields = {
        key: document.fields[key] for key in (HINTS_KEY, READING_KEY) if key in document.fields
    }
    if notes and fields:
        written = quote(json.dumps(fields, separators=(",", ":")), safe='{}[]:,"')
        notes[0].append(f"{FIELDS_COMMENT}={written}")
    return notes


def _note_unwritten(document: Document, report: Report, has_hints: bool = False) -> None:
    if any(mention.label for chain in document.chains for mention in chain):
        report.leave("entity types", document.name)
    for plural in document.plurals:
        report.leave("split antecedents", document.name, plural.start)
    for key in document.fields:
        is_written = key == READING_KEY or (has_hints and key == HINTS_KEY)
        if not is_written and key.lower() not in (*ID_FIELDS, "part"):
            report.leave(f'the field "{key}"', document.name)


def into_conll(document: Document, original: Original, report: Report) -> str:
    """Return the lines that the document was read from, with its chains in their last column."""
    tree = Tree(syntax_of(document))
    chains = tree.chains(document, report)
    brackets = _numbered_brackets(chains, dropping(document, tree.index, report))
    lines = ["\t".join(map(printable, line.split("\t"))) for line in original.lines]
    for word, (place, _) in enumerate(original.words):
        lines[place] += _cell(brackets.get(word, [])) or original.blank
    return "".join(f"{line}\n" for line in lines)


def _numbered_brackets(chains: list[list[TokenMention]], drop: Drop) -> dict[int, list[Bracket]]:
    return brackets_by_token(((str(n), chain) for n, chain in enumerate(chains, 1)), drop)


def _cell(brackets: list[Bracket]) -> str:
    return "|".join(bracket.written(bracket.chain) for bracket in brackets)


def _one_cell(text: str) -> str:
    return one_line(text, "_") or "-"
