"""CoNLL-U with CorefUD's `Entity=` brackets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import quote, unquote

from ..util.extras import import_extra
from .brackets import Bracket, BracketReader, brackets_by_token, token_chains
from .document import Document, TokenIndex, from_words
from .lines import Line, Pending, Source
from .report import Report, error_at

_COLUMNS = 10
_NODE_ID = re.compile(r"[0-9]+(?:[-.][0-9]+)?")
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)")
_PIECE = re.compile(r"\[([0-9]+)/[0-9]+\]$")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_ESCAPE = re.compile(r"\\[stnr]|\\u[0-9a-fA-F]{4}")


@dataclass
class _Block:
    """The lines of one document, and the names of the fields inside its brackets."""

    id: str | None = None
    fields: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    has_rows: bool = False


def _library() -> Any:
    return import_extra("conllu", "CoNLL-U")


def looks_like_row(text: str) -> bool:
    columns = _split_columns(text)
    return len(columns) == _COLUMNS and bool(_NODE_ID.fullmatch(columns[0]))


def read_corefud(source: Source) -> Iterator[Pending]:
    _library()  # A missing package must not pass for a bad document.
    for index, block in enumerate(_blocks(source.lines)):
        yield partial(_read_document, source.name, block.id or source.default_id(index), block)


def _blocks(lines: list[Line]) -> Iterator[_Block]:
    block = _Block()
    for line in lines:
        key, value = _comment(line.text)
        if key in ("newdoc", "newdoc id"):
            if block.id is not None or block.has_rows:
                yield block
                block = _Block(fields=block.fields)
            block.id = value
        elif key == "global.Entity":
            block.fields = value.split("-")
        elif line.text:
            block.lines.append(line)
            block.has_rows |= key is None
    if block.id is not None or block.has_rows:
        yield block


def _comment(text: str) -> tuple[str | None, str]:
    if not text.startswith("#"):
        return None, ""
    key, _, value = text[1:].partition("=")
    return " ".join(key.split()), value.strip()


def _split_columns(text: str) -> list[str]:
    columns = text.split("\t")
    return [cell.strip() for cell in columns] if len(columns) == _COLUMNS else text.split()


class _Words:
    """The words of a document, with their whitespace, speakers and sentences."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.gaps = [""]
        self.speakers: list[str | None] = []
        self.sentence_starts: list[int] = []
        self.last_gap_is_default = False
        # The last word's number, the surface form and the MISC column of a multi-word token.
        self._multiword: tuple[range, str, dict[str, str]] | None = None

    def expect_multiword(self, numbers: range, form: str, misc: dict[str, str]) -> None:
        self._multiword = numbers, form, misc

    def add(self, number: int, form: str, misc: dict[str, str], speaker: str | None) -> None:
        if number == 1 or not self.words:
            self.sentence_starts.append(len(self.words))
        if "SpacesBefore" in misc:
            self.gaps[-1] = _unescape(misc["SpacesBefore"])
        self.words.append(form)
        self.speakers.append(speaker)
        if self._multiword and number == self._multiword[0].stop - 1:
            numbers, surface, misc = self._multiword
            self._multiword = None
            # "do" and "n't" spell "don't" and are joined. "de" and "le" for "du" stay apart.
            if "".join(self.words[-len(numbers) :]) == surface:
                for back in range(1, min(len(numbers), len(self.gaps))):
                    self.gaps[-back] = ""
        self.last_gap_is_default = "SpacesAfter" not in misc
        default = "" if misc.get("SpaceAfter") == "No" else " "
        self.gaps.append(_unescape(misc.get("SpacesAfter", default)))


def _read_document(source: str, id: str, block: _Block, report: Report) -> Document:
    parse_id = _library().parser.parse_id_value
    words, brackets = _Words(), BracketReader(source)
    comments: dict[str, str] = {}
    speaker = next_speaker = None
    for number, text in block.lines:
        key, value = _comment(text)
        if key is not None:
            comments.setdefault(key, value)
            next_speaker = value if key in ("speaker", "speaker_id") else next_speaker
            continue
        columns = _split_columns(text)
        try:
            node = parse_id(columns[0]) if len(columns) == _COLUMNS and columns[1] else None
        except _library().exceptions.ParseException:
            node = None
        if node is None:
            raise error_at(
                source,
                number,
                f"{text[:60]!r} is not a CoNLL-U line. Give it ten columns, starting with a "
                "token id and a word, with tabs between them.",
            )
        misc = dict(item.partition("=")[::2] for item in columns[-1].split("|"))
        start = len(words.words)
        if isinstance(node, int):
            if node == 1 or not words.words:
                speaker, next_speaker = next_speaker, None
            words.add(node, columns[1], misc, speaker)
        elif node[1] == "-":
            words.expect_multiword(range(node[0], node[2] + 1), columns[1], misc)
        if "Entity" in misc:
            found = _parse_entity(misc["Entity"], block.fields, source, number)
            brackets.add(found, start, len(words.words), number)
    if words.last_gap_is_default:
        words.gaps[-1] = ""
    chains = []
    for chain_id, mentions in brackets.chains().items():
        if piece := _PIECE.search(chain_id):
            report.dropped["discontinuous"] += len(mentions) if piece[1] == "1" else 0
        else:
            chains.append([mention for mention in mentions if mention.start < mention.end])
            report.dropped["zero"] += len(mentions) - len(chains[-1])
    document = from_words(
        id,
        words.words,
        chains,
        gaps=words.gaps,
        speakers=words.speakers,
        sentence_starts=words.sentence_starts,
    )
    document.part = comments["part"] if comments.get("part", "").isdecimal() else None
    document.partial = comments.get("partial") == "true"
    return document


def _parse_entity(value: str, names: list[str], source: str, line: int) -> Iterator[Bracket]:
    if _BRACKET.sub("", value):
        raise error_at(
            source,
            line,
            f"unbalanced bracket in 'Entity={value[:60]}'. Write '(e1', 'e1)' or '(e1)'.",
        )
    for opened, also_closed, closed in _BRACKET.findall(value):
        values = (opened or closed).split("-")
        # Undeclared fields are CorefUD's, except in the older "(person-1)".
        type_first = len(values) > 1 and values[0].isalpha() and values[1].isdecimal()
        declared = names or (["etype", "GRP"] if type_first else ["eid", "etype"])
        fields = dict(zip(declared, values, strict=False))
        chain = fields.get("eid") or fields.get("GRP") or values[0]
        label = unquote(fields.get("etype") or fields.get("entity", "")) if opened else ""
        yield Bracket(chain, bool(opened), bool(also_closed or closed), label)


def _unescape(gap: str) -> str:
    plain = {escape: character for character, escape in _ESCAPES.items()}
    text = _ESCAPE.sub(lambda match: plain.get(match[0]) or chr(int(match[0][2:], 16)), gap)
    return text if text.isspace() or not text else " "


def _escape(gap: str) -> str:
    return "".join(_ESCAPES.get(character, f"\\u{ord(character):04X}") for character in gap)


def to_corefud(documents: Iterable[Document], report: Report) -> Iterator[str]:
    """The sentences of tokenized documents, as text."""
    # CorefUD wants entity ids to be unique in the whole file.
    entity_ids = (f"e{number}" for number in count(1))
    for document in documents:
        yield from _write_document(document, entity_ids, report)


def _write_document(document: Document, entity_ids: Iterator[str], report: Report) -> Iterator[str]:
    token_list = _library().TokenList
    index = TokenIndex(document.tokens or ())
    chains = [(next(entity_ids), chain) for chain in token_chains(document, index, report)]
    brackets = brackets_by_token(chains, report)
    text, speakers = document.text, index.speakers(document.turns)
    gaps = [text[a:b] for a, b in zip([0, *index.ends], [*index.starts, len(text)], strict=True)]
    # A speaker belongs to a whole sentence, so a new speaker starts a new one.
    changes = [index.starts[i] for i in range(1, len(speakers)) if speakers[i] != speakers[i - 1]]
    comments = {"newdoc id": _one_line(document.id), "global.Entity": "eid-etype"}
    if document.part is not None:
        comments["part"] = document.part
    if document.partial:
        comments["partial"] = "true"
    sentences = index.sentences([*document.sentence_starts, *changes])
    if not sentences:
        yield token_list([], comments).serialize()
    for number, sentence in enumerate(sentences, 1):
        comments["sent_id"] = "_".join(f"{document.name}-{number}".split())
        if speaker := speakers[sentence[0]]:
            comments["speaker"] = _one_line(speaker)
        comments["text"] = _one_line(text[index.starts[sentence[0]] : index.ends[sentence[-1]]])
        rows = [
            {
                "id": position,
                "form": _one_line(text[index.starts[token] : index.ends[token]]),
                **dict.fromkeys(("lemma", "upos", "xpos", "feats")),
                # CorefUD's scorer needs a tree, so every word hangs from the first.
                "head": 0 if position == 1 else 1,
                "deprel": "root" if position == 1 else "dep",
                "deps": None,
                "misc": _misc(brackets.get(token, []), gaps, token) or None,
            }
            for position, token in enumerate(sentence, 1)
        ]
        yield token_list(rows, comments).serialize()
        comments = {}


def _misc(brackets: list[Bracket], gaps: list[str], token: int) -> dict[str, str]:
    misc = {}
    if brackets:
        misc["Entity"] = "".join(bracket.written(_opening(bracket)) for bracket in brackets)
    gap, is_last = gaps[token + 1], token + 2 == len(gaps)
    if not gap and not is_last:
        misc["SpaceAfter"] = "No"
    elif gap != ("" if is_last else " "):
        misc["SpacesAfter"] = _escape(gap)
    if token == 0 and gaps[0]:
        misc["SpacesBefore"] = _escape(gaps[0])
    return misc


def _opening(bracket: Bracket) -> str:
    label = quote(bracket.label, safe="").replace("-", "%2D")
    return f"{bracket.chain}-{label}" if label else bracket.chain


def _one_line(text: str) -> str:
    return " ".join(text.split())
