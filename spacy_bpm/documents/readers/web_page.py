"""Read HTML as a browser does.

html5lib builds a browser's tree, but keeps no offsets. So each run of text gets a number before
the page is parsed, and the tree says in which elements that number has landed.
"""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import html5lib

from ...errors import BpmError
from ..prose import Prose, Reading

MAX_DEPTH = 500


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


# What the standard's style sheet sets apart. Every other element is inline, known or not.
BLOCKS = tags(
    "address article aside blockquote body button caption center dd details dialog dir div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li"
    " listing main menu nav ol p plaintext pre search section summary table td th tr ul xmp"
)
BOXES = tags("iframe img input select svg textarea")  # They stand between words.
CODE = tags("code kbd samp tt var math")
NO_PROSE = tags(
    "script style title pre listing plaintext xmp textarea template svg select datalist noscript"
    " noframes noembed iframe audio video canvas del s strike rp rt rtc"
)
UNSEEN_STYLE = re.compile(r"display\s*:\s*none|line-through", re.IGNORECASE)

RUN = re.compile(r"(?:\A|(?<=>))(?:[^<>]+|<(?![A-Za-z/!?]))*>?")
NUMBER = "\ufdd0"  # Unicode keeps this character for a program's inner use.
# XHTML's "<script/>", after which HTML would hide the rest of the page.
SELF_CLOSED = re.compile(rf"<({'|'.join(sorted(CODE | NO_PROSE))})(?:\s[^<>]*)?/>", re.IGNORECASE)
# A browser opens these again in every later block, until their end tag comes.
CARRIED_OVER = re.compile(r"<(/?)(code|tt|s|strike)(?=[\s>])", re.IGNORECASE)
REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")
# A short superscript but for the "st" of "1st" is left out, so "Marsh<sup>1</sup>" stays a name.
FOOTNOTE_MARK = re.compile(r"(?!(?:st|nd|rd|th)\Z).{1,24}")
DECLARATION = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?\s*([\w:.-]+)",
    re.IGNORECASE | re.DOTALL,
)


def read_html(text: str) -> Reading:
    prose = Prose(text)
    add_html(prose, int(text.startswith("\ufeff")), len(text))
    # A page without other characters may declare any encoding.
    return Reading([prose], ("ascii-html" if text.isascii() else "html",))


def declared_charset(page: bytes) -> str | None:
    """Return the charset that a `meta` element or the XML declaration names."""
    return next((found[1].decode() for found in DECLARATION.finditer(page) if found[1]), None)


def add_html(prose: Prose, start: int, end: int, *, as_mail: bool = False) -> None:
    """Add the prose of the HTML in a stretch of the source.

    With `as_mail`, it keeps its lines, and those of a quotation begin with ">".
    """
    bounds: list[tuple[int, int]] = []

    def numbered(run: re.Match[str]) -> str:
        if not run[0].strip():
            return run[0]
        bounds.append((start + run.start(), start + run.end()))
        return f"{NUMBER}{len(bounds) - 1} {run[0]}"

    # Without "&", no reference can pass for a number.
    page = RUN.sub(numbered, prose.source[start:end].replace(NUMBER, "_").replace("&", "_"))
    page = with_local_faults(SELF_CLOSED.sub(r"<\1></\1>", page), prose)
    # The tree has a table's stray text before the table, and the prose must be in order.
    runs = sorted(runs_of(parse(page)))
    last = None
    for _, group in groupby(runs, lambda run: run.within.code or -1 - run.number):
        joined = list(group)
        first = joined[0]
        run_start, run_end = bounds[first.number][0], bounds[joined[-1].number][1]
        breaks = first.breaks if last and first.order == last.order + 1 else 2
        if breaks > 1:
            prose.end_block()
        elif breaks or first.is_spaced:
            prose.separate("\n" if breaks and as_mail else " ")
        elif first.is_styled_apart and last:
            edge = prose.source[bounds[last.number][1] - 1], prose.source[run_start]
            prose.separate(" " if edge[0].islower() and edge[1].isupper() else "")
        if breaks and as_mail:
            prose.separate(">" * first.within.quotations)
        if first.within.code:
            code = "".join(prose.source[slice(*bounds[run.number])] for run in joined)
            prose.add_code(run_start, run_end, html.unescape(code))
        elif not (first.within.is_raised and is_footnote_mark(prose.source[run_start:run_end])):
            add_escaped_words(prose, run_start, run_end)
        last = joined[-1]


def is_footnote_mark(written: str) -> bool:
    return bool(FOOTNOTE_MARK.fullmatch(html.unescape(written)))


def add_escaped_words(prose: Prose, start: int, end: int) -> None:
    """Add running text that may hold character references, such as "&amp;"."""
    for reference in REFERENCE.finditer(prose.source, start, end):
        words = html.unescape(reference[0])
        if len(words) <= 2:  # Otherwise it is no reference, as in "AT&T".
            prose.add_words(start, reference.start())
            prose.add(*reference.span(), " " if words.isspace() else words.replace("\xad", ""))
            start = reference.end()
    prose.add_words(start, end)


def with_local_faults(page: str, prose: Prose) -> str:
    """Return a page in which code or struck text that lacks an end tag ends with its block."""
    edges = CARRIED_OVER.findall(page)
    if 2 * sum(bool(slash) for slash, _ in edges) >= len(edges):
        return page
    prose.doubts.append(
        "Code or struck text lacks its end tag, so the rest of its block is left as it is."
    )
    return CARRIED_OVER.sub(
        lambda tag: f"<{tag[1]}{'kbd' if tag[2].lower() in CODE else 'del'}", page
    )


def parse(page: str) -> Element:
    # Only elements that are opened again and again can outnumber the characters.
    allowance = iter(range(len(page) + MAX_DEPTH))

    class Builder(html5lib.getTreeBuilder("etree")):  # type: ignore[misc]
        def insertElementNormal(self, token: dict[str, Any]) -> Any:
            stack = self.openElements
            if len(stack) > MAX_DEPTH and stack[-1].name not in BLOCKS:
                stack.pop()  # Browsers too make siblings of what is nested deeper.
            if len(stack) > MAX_DEPTH + 1 or next(allowance, None) is None:
                raise BpmError(
                    f"Elements are nested more than {MAX_DEPTH} deep. Check for missing end tags."
                )
            return super().insertElementNormal(token)

    try:
        return html5lib.HTMLParser(Builder, namespaceHTMLElements=False).parse(page)
    except AssertionError:  # The parser fails on a few tangles of tables and SVG.
        raise BpmError("The page's tags are tangled. Save it again from a browser.") from None


class Within(NamedTuple):
    """What the elements around some text make of it."""

    code: int = 0  # Which element of code it is in.
    is_raised: bool = False
    quotations: int = 0


class Run(NamedTuple):
    """Text that a browser shows, and what it shows between that and the text before."""

    number: int
    order: int
    within: Within
    breaks: int  # Two end a block.
    is_spaced: bool
    is_styled_apart: bool  # As style sheets show "<span>By</span><a>Anna</a>".


def runs_of(root: Element) -> Iterator[Run]:
    order = breaks = 0
    is_spaced = has_closed = has_opened = has_style = False
    # Each element is met twice: as it opens, and as it closes.
    pending = [(root, Within(), True)]
    while pending:
        element, within, opens = pending.pop()
        tag = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else "#comment"
        breaks += 2 if tag in BLOCKS else opens and tag == "br"
        is_spaced |= tag in BOXES
        has_opened |= opens and has_closed
        has_closed |= not opens
        has_style |= tag == "a" or "class" in element.attrib
        if opens:
            pending.append((element, within, False))
            if tag in NO_PROSE or tag == "#comment" or (tag not in BLOCKS and is_unseen(element)):
                continue
            within = Within(
                within.code or (id(element) if tag in CODE else 0),
                within.is_raised or tag == "sup",
                within.quotations + (tag == "blockquote"),
            )
            pending += ((child, within, True) for child in reversed(element))
        before, *texts = ((element.text if opens else element.tail) or "").split(NUMBER)
        is_spaced |= before.isspace()
        for text in texts:
            number, _, words = text.partition(" ")
            order += 1
            yield Run(int(number), order, within, breaks, is_spaced, has_opened and has_style)
            breaks, is_spaced = 0, words[-1:].isspace()
            has_closed = has_opened = has_style = False


def is_unseen(element: Element) -> bool:
    return "hidden" in element.attrib or bool(UNSEEN_STYLE.search(element.get("style", "")))
