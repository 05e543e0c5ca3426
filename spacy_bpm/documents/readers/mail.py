"""Read an e-mail: find its body, and who wrote each part of it to whom.

Mail programs introduce a quotation in the user's language, so quoted and forwarded words are told
by the shape of their introduction: a line with a date that ends in a colon, or a block of headers.
"""

import binascii
import codecs
import email.policy
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import getaddresses
from typing import Any, NamedTuple, cast

import numpy as np

from ...errors import BpmError
from ...util.text import codec_named, decode_as, decode_with_encoding
from ..prose import Prose, Reading, TextLine, lines_of, overlaps
from ..speaker_turns import personal_name
from .web_page import add_html

MAX_PARTS = 100
MAX_TWIN_WORDS = 20_000  # The time to match two texts grows faster than their length.
WORD = re.compile(r"\w+(?:['’]\w+)*")
LONGEST_HEADER = 1_000
PARTS_NOT_FOUND = "The mail's parts cannot be found. Check that the file is complete."
MULTIPART = re.compile(r"^content-type:\s*(?:multipart|message)/", re.IGNORECASE | re.MULTILINE)
BASE64_HEADER = re.compile(r"(?<![\w-])content-transfer-encoding:\s*(base64)", re.IGNORECASE)
# A soft line break, the code of a byte, or bytes as they stand.
QUOTED_PRINTABLE = re.compile(r"(=[ \t]*(?:\r?\n|\r|\Z))|=([0-9A-Fa-f]{2})|[^=]+|=")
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
# Mail programs write these words in their user's language, whatever that of the mail is.
WROTE = re.compile(
    r"wrote:\Z|\b(?:schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał"
    r"|napsal|написал|yazdı)|写道"
)
FROM = frozenset(
    [
        "from",
        "von",
        "de",
        "da",
        "van",
        "fra",
        "från",
        "lähettäjä",
        "od",
        "от",
        "kimden",
        "发件人",
        "差出人",
    ]
)
SIGNATURE = "-- "
LIST_MARK = re.compile(r"(?:[-*•]|\d\d?[.)])\s")
LONGEST_INTRODUCTION = 250


class Part(NamedTuple):
    """A part of the mail that its reader is shown as text, and the bounds of its content."""

    message: Message
    start: int
    end: int
    is_twin: bool = False  # Whether it is the HTML version of a plain text.

    @property
    def transfer_encoding(self) -> str:
        return str(self.message.get("Content-Transfer-Encoding", "")).strip().lower()

    @property
    def is_encoded(self) -> bool:
        return self.transfer_encoding in ("base64", "quoted-printable")

    @property
    def charset(self) -> str | None:
        """The codec that the part declares."""
        try:
            name = codecs.lookup(self.message.get_content_charset() or "").name
            b"a".decode(name, "replace")
        except (LookupError, ValueError):
            return codec_named(self.message.get_content_charset())
        if name in ("utf-16", "utf-32") and self.is_encoded:
            # Words that are put in must follow the order of the others' bytes.
            first = cast(bytes, self.message.get_payload(decode=True))[:1]
            return f"{name}-be" if first in (b"\0", b"\xfe") else f"{name}-le"
        return name

    @property
    def codec(self) -> str | None:
        """The codec to read with. Mail that says ASCII or Latin-1 often holds more."""
        charset = self.charset
        if charset is None or charset == "ascii":
            return None
        label = self.message.get_content_charset()
        return charset if charset.startswith("utf") else codec_named(label) or charset

    def has(self, parameter: str, value: str) -> bool:
        return str(self.message.get_param(parameter, "")).lower() == value


def read_email(text: str) -> Reading:
    message, parts = find_parts(text)
    parties = Parties(only_name(message, "From"), only_name(message, "To"))
    own = read_parts(text, [part for part in parts if not part.is_twin], parties)
    twins = [part for part in parts if part.is_twin]
    if not twins:
        return own
    # Mail programs show the HTML twin, so it is rewritten wherever it has the same words.
    try:
        twin = read_parts(text, twins, parties)
        own.layers[0].echoes = echoes_between(own.layers, twin.layers)
    except BpmError as error:
        own.layers[0].doubts.append(f"The mail's HTML version is left as it is. {error}")
        return own
    return own._replace(other_escapes=sorted([*own.other_escapes, *twin.other_escapes]))


def echoes_between(own: list[Prose], twin: list[Prose]) -> list[tuple[int, int, int]]:
    """Return the bounds of each word that the twin repeats in the same company, and where."""
    words, repeats = located_words(own), located_words(twin)
    if max(len(words), len(repeats)) > MAX_TWIN_WORDS:
        raise BpmError(f"It has more than {MAX_TWIN_WORDS:,} words.")
    matcher = SequenceMatcher(None, [word for word, _ in words], [word for word, _ in repeats])
    pairs = [
        (words[i + k][1], repeats[j + k][1])
        for i, j, size in matcher.get_matching_blocks()
        for k in range(size if size >= min(3, len(words)) else 0)
    ]
    if 2 * len(pairs) < min(len(words), len(repeats)):
        raise BpmError("Its words differ from those of the plain text.")
    source = own[0].source
    return [
        (first.start, first.stop, again.start)
        for first, again in pairs
        if first and again and first.start < again.start and source[first] == source[again]
    ]


def located_words(layers: list[Prose]) -> list[tuple[str, slice | None]]:
    """Return each word of the prose, and its place in the mail if it may be rewritten."""
    words = list(WORD.finditer(layers[-1].text))
    starts, ends = np.array([word.span() for word in words], dtype=np.int64).reshape(-1, 2).T
    is_locked = np.zeros(len(words), dtype=bool)
    for layer in reversed(layers):
        starts, ends, holds_markup = layer.source_bounds(starts, ends)
        is_locked |= holds_markup | overlaps(starts, ends, layer.locked)
    return [
        (word[0], None if locked else slice(start, end))
        for word, start, end, locked in zip(
            words, starts.tolist(), ends.tolist(), is_locked, strict=True
        )
    ]


def read_parts(text: str, parts: list[Part], parties: "Parties") -> Reading:
    """Undo the parts' transfer encodings, then their HTML or line wrapping, and find the prose."""
    decoded, escapes, bounds = Prose(text), [], []
    for part in parts:
        start, charset = decoded.length, part.charset or "utf-8"
        if part.transfer_encoding == "base64":
            raise BpmError(
                "The mail's text is in base64, whose words cannot be pointed at or replaced. Save "
                "it as quoted-printable, or use `spacy-bpm annotate`, which does so."
            )
        if part.is_encoded:
            add_quoted_printable(decoded, part)
        else:
            decoded.add(part.start, part.end)
        escape = f"{'quoted-printable' if part.is_encoded else 'charset'}:{charset}"
        is_html = part.message.get_content_subtype() == "html"
        escapes.append((part.start, part.end, ("ascii-html", escape) if is_html else (escape,)))
        bounds.append((start, decoded.length))

    shown, starts = Prose(decoded.text), []
    for part, (start, end) in zip(parts, bounds, strict=True):
        starts.append(shown.length)
        if part.message.get_content_subtype() == "html":
            add_html(shown, start, end, as_mail=True)
        elif part.has("format", "flowed"):
            add_flowed(shown, start, end, part.has("delsp", "yes"))
        else:
            shown.add(start, end)
        shown.separate("\n")

    prose = Prose(shown.text)
    add_body(prose, parties, set(starts))
    return Reading([decoded, shown, prose], (), escapes)


def decode_mail(data: bytes, name: str) -> tuple[str, str]:
    """Return a mail's text, with each part read in its own charset, and the encoding of the rest.

    Text in base64 becomes quoted-printable, whose words can be pointed at.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)):
        data = decode_with_encoding(data, name)[0].encode()
    try:
        parts = find_parts(data.decode("latin-1"))[1]
    except BpmError as error:
        raise BpmError(f"{name}: {error}") from None
    own = [part for part in parts if part.codec and not part.is_encoded]
    edges = [0, *(edge for part in own for edge in (part.start, part.end)), len(data)]
    rest = [data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    try:
        encoding = decode_with_encoding(b"".join(rest), name)[1]
    except BpmError:
        if any(not (part.codec or part.is_encoded or is_ascii(data, part)) for part in parts):
            raise
        encoding = "latin-1"  # It keeps the bytes of a binary attachment.
    pieces = [decode_as(rest[0], encoding, name)]
    for part, after in zip(own, rest[1:], strict=True):
        pieces.append(decode_as(data[part.start : part.end], part.codec or "", name, part.start))
        pieces.append(decode_as(after, encoding, name))
    return without_base64("".join(pieces)), encoding


def is_ascii(data: bytes, part: Part) -> bool:
    return data[part.start : part.end].isascii()


def encode_mail(text: str, encoding: str) -> bytes:
    """Return the bytes of a mail that `decode_mail` read, in lines that its encodings allow."""
    soft_break = "=\r\n" if "\r\n" in text else "=\n"
    pieces, done = [], 0
    for part in find_parts(text)[1]:
        body = text[part.start : part.end]
        if part.is_encoded:
            body = LONG_LINE.sub(lambda line: soft_break.join(SHORT_LINE.findall(line[0])), body)
        codec = encoding if part.is_encoded else part.codec or encoding
        pieces += [text[done : part.start].encode(encoding), body.encode(codec)]
        done = part.end
    return b"".join([*pieces, text[done:].encode(encoding)])


def without_base64(text: str) -> str:
    """Return the mail with its text in quoted-printable wherever that is in base64."""
    pieces, done = [], 0
    line_break = "\r\n" if "\r\n" in text else "\n"
    for part in find_parts(text)[1]:
        headers = list(BASE64_HEADER.finditer(text, done, part.start))
        if part.transfer_encoding == "base64" and headers:
            content = cast(bytes, part.message.get_payload(decode=True))
            is_wide = b"\0" in content  # In UTF-16, the byte of a line break is half a character.
            content = content if is_wide else content.replace(b"\r\n", b"\n")
            body = binascii.b2a_qp(content, istext=not is_wide).decode("ascii")
            body = re.sub(r"(?m)^--", "=2D-", body)  # So that no line can pass for a boundary.
            word_start, word_end = headers[-1].span(1)
            pieces += [text[done:word_start], "quoted-printable", text[word_end : part.start]]
            pieces.append(re.sub(r"\r?\n", line_break, body))
            done = part.end
    return "".join([*pieces, text[done:]])


def find_parts(text: str) -> tuple[Message, list[Part]]:
    """Return the mail, and the parts that hold its own text."""
    if len(MULTIPART.findall(text)) > MAX_PARTS:
        raise BpmError(
            f"The mail has more than {MAX_PARTS} parts that hold other parts. "
            "Save the message that you want on its own."
        )
    policy = email.policy.default.clone(header_factory=parse_header)
    message = email.message_from_string(text.lstrip("\ufeff\r\n"), policy=policy)
    if not message.is_multipart() and message.get_content_maintype() == "text":
        return message, [Part(message, len(text) - len(message.get_payload()), len(text))]
    shown = {id(part): is_twin for part, is_twin in shown_parts(message)}
    if message.defects and not shown:
        raise BpmError(PARTS_NOT_FOUND)
    parts = [
        part._replace(is_twin=shown[id(part.message)])
        for part in located(message, text)
        if id(part.message) in shown
    ]
    if len(parts) < len(shown):
        raise BpmError(PARTS_NOT_FOUND)
    return message, parts


def shown_parts(message: Message) -> list[tuple[Message, bool]]:
    """Return the texts that a mail program may show, and whether each is another's twin."""
    if message.get_content_disposition() == "attachment" or message.get_filename():
        return []
    if message.get_content_maintype() != "multipart" or not message.is_multipart():
        is_text = message.get_content_type() in ("text/plain", "text/html")
        return [(message, False)] if is_text and str(message.get_payload()).strip() else []
    inner = list(filter(None, map(shown_parts, cast(list[Message], message.get_payload()))))
    if inner and message.get_content_subtype() == "related":
        return inner[0]
    if inner and message.get_content_subtype() == "alternative":
        own = min(inner, key=lambda parts: parts[0][0].get_content_subtype() != "plain")
        return own + ([] if own is inner[-1] else [(part, True) for part, _ in inner[-1]])
    return [part for parts in inner for part in parts]


def located(message: Message, text: str) -> Iterator[Part]:
    """Find each part's content in the mail's text, of which the parser keeps no offsets."""
    end = 0
    for leaf in message.walk():
        if isinstance(content := leaf.get_payload(), str) and content:
            start = text.find(content, end)
            # A part's content follows an empty line, which no header can.
            while start >= 0 and not text.endswith(("\n\n", "\n\r\n", "\r\r"), 0, start):
                start = text.find(content, start + 1)
            if start >= 0:
                end = start + len(content)
                yield Part(leaf, start, end)


def parse_header(name: str, value: str) -> Any:
    """Parse a header's beginning, since the parser's time grows faster than its input."""
    try:
        return email.policy.default.header_factory(name, value[:LONGEST_HEADER])
    except (ValueError, LookupError, AttributeError, RecursionError):
        raise BpmError(f"The mail's {name} header is damaged. Save the mail again.") from None


def add_quoted_printable(prose: Prose, part: Part) -> None:
    codec = part.codec or guessed_codec(part)
    decoder = codecs.getincrementaldecoder(codec)("replace")
    at_rest = decoder.getstate()
    keeps_ascii = b"a".decode(codec, "replace") == "a"
    start = part.start  # Of the bytes that have given no character yet.

    def add_byte(byte: int, end: int) -> None:
        nonlocal start
        character = decoder.decode(bytes([byte]))
        if character or not decoder.getstate()[0]:
            prose.add(start, end, character.replace("\ufeff", ""))
            start = end

    for found in QUOTED_PRINTABLE.finditer(prose.source, part.start, part.end):
        if found[2]:
            add_byte(int(found[2], 16), found.end())
        elif found[1]:
            if start == found.start():
                prose.add(start, found.end(), "")
                start = found.end()
        else:
            # A letter may be half of a character, or stand for another after an escape.
            at = found.start()
            while at < found.end() and not (keeps_ascii and decoder.getstate() == at_rest):
                add_byte(min(ord(prose.source[at]), 255), at + 1)
                at += 1
            if at < found.end():
                prose.add(start, found.end())
                start = found.end()


def guessed_codec(part: Part) -> str:
    """Return the encoding of a part that declares none, as that of a file would be found."""
    data = binascii.a2b_qp(str(part.message.get_payload()).encode())
    return decode_with_encoding(data, "The mail's text")[1]


def add_flowed(prose: Prose, start: int, end: int, deletes_space: bool) -> None:
    """Add text of RFC 3676, in which a line that ends in a space goes on in the next."""
    open_depth = None  # The number of quotation marks before a line that goes on.
    for line in lines_of(prose.source[start:end]):
        depth = len(line.text) - len(line.text.lstrip(">"))
        first = depth + line.text.startswith(" ", depth)
        is_signature = line.text[first:] == SIGNATURE
        if depth != open_depth or is_signature:
            prose.separate("\n" if line.start else "")
            prose.separate(">" * depth)
        goes_on = line.text[first:].endswith(" ") and not is_signature
        prose.add(start + line.start + first, start + line.end - (goes_on and deletes_space))
        open_depth = depth if goes_on else None


def only_name(message: Message, header: str) -> str:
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
    is_signature: bool


def add_body(prose: Prose, parties: Parties, part_starts: set[int]) -> None:
    """Add the prose of a mail's body, whose own words are between `parties`."""
    written = list(lines_of(prose.source))
    lines = list(map(without_marks, written))
    by_depth = {0: parties}
    speaking: Parties | None = None
    signed: int | None = None  # The depth at which a signature has begun.
    i = depth = 0
    while i < len(lines):
        line = lines[i]
        if written[i].start in part_starts:
            prose.end_block()
            signed = None
        own = by_depth.get(line.depth, Parties())
        size, quoted = header_block(lines, i) or introduction(lines, i, own) or (0, None)
        if quoted:
            rest = (lines[j] for j in range(i + size, len(lines)))
            inner = next((following.depth for following in rest if following.text), line.depth)
            by_depth = {d: known for d, known in by_depth.items() if d <= line.depth}
            by_depth[max(inner, line.depth)] = quoted
            speaking = signed = None
        elif line.is_signature:
            signed = line.depth
        elif line.text in ("", "--") or RULE.match(line.text) or line.depth == signed:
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


def without_marks(line: TextLine) -> BodyLine:
    words = QUOTE_MARKS.sub("", line.text, count=1)
    marks = line.text[: len(line.text) - len(words)]
    is_signature = words.lstrip().startswith(SIGNATURE) and words.strip() == "--"
    start = line.start + len(marks)
    return BodyLine(marks.count(">"), start, line.end, words.strip(), is_signature)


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
    if not (has_address or (first in FROM and len(headers) > 1)):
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
        signs = [is_quoted, bool(DATE.search(text)), "@" in text, bool(WROTE.search(text))]
        if sum(signs) >= 2:
            match = AUTHOR.match(text)
            author = personal_name(match["name"]) if match else ""
            author = author if author[:1].isupper() and len(author.split()) <= 4 else ""
            # A reply goes back to whoever wrote to the sender.
            return size, Parties(author, own.sender if author and author == own.recipient else "")
    return (1, Parties()) if BARE_INTRODUCTION.fullmatch(lines[i].text) else None
