"""Read Markdown: CommonMark with tables, strikethrough, task lists, footnotes and front matter.

The parser gives the lines of each block, but no places within them. So one layer holds the
blocks' contents, and a second follows the parser's tokens through each content.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.token import Token

from ...errors import BpmError
from ..prose import Prose, Reading, TextLine, lines_of
from .web_page import CODE, FOOTNOTE_MARK, add_html

MAX_DEPTH = 50
FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*\n[\w\"#].*?\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
# A task's box, a footnote's label, or the kind of an alert.
BLOCK_LABEL = re.compile(r"\[[ xX]\]\s|\[\^[^\]\s]+\]:|\[![A-Za-z]+\]")
# A footnote's mark or a heading's id, which are left out; a formula or a template's tag; or a
# wiki's link, as in "[[page]]" and "[[page|words]]".
EXTENSION = re.compile(
    r"(\[\^[^\]\[\s]+\]|\{#[\w-]+\})|\$(?=[^\s\d$])[^$]*(?<=\S)\$(?!\d)|\{[{%][^{}]*[%}]\}"
    r"|\[\[(?:[^\[\]|]*\|)?(?P<words>[^\[\]|]+)\]\]"
)
TAG = re.compile(r"<(/?)(\w*)")


def read_markdown(text: str) -> Reading:
    lines = list(lines_of(text))
    source = "\n".join(line.text for line in lines)
    if front_matter := FRONT_MATTER.match(source):
        source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
    references: dict[str, Any] = {}
    tokens: list[Token] = []
    parser().block.parse(source.replace("\0", "\ufffd"), parser(), references, tokens)
    # The parser takes a footnote that holds one word or address for the target of a link.
    targets = references.get("references", {})
    references["references"] = {key: targets[key] for key in targets if not key.startswith("^")}

    blocks = Prose(text)
    bounds = []
    position = 0
    for previous, token in pairwise([Token("", "", 0), *tokens]):
        if token.level > MAX_DEPTH:
            raise BpmError(
                f"Quotations and lists are nested more than {MAX_DEPTH} deep. Flatten them."
            )
        if token.type in ("inline", "html_block") and token.map and not is_formula(token):
            start, is_cell = blocks.length, previous.type in ("td_open", "th_open")
            position = add_content(blocks, token, lines[slice(*token.map)], position, is_cell)
            bounds.append((token.type, start, blocks.length))
            blocks.end_block()

    prose = Prose(blocks.text)
    for kind, start, end in bounds:
        if kind == "inline":
            add_inline(prose, start, end, references)
        else:
            add_html(prose, start, end)
        prose.end_block()
    return Reading([blocks, prose], ("markdown",))


def is_formula(token: Token) -> bool:
    return token.content.startswith("$$") and token.content.endswith("$$")


def add_content(
    blocks: Prose, token: Token, lines: list[TextLine], position: int, is_cell: bool
) -> int:
    """Add a block's lines without their list and quotation marks, and return where they end."""
    content = token.content.replace("|", r"\|") if is_cell else token.content
    for line, words in zip(lines, map(str.strip, content.split("\n")), strict=False):
        if is_cell:
            start = blocks.source.find(words, max(position, line.start), line.end)
        else:
            start = blocks.source.rfind(words, line.start, line.end)
        if words and start >= position:
            position = start + len(words)
            blocks.add(start, position)
            blocks.separate("\n")
    return position


def add_inline(prose: Prose, start: int, end: int, references: dict[str, Any]) -> None:
    """Add the prose of one paragraph, heading or cell."""
    if label := BLOCK_LABEL.match(prose.source, start, end):
        start = label.end()
    content = prose.source[start:end]
    tokens: list[Token] = []
    parser().inline.parse(content, parser(), references, tokens)
    at = link_start = 0
    code: tuple[str, int, int] | None = None  # The token or tag that ends it, and its starts.
    is_superscript = False
    for token in tokens:
        kind = token.type
        written = token.content if kind in ("text", "html_inline") else token.markup
        if kind in ("link_open", "link_close") and written == "autolink":
            written = "<" if kind == "link_open" else ">"
        first = max(content.find(written, at), at)
        at = token.meta.get("end", first + len(written))
        tag = TAG.match(written) if kind == "html_inline" else None
        if code:
            if code[0] == (tag[0].lower() if tag else kind):
                prose.add_code(start + code[1], start + at, content[code[2] : first])
                code = None
        elif kind == "text":
            if not (is_superscript and FOOTNOTE_MARK.fullmatch(written)):
                add_text(prose, start + first, start + at)
        elif tag and tag[2].lower() == "sup":
            is_superscript = not tag[1]
        elif kind == "text_special":
            prose.add(start + first, start + at, token.content)
        elif kind == "code_inline":
            closing = re.compile(f"(?<!`){written}(?!`)").search(content, at)
            at = closing.end() if closing else at
            prose.add_code(start + first, start + at, token.content)
        elif kind == "link_open" and written:
            code = ("link_close", first, at)
        elif kind == "link_open":
            at = content.find("[", at) + 1
            link_start = at
        elif kind == "link_close" and content[first:at] in ("]", "][]"):
            prose.locked.append((start + link_start, start + at))  # Its words are its label.
        elif tag and not tag[1] and tag[2].lower() in CODE:
            code = (f"</{tag[2].lower()}", first, at)
        elif kind in ("softbreak", "hardbreak") or (tag and tag[2].lower() == "br"):
            prose.separate()


def add_text(prose: Prose, start: int, end: int) -> None:
    for match in EXTENSION.finditer(prose.source, start, end):
        prose.add_words(start, match.start())
        if match["words"]:
            prose.add_words(*match.span("words"))
            prose.locked.append(match.span())
        elif not match[1]:
            prose.add_code(*match.span(), match[0])
        start = match.end()
    prose.add_words(start, end)


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2})
    markdown.enable(["table", "strikethrough"])
    markdown.inline.ruler.at("link", noting_end(rules_inline.link))
    markdown.inline.ruler.at("image", noting_end(rules_inline.image))
    # Nothing is rendered, so every address is markup as it stands.
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.normalizeLink = markdown.normalizeLinkText = lambda url: url  # type: ignore[method-assign, assignment]
    return markdown


def noting_end(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """Wrap a rule of the parser so that its last token says where the markup ends."""

    def run(state: Any, silent: bool) -> bool:
        found = rule(state, silent)
        if found and not silent:
            state.tokens[-1].meta["end"] = state.pos
        return found

    return run
