"""Read HTML."""

import html
import re
from collections import Counter
from html.parser import HTMLParser

from ...errors import BpmError
from ..prose import Prose, Reading

MAX_DEPTH = 500


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Elements within a sentence. Every other one is a block.
INLINE = tags(
    "a abbr acronym b bdi bdo big cite data del dfn em font i img ins label mark nobr q rp rt ruby"
    " s small span strike strong sub sup time u wbr"
)
CODE = tags("code kbd samp tt var math")
NO_PROSE = tags("script style title pre textarea template svg select noscript iframe xmp")
# Elements that have no end tag or may omit it, and so do not count as nesting.
UNCLOSED = tags(
    "area base br col embed hr img input link meta param source track wbr body caption colgroup"
    " dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr"
)
REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")
# A short superscript but for the "st" of "1st" is left out, so "Marsh<sup>1</sup>" stays a name.
FOOTNOTE_MARK = re.compile(r"(?!(?:st|nd|rd|th)\Z).{1,24}")


def read_html(text: str) -> Reading:
    prose = Prose(text)
    add_html(prose, int(text.startswith("\ufeff")), len(text))
    # A page without other characters may declare any encoding.
    return Reading([prose], ("ascii-html" if text.isascii() else "html",))


def add_html(prose: Prose, start: int, end: int, *, as_mail: bool = False) -> None:
    """Add the prose of the HTML in a stretch of the source.

    With `as_mail`, it keeps its lines, and those of a quotation begin with ">".
    """
    parser = _Parser(prose, start, end, as_mail)
    # The last tag makes the parser hand over the text before it. Closing the parser would do so
    # too, but takes quadratic time on broken tags in some releases of Python.
    parser.feed(prose.source[start:end] + "<wbr>")


def add_escaped_words(prose: Prose, start: int, end: int) -> None:
    """Add running text that may hold character references, such as "&amp;"."""
    for reference in REFERENCE.finditer(prose.source, start, end):
        words = html.unescape(reference[0])
        if len(words) <= 2:  # Otherwise it is no reference, as in "AT&T".
            prose.add_words(start, reference.start())
            prose.add(*reference.span(), " " if words.isspace() else words.replace("\xad", ""))
            start = reference.end()
    prose.add_words(start, end)


class _Parser(HTMLParser):
    def __init__(self, prose: Prose, start: int, end: int, as_mail: bool) -> None:
        super().__init__()
        self.prose, self.end, self.as_mail = prose, end, as_mail
        breaks = re.compile("\n").finditer(prose.source, start, end)
        self.line_starts = [start, *(line_break.end() for line_break in breaks)]
        self.open: list[str] = []
        self.counts: Counter[str] = Counter()
        self.hiding = 0  # How many of the open elements hold no prose.
        self.code_start: int | None = None
        self.code: list[str] = []
        self.breaks = 0  # The line breaks since the last text; two end a block.
        self.last_character = ""

    @property
    def place(self) -> int:
        line, column = self.getpos()
        return min(self.line_starts[line - 1] + column, self.end)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in CODE and self.code_start is None and not self.hiding:
            self.code_start, self.code = self.place, []
        self.pass_edge(tag)
        if tag not in UNCLOSED:
            self.open.append(tag)
            self.counts[tag] += 1
            self.hiding += tag in NO_PROSE
            if len(self.open) > MAX_DEPTH:
                raise BpmError(
                    f"Elements are nested more than {MAX_DEPTH} deep. Check for missing end tags."
                )

    def handle_endtag(self, tag: str) -> None:
        if tag != "br":
            self.pass_edge(tag)
        closed = None
        while self.counts[tag] and closed != tag:
            closed = self.open.pop()
            self.counts[closed] -= 1
            self.hiding -= closed in NO_PROSE
        if self.code_start is not None and not any(self.counts[name] for name in CODE):
            self.begin_words()
            end = self.prose.source.find(">", self.place, self.end) + 1 or self.end
            self.prose.add_code(self.code_start, end, "".join(self.code))
            self.code_start = None

    def pass_edge(self, tag: str) -> None:
        if self.hiding or self.code_start is not None or tag in INLINE or tag in CODE:
            return
        if tag == "br":
            self.breaks += 1
        else:
            self.breaks = max(self.breaks, 2)

    def handle_data(self, data: str) -> None:
        if self.hiding or (self.breaks and data.isspace()):
            return
        if self.code_start is not None:
            self.code.append(data)
            return
        if self.counts["sup"] and FOOTNOTE_MARK.fullmatch(data):
            return
        start = self.place
        end = self.prose.source.find("<", start + 1, self.end) if data != "<" else start + 1
        # Style sheets set such neighbours apart, as in "<span>By</span><a>Anna</a>".
        if not self.breaks and self.last_character.islower() and data[:1].isupper():
            self.prose.separate()
        self.last_character = data[-1:]
        self.begin_words()
        add_escaped_words(self.prose, start, self.end if end < 0 else end)

    def begin_words(self) -> None:
        if self.breaks > 1:
            self.prose.end_block()
        elif self.breaks:
            self.prose.separate("\n" if self.as_mail else " ")
        if self.breaks and self.as_mail:
            self.prose.separate(">" * self.counts["blockquote"])
        self.breaks = 0

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # Browsers read "<![if mso]>" as a comment. Python's parser fails on words it does not know.
        return self.parse_bogus_comment(i)
