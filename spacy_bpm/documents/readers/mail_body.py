"""Tell the sender's words in a mail from those that it quotes or forwards.

Mail programs introduce a quotation in the user's language, so this goes by the shape of the
introduction: a line with a date that ends in a colon, or a block of headers.
"""

import re
from typing import NamedTuple

from ..prose import Prose
from .line_bounds import TextLine, lines_of
from .speaker_names import personal_name

QUOTE_MARKS = re.compile(r"(?: ?>)*")
RULE = re.compile(r"\s*(?:[-_=*]{3,}\s*|-{2,}[^-]{3,40}-{2,}\s*)$")
HEADER = re.compile(r"\s*\*?([^\W\d_][\w-]{0,20}) ?:\*?\s(.*)")
DATE = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b")
# The name after the date in "On 3 May 2024 at 10:02 AM, Omar Reyes <omar@example.org> wrote:".
AUTHOR = re.compile(
    r"(?:.*\d(?:\s?(?i:[ap]\.?m)\b\.?)?(?: \(?(?:UTC|[A-Z]{1,3}[DSEM]T)\)?)?,?\s|^)"
    r"(?P<name>[^\d<>]*?)\s*(?:<|\swrote\s?:)"
)
# The words below these are not the sender's, but nothing says where they end or whose they are.
BARE_INTRODUCTION = re.compile(
    r"(?:\S+ ){1,3}wrote:|(?:-+ ?|begin )(?:forwarded|original) message(?::| ?-+)", re.IGNORECASE
)
LIST_MARK = re.compile(r"(?:[-*•]|\d\d?[.)])\s")
LONGEST_INTRODUCTION = 250


class Parties(NamedTuple):
    """Who writes, and to whom. An empty name is someone unknown, or several people."""

    sender: str = ""
    recipient: str = ""


class BodyLine(NamedTuple):
    depth: int  # The number of quotation marks before it.
    start: int
    end: int
    text: str


def read_body(text: str, parties: Parties) -> Prose:
    """Return the prose of a mail's body, whose own words are between `parties`."""
    prose = Prose(text)
    lines = list(map(without_marks, lines_of(text)))
    by_depth = {0: parties}
    speaking: Parties | None = None
    signed: int | None = None  # The depth at which a signature has begun.
    i = depth = 0
    while i < len(lines):
        line = lines[i]
        own = by_depth.get(line.depth, Parties())
        size, quoted = header_block(lines, i) or introduction(lines, i, own) or (0, None)
        if quoted:
            rest = (lines[j] for j in range(i + size, len(lines)))
            inner = next((following.depth for following in rest if following.text), line.depth)
            by_depth = {d: known for d, known in by_depth.items() if d <= line.depth}
            by_depth[max(inner, line.depth)] = quoted
            speaking = signed = None
        elif line.text == "--":
            signed = line.depth
        elif not line.text or RULE.match(line.text) or line.depth == signed:
            prose.end_block()
        else:
            if (own, line.depth) != (speaking, depth):
                prose.speak(*own)
                speaking, depth = own, line.depth
            elif LIST_MARK.match(line.text):
                prose.end_block()
            prose.add_words(line.start, line.end)
            prose.separate()
        i += size or 1
    return prose


def without_marks(line: TextLine) -> BodyLine:
    words = QUOTE_MARKS.sub("", line.text, count=1)
    marks = line.text[: len(line.text) - len(words)]
    return BodyLine(marks.count(">"), line.start + len(marks), line.end, words.strip())


def header_block(lines: list[BodyLine], i: int) -> tuple[int, Parties] | None:
    """Return the size and parties of the headers of a forwarded mail that begin at line `i`."""
    headers: dict[str, str] = {}
    size = 0
    for line in lines[i : i + 16]:
        if header := HEADER.match(line.text):
            headers.setdefault(header[1].lower(), header[2])
        elif line.text or not headers or "subject" in headers:
            break
        size += 1
    first = next(iter(headers), None)
    has_address = first is not None and "@" in headers[first] and len(headers) > 2
    if not (has_address or (first == "from" and len(headers) > 1)):
        return None
    sender = headers.get("from", headers[first or ""])
    recipient = headers.get("to", "")
    is_one = ";" not in recipient and recipient.count(",") <= recipient.count("@") <= 1
    return size, Parties(personal_name(sender), personal_name(recipient) if is_one else "")


def introduction(lines: list[BodyLine], i: int, own: Parties) -> tuple[int, Parties] | None:
    """Return the size and parties of an "On ..., Omar wrote:" that begins at line `i`."""
    for size in (1, 2):  # A long one is wrapped.
        text = " ".join(line.text for line in lines[i : i + size])
        if not text.endswith(":") or len(text) > LONGEST_INTRODUCTION or not lines[i].text:
            continue
        if size == 2 and not (DATE.search(lines[i].text) and lines[i].text[-1] not in ".?!"):
            continue
        following = next((line for line in lines[i + size : i + size + 4] if line.text), lines[i])
        is_quoted = following.depth > lines[i].depth
        signs = [is_quoted, bool(DATE.search(text)), "@" in text, text.endswith("wrote:")]
        if sum(signs) >= 2:
            match = AUTHOR.match(text)
            author = personal_name(match["name"]) if match else ""
            author = author if author[:1].isupper() and len(author.split()) <= 4 else ""
            # A reply goes back to whoever wrote to the sender.
            return size, Parties(author, own.sender if author and author == own.recipient else "")
    return (1, Parties()) if BARE_INTRODUCTION.fullmatch(lines[i].text) else None
