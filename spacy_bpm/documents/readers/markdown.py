"""Read Markdown: CommonMark, and what the dialects of site generators and notebooks add to it.

The parser gives the lines of each block, but no places within them. So one layer holds the
blocks' contents, and a second follows the parser's tokens through each content.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from ...errors import BpmError
from ..prose import Prose, Reading, TextLine, lines_of
from .web_page import CODE, NO_PROSE, add_html, is_footnote_mark

MAX_DEPTH = 50
# The plugin for front matter knows only YAML's.
FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?:[\w\"#\[]|\s*[\w-]+ ?[:=]).*?\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)",
    re.DOTALL,
)
# A task's box, or the kind of an alert.
BLOCK_LABEL = re.compile(r"\[[ xX]\]\s|\[![A-Za-z]+\][+-]?")
# A wiki's link, as in "[[page]]" and "[[page|words]]".
WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
TAG = re.compile(r"<(/?)([\w:-]*)")
# Elements that hold no prose, and that a blank line does not end.
RAW_EDGE = re.compile(
    r"(?<!`)<(/?)(pre|code|script|style|textarea|svg|math)(?=[\s>])|<!--|(-->)", re.IGNORECASE
)
LINK_TARGET = re.compile(
    r"(?<=[^\s#])#([^\s#()<>\[\]\"']+)|: #(\S+)|\[(?:[^\[\]#]*#)?([^\[\]|]+)[\]|]"
)
NOT_IN_ANCHOR = re.compile(r"\]\([^()]*\)|<[^<>]*>|&#?\w+;|\{[^{}]*\}")

# No plugin reads Liquid, Jinja, Hugo or MDX, whose code is in braces or in a component's tag.
BRACES = r"\{(?:[^{}]|" * 4 + r"\{[^{}]*\}" + r")*\}" * 4
TEMPLATE = re.compile(
    rf"{BRACES}|</?>|</?(?:[A-Z][\w.]*[a-z]\w*(?![\w:.@])|[a-z]\w*(?=\s[^<>{{}}]*=\{{))"
    rf"""(?:"[^"]*"|'[^']*'|{BRACES}|[^<>"'{{}}])*>"""
)
TEMPLATE_OPENING = re.compile(r"(\{%-?|\{\{[<%]|<)\s*([\w.-]+)")
TEMPLATE_CLOSING = re.compile(
    r"(?:\{%-?\s*(?:end|/)|\{\{[<%]\s*/\s*|</(?=[A-Z]))([\w.-]+)[^<>{}]*[>}]+"
)
CODE_COMPONENT = re.compile(r"Code|Pre\b|Math|Te[xX]\b|Mermaid|Terminal|Script|Snippet|Highlight")
# The tags of templates that are known to hold prose, and those known to hold none.
PROSE_TAG = re.compile(
    "if|unless|case|for|block|(?:block|pull)?quote|hint|note|notice|tip|info|warning|alert"
    "|callout|admonition|aside|details|tabs?|steps?|stepper|columns?"
)
CODE_TAG = re.compile("highlight|code|codeblock|raw|comment|capture|katex|math|mermaid")
# Attributes, a comment, a role or a tag: none of these stands for a word.
WORDLESS = re.compile(r"<|\{(?:[#.:]|/\*)")
TEMPLATE_IN_LINK = re.compile(r"(?<=\]\()[^()\n{]*\{[^()\n]*")
OTHER_MARKUP = re.compile(
    # MDX's imports and exports, which a blank line ends
    r"(?:import\s+(?:[\w\s{},*$]{1,500}?\sfrom\s*)?[\"']"
    r"|export\s+(?:const|let|var|function|default|async|class|[{*]))"
    rf"(?:{BRACES}|`[^`]*`|[^\n]|\n(?![ \t]*\n))*"
    # Formulas that the plugin misses: within a paragraph, with blank lines, or in LaTeX's brackets
    r"|(?:\$\$(?:[ \t]*\n(?!\s*\n)(?:[^$]|\$(?!\$))*|(?:[^$\n]|\n(?![ \t]*\n))*)\$\$"
    r"|\\\[(?:[^\\]|\\[^\[\]])*\\\])(?=[ \t]*(?:[({][^\n]{0,60})?(?:\n|\Z))"
    # The edge of a container that holds no code
    r"|:::+(?!:|\s*\{?(?:code|math|mermaid|raw|eval|literal|sourcecode))[^\n]*"
)
CODE_IN_HTML = re.compile(r"`[^`]+`|\{")
COMPONENT_END = re.compile(r"^[ \t]*</[A-Z][a-z]", re.MULTILINE)
LINE_REST = re.compile(r"[ \t]*(?=\n|\Z)")


def read_markdown(text: str) -> Reading:
    lines = list(lines_of(text))
    source = "\n".join(line.text for line in lines).replace("\0", "\ufffd")
    if front_matter := FRONT_MATTER.match(source):
        source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
    blocks = Prose(text)
    env: dict[str, Any] = {"doubts": blocks.doubts, "closings": {}}
    tokens: list[Token] = []
    parser().block.parse(source, parser(), env, tokens)
    if any(token.level > MAX_DEPTH for token in tokens):
        raise BpmError(f"Quotations and lists are nested more than {MAX_DEPTH} deep. Flatten them.")
    if COMPONENT_END.search(source) and any(token.type == "code_block" for token in tokens):
        blocks.doubts.append("Indented lines may be prose or code here, and are left as they are.")
    targets = {anchor("".join(groups)) for groups in LINK_TARGET.findall(unquote(source))}

    bounds = []
    in_html = []
    position = 0
    for previous, token, own in prose_blocks(tokens, source):
        start, is_cell = blocks.length, previous.type in ("td_open", "th_open")
        position = add_content(blocks, token, lines[own], position, is_cell)
        bounds.append((token.type, start, blocks.length))
        blocks.end_block()
        if token.type == "html_block":
            in_html.append((lines[own.start].start, position, ("ascii-html",)))
        elif previous.type == "heading_open" and anchor(token.content) in targets:
            blocks.locked.append((lines[own.start].start, position))

    prose = Prose(blocks.text)
    for kind, start, end in bounds:
        if kind == "inline":
            add_inline(prose, start, end, env)
        else:
            add_html(prose, start, end)
            lock_code(prose, start, end, env)
        prose.end_block()
    return Reading([blocks, prose], ("markdown",), in_html)


def anchor(heading: str) -> str:
    """Return the letters of a heading or a link's target, on which all site generators agree."""
    words = unicodedata.normalize("NFKD", NOT_IN_ANCHOR.sub("", heading).casefold())
    return "".join(filter(str.isalpha, words))


def prose_blocks(tokens: list[Token], source: str) -> Iterator[tuple[Token, Token, slice]]:
    """Yield each block that may hold prose, after the token before it and with its lines."""
    line_ends = list(accumulate(len(line) + 1 for line in source.split("\n")))
    # For each line on which a raw element opens, that on which it closes.
    last_lines: dict[int, int] = {}
    opened: dict[str, int] = {}
    for edge in RAW_EDGE.finditer(source):
        name, line = (edge[2] or "").lower(), bisect_right(line_ends, edge.start())
        if not (edge[1] or edge[3]):
            opened[name] = line
        elif name in opened:
            first = opened.pop(name)
            last_lines[first] = max(line, last_lines.get(first, 0))
    raw_end = -1
    for previous, token in pairwise([Token("", "", 0), *tokens]):
        if token.type in ("inline", "html_block") and token.map and token.map[0] > raw_end:
            first, stop = token.map[0], max(token.map[1], token.map[0] + 1)  # A term has no end.
            last = max(last_lines.get(line, -1) for line in range(first, stop))
            if last >= stop:
                raw_end = last
            if last < stop or token.type == "html_block":
                yield previous, token, slice(first, stop)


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


def add_inline(prose: Prose, start: int, end: int, env: dict[str, Any]) -> None:
    """Add the prose of one paragraph, heading or cell."""
    if label := BLOCK_LABEL.match(prose.source, start, end):
        start = label.end()
    # A template is filled in before the Markdown is read, so its spaces break no link.
    content = TEMPLATE_IN_LINK.sub(lambda target: "_" * len(target[0]), prose.source[start:end])
    tokens: list[Token] = []
    parser().inline.parse(content, parser(), env, tokens)
    names = list(map(name_of, tokens))
    last_places = {name: i for i, name in enumerate(names)}
    at = link_start = 0
    closing = ""  # The name of the token that ends the code or the hidden text that we are in.
    code: tuple[int, int] | None = None  # Where that code starts, with and without its markup.
    is_superscript = False
    for i, (token, name) in enumerate(zip(tokens, names, strict=True)):
        written = token.content if token.type in ("text", "html_inline") else token.markup
        if name in ("link_open", "link_close") and written == "autolink":
            written = "<" if name == "link_open" else ">"
        first = token.meta.get("start", max(content.find(written, at), at))
        at = token.meta.get("end", first + len(written))
        if name == "code_inline":
            ticks = re.compile(f"(?<!`){written}(?!`)").search(content, at)
            at = ticks.end() if ticks else at
        if closing:
            if closing == name and code:
                prose.add_code(start + code[0], start + at, content[code[1] : first])
            closing = "" if closing == name else closing
        elif name == "text":
            if not (is_superscript and is_footnote_mark(written)):
                add_text(prose, start + first, start + at)
        elif name in ("<sup", "</sup"):
            is_superscript = name == "<sup"
        elif name == "text_special":
            prose.add(start + first, start + at, token.content)
        elif name in ("code_inline", "math_inline", "math_inline_double", "template"):
            prose.add_code(start + first, start + at, token.content)
        elif name == "link_open" and written:
            closing, code = "link_close", (first, at)
        elif name == "link_open":
            at = content.find("[", at) + 1
            link_start = at
        elif name == "link_close" and content[first:at] in ("]", "][]"):
            prose.locked.append((start + link_start, start + at))  # Its words are its label.
        elif name == "s_open":
            closing, code = "s_close", None
        elif name in ("softbreak", "hardbreak", "<br"):
            prose.separate()
        elif name[0] == "<" and name[1:] in CODE | NO_PROSE:
            # Without an end tag, the text only speaks of the tag.
            closing = f"</{name[1:]}" if last_places.get(f"</{name[1:]}", 0) > i else ""
            code = (first, at) if name[1:] in CODE else None
            if not closing:
                prose.add_code(start + first, start + at, written)


def lock_code(prose: Prose, start: int, end: int, env: dict[str, Any]) -> None:
    """Keep what other dialects take for code in a block of HTML from being rewritten."""
    while found := CODE_IN_HTML.search(prose.source, start, end):
        start = template_end(prose.source, found.start(), end, env) or found.end()
        prose.code.append((found.start(), start))
        prose.locked.append((found.start(), start))


def name_of(token: Token) -> str:
    """Return a token's type, or for a tag its beginning, such as "</code"."""
    tag = TAG.match(token.content) if token.type == "html_inline" else None
    return tag[0].lower() if tag else token.type


def add_text(prose: Prose, start: int, end: int) -> None:
    for link in WIKI_LINK.finditer(prose.source, start, end):
        prose.add_words(start, link.start())
        prose.add_words(*link.span(1))
        prose.locked.append(link.span())
        start = link.end()
    prose.add_words(start, end)


def template_end(source: str, start: int, stop: int, env: Any) -> int | None:
    """Return where a template's tag ends, or else its closing tag if no prose lies between."""
    tag = TEMPLATE.match(source, start, stop)
    if tag is None:
        return None
    opening = TEMPLATE_OPENING.match(tag[0])
    if opening is None or tag[0].endswith("/>"):
        return tag.end()
    mark, name = opening.groups()
    if not CODE_COMPONENT.search(name) if mark == "<" else PROSE_TAG.fullmatch(name):
        return tag.end()
    if source not in env["closings"]:
        closings = env["closings"].setdefault(source, {})
        for closing in TEMPLATE_CLOSING.finditer(source):
            closings.setdefault(closing[1], []).append(closing.end())
    ends = env["closings"][source].get(name, [])
    i = bisect_right(ends, tag.end())
    if i == len(ends) or ends[i] > stop:
        return tag.end()
    if mark != "<" and not CODE_TAG.fullmatch(name):
        env["doubts"].append(f'The tag "{name}" may hold code, so its content is left as it is.')
    return ends[i]


def template_block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A rule of the parser, for lines that hold only a dialect's markup."""
    start, stop = state.bMarks[line] + state.tShift[line], state.eMarks[end_line - 1]
    if other := OTHER_MARKUP.match(state.src, start, stop):
        end = other.end()
    else:
        end = start
        while after := template_end(state.src, end, stop, state.env):
            end = after
        # Words may follow on the same line, and are then a paragraph's.
        is_cut = "\n" in state.src[start:end]
        if end == start or not (is_cut or LINE_REST.match(state.src, end)):
            return False
    if not silent:
        state.line = bisect_left(state.eMarks, end, line, end_line - 1) + 1
    return True


def template_inline(state: StateInline, silent: bool) -> bool:
    """A rule of the parser, for a template's tag or expression within a paragraph."""
    end = template_end(state.src, state.pos, state.posMax, state.env)
    if end is None:
        return False
    if not silent:
        written = state.src[state.pos : end]
        is_tag = WORDLESS.match(written) and TEMPLATE.fullmatch(written)
        is_role = state.src.startswith("`", end)
        state.push("markup" if is_tag or is_role else "template", "", 0).content = written
    state.pos = end
    return True


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 2})
    markdown.enable(["table", "strikethrough"])
    for plugin in (admon_plugin, amsmath_plugin, colon_fence_plugin, deflist_plugin):
        markdown.use(plugin)
    markdown.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    markdown.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
    interrupts: Any = {"alt": ["paragraph", "reference", "blockquote", "list"]}
    markdown.block.ruler.before("table", "template", template_block, interrupts)
    markdown.inline.ruler.before("html_inline", "template", template_inline)
    inline = markdown.inline.ruler
    rules = dict(zip(inline.get_active_rules(), inline.getRules(""), strict=True))
    for name in ("link", "image", "footnote_ref", "math_inline", "template"):
        inline.at(name, noting_bounds(rules[name]))
    # Nothing is rendered, so every address is markup as it stands.
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.normalizeLink = markdown.normalizeLinkText = lambda url: url  # type: ignore[method-assign, assignment]
    return markdown


def noting_bounds(rule: Callable[[Any, bool], bool]) -> Callable[[Any, bool], bool]:
    """Wrap a rule of the parser so that its last token says where it lies."""

    def run(state: Any, silent: bool) -> bool:
        start = state.pos
        found = rule(state, silent)
        if found and not silent:
            token = state.tokens[-1]
            token.meta |= (
                {"end": state.pos} if token.nesting else {"start": start, "end": state.pos}
            )
        return found

    return run
