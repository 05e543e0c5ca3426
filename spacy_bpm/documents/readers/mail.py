"""Read an e-mail: find its body, and who wrote each part of it to whom."""

import codecs
import email
import quopri
import re
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import getaddresses
from typing import cast

from ...errors import BpmError
from ..prose import Prose, Reading
from .mail_body import Parties, read_body
from .speaker_names import personal_name
from .web_page import add_html

MAX_PARTS = 100
MULTIPART = re.compile(r"^content-type:\s*(?:multipart|message)/", re.IGNORECASE | re.MULTILINE)
BASE64_HEADER = re.compile(r"^content-transfer-encoding:\s*(base64)", re.IGNORECASE | re.MULTILINE)
ENCODED = re.compile(r"=[ \t]*(?:\r?\n|\Z)|=([0-9A-Fa-f]{2})")
LONG_LINE = re.compile(r"[^\r\n]{77,}")
# The rest of a line if it fits, or else as much as fits without cutting a code such as "=C3".
SHORT_LINE = re.compile(r".{1,76}\Z|.{1,75}(?<!=)(?<!=.)|.{75}")


def read_email(text: str) -> Reading:
    message = parse_message(text)
    part, start, end = find_body(message, text)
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
    part, start, end = find_body(parse_message(text), text)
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
    part, start, end = find_body(parse_message(text), text)
    if transfer_encoding(part) != "quoted-printable":
        return text
    soft_break = "=\r\n" if "\r\n" in text else "=\n"
    body = LONG_LINE.sub(lambda line: soft_break.join(SHORT_LINE.findall(line[0])), text[start:end])
    return text[:start] + body + text[end:]


def parse_message(text: str) -> Message:
    if len(MULTIPART.findall(text)) > MAX_PARTS:
        raise BpmError(
            f"The mail has more than {MAX_PARTS} parts that hold other parts. "
            "Save the message that you want on its own."
        )
    return email.message_from_string(text.lstrip("\ufeff\r\n"))


def transfer_encoding(part: Message) -> str:
    return str(part.get("Content-Transfer-Encoding", "")).strip().lower()


def find_body(message: Message, text: str) -> tuple[Message, int, int]:
    """Return the part that holds the plain text, or else the HTML, and its bounds in `text`."""
    if not message.is_multipart() and message.get_content_maintype() == "text":
        return message, len(text) - len(raw_content(message)), len(text)
    bodies: dict[str, tuple[Message, int, int]] = {}
    position = 0
    for part in message.walk():
        if part.get_content_maintype() == "message":
            break  # What follows is attached, and is by someone else.
        if part.is_multipart() or not (content := raw_content(part)):
            continue
        # A part's content follows an empty line, which no header can.
        starts = (text.find(gap + content, position) for gap in ("\n\n", "\n\r\n"))
        if (gap := min((start for start in starts if start >= 0), default=None)) is not None:
            start = text.index("\n", gap + 1) + 1
            position = start + len(content)
            if part.get_content_disposition() != "attachment":
                bodies.setdefault(part.get_content_type(), (part, start, position))
    if body := bodies.get("text/plain") or bodies.get("text/html"):
        return body
    if message.defects:
        raise BpmError("The mail's parts cannot be found. Check that the file is complete.")
    return Message(), 0, 0  # It has only attachments.


def raw_content(part: Message) -> str:
    return str(part.get_payload())


def charset_of(part: Message) -> str:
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


def only_name(message: Message, header: str) -> str:
    """Return the name in a header that has one person in it, and otherwise an empty string."""
    values = [str(value) for value in message.get_all(header, [])]
    people = getaddresses(values) if sum(map(len, values)) < 1000 else []
    if len(people) != 1:
        return ""
    try:
        return personal_name(str(make_header(decode_header(people[0][0]))))
    except (MessageError, LookupError, ValueError):
        return ""
