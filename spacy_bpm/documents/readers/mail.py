"""Read an e-mail: find its body, and who wrote each part of it to whom.

Mail programs introduce a quotation in the user's language, so quoted and forwarded words are told
by the shape of their introduction: a line with a date that ends in a colon, or a block of headers.
"""

import codecs
import email.policy
import quopri
import re
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import EmailMessage
from email.utils import getaddresses
from itertools import takewhile
from typing import Any, NamedTuple, cast

from ...errors import BpmError
from ..prose import Prose, Reading, TextLine, lines_of
from ..speaker_turns import personal_name
from .web_page import add_html

MAX_PARTS = 100
LONGEST_HEADER = 1_000
PARTS_NOT_FOUND = "The mail's parts cannot be found. Check that the file is complete."
MULTIPART = re.compile(r"^content-type:\s*(?:multipart|message)/", re.IGNORECASE | re.MULTILINE)
BASE64_HEADER = re.compile(r"^content-transfer-encoding:\s*(base64)", re.IGNORECASE | re.MULTILINE)
ENCODED = re.compile(r"=[ \t]*(?:\r?\n|\Z)|=([0-9A-Fa-f]{2})")
LONG_LINE = re.compile(r"[^\r\n]{77,}")
# The rest of a line if it fits, or else as much as fits without cutting a code such as "=C3".
SHORT_LINE = re.compile(r".{1,76}\Z|.{1,75}(?<!=)(?<!=.)|.{75}")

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


def read_email(text: str) -> Reading:
    message, part, start, end = find_body(text)
    encoding = transfer_encoding(part)
    charset = charset_of(part)
    layers = [Prose(text)]
    if encoding == "base64":
        raise BpmError(
            "The mail's text is in base64, whose words cannot be pointed at or replaced. Save it "
            "as quoted-printable, or use `spacy-bpm annotate`, which does so."
        )
    if encoding == "quoted-printable":
        add_quoted_printable(layers[0], start, end, charset)
        escape = encoding
    else:
        layers[0].add(start, end)
        escape = "charset"
    escapes: tuple[str, ...] = (f"{escape}:{charset}",)
    if part.get_content_subtype() == "html":
        page = Prose(layers[0].text)
        add_html(page, 0, len(page.source), as_mail=True)
        layers.append(page)
        escapes = ("ascii-html", *escapes)
    parties = Parties(only_name(message, "From"), only_name(message, "To"))
    return Reading([*layers, read_body(layers[-1].text, parties)], escapes)


def without_base64(text: str) -> str:
    """Return the mail with its body in quoted-printable if it is in base64, or else as it is."""
    _, part, start, end = find_body(text)
    headers = list(BASE64_HEADER.finditer(text, 0, start))
    if transfer_encoding(part) != "base64" or not headers:
        return text
    content = cast(bytes, part.get_payload(decode=True)).replace(b"\r\n", b"\n")
    body = quopri.encodestring(content).decode("ascii", "replace")
    body = body.replace("\n--", "\n=2D-")  # So that no line can pass for a boundary.
    body = body.replace("\n", "\r\n") if "\r\n" in text else body
    word_start, word_end = headers[-1].span(1)
    return f"{text[:word_start]}quoted-printable{text[word_end:start]}{body}{text[end:]}"


def with_short_lines(text: str) -> str:
    """Return the mail with soft breaks where a line is longer than quoted-printable allows."""
    _, part, start, end = find_body(text)
    if transfer_encoding(part) != "quoted-printable":
        return text
    soft_break = "=\r\n" if "\r\n" in text else "=\n"
    body = LONG_LINE.sub(lambda line: soft_break.join(SHORT_LINE.findall(line[0])), text[start:end])
    return text[:start] + body + text[end:]


def find_body(text: str) -> tuple[EmailMessage, EmailMessage, int, int]:
    """Return the mail, its part with the plain text or else the HTML, and that part's bounds."""
    if len(MULTIPART.findall(text)) > MAX_PARTS:
        raise BpmError(
            f"The mail has more than {MAX_PARTS} parts that hold other parts. "
            "Save the message that you want on its own."
        )
    policy = email.policy.default.clone(header_factory=parse_header)
    message = email.message_from_string(text.lstrip("\ufeff\r\n"), policy=policy)
    if not message.is_multipart() and message.get_content_maintype() == "text":
        return message, message, len(text) - len(message.get_payload()), len(text)
    for subtype in ("plain", "html") if message.is_multipart() else ():
        part = cast(EmailMessage | None, message.get_body([subtype]))
        if part is not None and part.get_payload():
            return message, part, *bounds_of(part, message, text)
    if message.defects:
        raise BpmError(PARTS_NOT_FOUND)
    return message, EmailMessage(), 0, 0  # It has only attachments.


def parse_header(name: str, value: str) -> Any:
    """Parse a header's beginning, since the parser's time grows faster than its input."""
    try:
        return email.policy.default.header_factory(name, value[:LONGEST_HEADER])
    except (ValueError, LookupError, AttributeError, RecursionError):
        raise BpmError(f"The mail's {name} header is damaged. Save the mail again.") from None


def bounds_of(part: EmailMessage, message: EmailMessage, text: str) -> tuple[int, int]:
    """Find a part's content in the mail's text, of which the parser keeps no offsets."""
    end = 0
    for leaf in [*takewhile(lambda other: other is not part, message.walk()), part]:
        if isinstance(content := leaf.get_payload(), str) and content:
            # A part's content follows an empty line, which no header can.
            gaps = [at for gap in ("\n\n", "\n\r\n") if (at := text.find(gap + content, end)) >= 0]
            if gaps:
                end = text.index("\n", min(gaps) + 1) + 1 + len(content)
                if leaf is part:
                    return end - len(content), end
    raise BpmError(PARTS_NOT_FOUND)


def transfer_encoding(part: EmailMessage) -> str:
    return str(part.get("Content-Transfer-Encoding", "")).strip().lower()


def charset_of(part: EmailMessage) -> str:
    charset = part.get_content_charset() or "utf-8"
    try:
        b"a".decode(charset, "replace")
    except (LookupError, ValueError):
        return "utf-8"
    return charset


def add_quoted_printable(prose: Prose, start: int, end: int, charset: str) -> None:
    decoder = codecs.getincrementaldecoder(charset)("replace")
    is_unfinished = False  # Whether the bytes so far end within a character.
    for code in ENCODED.finditer(prose.source, start, end):
        if not is_unfinished:
            prose.add(start, code.start())
            start = code.start()
        if code[1]:
            character = decoder.decode(bytes.fromhex(code[1]))
            is_unfinished = not character
        if not is_unfinished:
            prose.add(start, code.end(), character if code[1] else "")
            start = code.end()
    prose.add(start, end)


def only_name(message: EmailMessage, header: str) -> str:
    """Return the name in a header that has one person in it, and otherwise an empty string."""
    values = [value for name, value in message.raw_items() if name.lower() == header.lower()]
    people = getaddresses(values) if sum(map(len, values)) < LONGEST_HEADER else []
    if len(people) != 1:
        return ""
    try:
        return personal_name(str(make_header(decode_header(people[0][0]))))
    except (MessageError, LookupError, ValueError):
        return ""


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
