"""CoNLL-2012 and its shorter layouts: a token a line, with brackets in the last column."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ..errors import BpmError
from .brackets import Bracket, BracketReader, brackets_by_token, token_chains
from .document import NO_WORD, Document, TokenIndex, from_words
from .lines import Line, Pending, Source
from .report import Report, error_at, reporting

BEGIN = re.compile(r"#\s*begin\s+document\b\s*(.*)", re.IGNORECASE)
PARTIAL_COMMENT = "# partial = true"
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_TITLE = re.compile(r"(.*?)\s*(?:;\s*(?:part\s+([0-9]+))?)?", re.IGNORECASE)
_BRACKET = re.compile(r"\(([\w.-]+)(\)?)|([\w.-]+)\)")
_CELL = re.compile(r"[-_*]|(?:(?:\([\w.-]+(?![\w.-])\)?|[\w.-]+\))\|?)+")
_BLANK_CELLS = ("-", "_", "*")
_SPEAKER_COLUMN = 9


@dataclass
class _Block:
    """The lines of one document, blank ones included."""

    title: str | None = None
    partial: bool = False
    lines: list[Line] = field(default_factory=list)


class _Layout(NamedTuple):
    """Which columns hold the token's number and the word."""

    number: int | None
    word: int | None


def read_conll(source: Source) -> Iterator[Pending]:
    for index, block in enumerate(_blocks(source.lines)):
        yield partial(_read_document, source.name, source.default_id(index), block)


def looks_like_row(text: str) -> bool:
    columns = text.split()
    return len(columns) > 1 and bool(_CELL.fullmatch(columns[-1]))


def _blocks(lines: list[Line]) -> Iterator[_Block]:
    block, next_is_partial, name = _Block(), False, None
    for line in lines:
        text = line.text
        if text.startswith("#") and not (len(text.split()) == 2 and looks_like_row(text)):
            begin = BEGIN.match(text)
            if begin or _END.match(text):
                if block.title is not None or block.lines:
                    yield block
                block = _Block(begin[1], next_is_partial) if begin else _Block()
            next_is_partial = text.split() == PARTIAL_COMMENT.split()
        elif text or block.lines:
            if text and block.title is None and _layout_of(row := text.split()).word == 3:
                # Without "#begin document", the first two columns tell documents apart.
                if block.lines and row[:2] != name:
                    yield block
                    block = _Block()
                name = row[:2]
            block.lines.append(line)
    if block.title is not None or block.lines:
        yield block


def _read_document(source: str, default_id: str, block: _Block, report: Report) -> Document:
    lines = [line for line in block.lines if line.text]
    rows = _split_columns(lines)
    layout = _layout(rows)
    brackets = BracketReader(source)
    words, speakers = [], []
    # The last column is the chains' unless the word stands there.
    least = (layout.word or 0) + 1
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) < least or (layout.number is not None and not row[layout.number].isdecimal()):
            raise error_at(
                source,
                line.number,
                f"{line.text[:60]!r} lacks the columns of the other lines. "
                "Give it a token number and a word.",
            )
        words.append(NO_WORD if layout.word is None else row[layout.word])
        speaker = row[_SPEAKER_COLUMN] if len(row) > _SPEAKER_COLUMN + 1 else "-"
        speakers.append(None if speaker in _BLANK_CELLS else speaker)
        if len(row) > least and row[-1] not in _BLANK_CELLS:
            brackets.add(_parse_cell(row[-1], source, line.number), index, index + 1, line.number)
    id, part = _parse_title(block.title or "")
    if block.title is None and layout.word == 3:
        id, part = rows[0][:2]
    document = from_words(
        id or default_id,
        words,
        brackets.chains().values(),
        speakers=speakers,
        sentence_starts=_sentence_starts(block, rows, layout),
    )
    document.part, document.partial = part, block.partial
    return document


def _parse_title(title: str) -> tuple[str, str | None]:
    match = _TITLE.fullmatch(title)
    id, part = match.groups() if match else (title, None)
    return id[1:-1] if id.startswith("(") and id.endswith(")") else id, part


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
    if len(row) >= 4 and row[1].isdecimal() and row[2].isdecimal():
        return _Layout(number=2, word=3)
    if len(row) >= 4 and row[1].isdecimal() and not row[0].isdecimal():
        return _Layout(number=1, word=2)
    if len(row) >= 2 and row[0].isdecimal():
        return _Layout(number=0, word=1)
    return _Layout(number=None, word=0)


def _layout(rows: list[list[str]]) -> _Layout:
    if len(rows) > 1 and all(len(row) <= 2 and row[0] == rows[0][0] for row in rows):
        return _Layout(number=None, word=None)  # The first column is the document's name.
    if rows and all(
        len(row) == 2 and row[0].isdecimal() and _CELL.fullmatch(row[1]) for row in rows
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


def to_conll(document: Document, *, report: Report | None = None) -> str:
    """One tokenized document in the twelve columns of CoNLL-2012."""
    if document.tokens is None:
        raise BpmError(f"{document.name} has no tokens. Use write_documents, which tokenizes.")
    index = TokenIndex(document.tokens)
    with reporting(report) as log:
        chains = token_chains(document, index, log)
        brackets = brackets_by_token(((str(n), chain) for n, chain in enumerate(chains, 1)), log)
    words, speakers = document.words, index.speakers(document.turns)
    part = document.part or "000"
    name = _one_cell(document.id.lstrip("#"))
    # The official scorer takes any line inside a document for a token, so the mark goes before.
    lines = [PARTIAL_COMMENT] if document.partial else []
    lines.append(f"#begin document ({' '.join(document.id.split())}); part {part}")
    for sentence in index.sentences(document.sentence_starts):
        for number, token in enumerate(sentence):
            cell = "|".join(bracket.written(bracket.chain) for bracket in brackets.get(token, ()))
            word, speaker = _one_cell(words[token]), _one_cell(speakers[token] or "")
            columns = (name, int(part), number, word, *"-*---", speaker, "*", cell or "-")
            lines.append("\t".join(map(str, columns)))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def _one_cell(text: str) -> str:
    return "_".join(text.split()) or "-"
