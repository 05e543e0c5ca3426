"""Stream the records of plain text and JSON Lines sources."""

import codecs
import io
import json
import re
import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, cast

from ...errors import BpmError
from ...text.long_text import MAX_LENGTH
from ...util.encoding import decode_text
from .records import Record, json_record, text_record
from .sources import JSON_LINES_SUFFIXES, TEXT_SUFFIXES, Source

CHUNK_BYTES = 65536
# No text within the limit is larger: JSON spends at most six bytes on an ordinary character.
MAX_BYTES = 6 * MAX_LENGTH + CHUNK_BYTES
TOO_LARGE = (
    f"The text is over the limit of {MAX_LENGTH:,} characters. Split it into several documents."
)
PAUSE_SECONDS = 0.1
OBJECT_START = re.compile(r'\s*\{\s*["}]')
INDENTED_JSON = re.compile(r'\s*(\[\s*\{\s*|\{[ \t]*[\r\n]\s*)"')


def read_records(source: Source, input_format: str) -> Iterator[Record | None]:
    """The source's records, bad ones included. None means that a stream is waiting for more."""
    try:
        with source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file:
            chunks = read_chunks(cast(io.BufferedReader, file), is_stream=source.size is None)
            yield from records_in(chunks, source, input_format)
    except OSError as error:
        yield Record(source.name, problem=f"{source.name}: {error.strerror}.")
    except BpmError as error:
        yield Record(source.name, source.size or 0, problem=str(error))


def read_chunks(file: io.BufferedReader, is_stream: bool) -> Iterator[bytes]:
    """The file's bytes as they arrive, and an empty chunk before each wait."""
    while True:
        if is_stream and not is_ready(file):
            yield b""
        chunk = file.read1(CHUNK_BYTES)
        if not chunk:
            return
        yield chunk


def is_ready(file: io.BufferedReader) -> bool:
    try:
        return bool(select.select([file], [], [], PAUSE_SECONDS)[0])
    except OSError:  # Windows cannot tell for a pipe.
        return False


def records_in(
    chunks: Iterator[bytes], source: Source, input_format: str
) -> Iterator[Record | None]:
    suffix = source.relative.suffix.lower()
    if input_format == "auto" and suffix in TEXT_SUFFIXES + JSON_LINES_SUFFIXES:
        input_format = "text" if suffix in TEXT_SUFFIXES else "jsonl"
    head = read_head(chunks)
    encoding = json.detect_encoding(head)
    start = head.decode(encoding, "replace")
    chunks = chain([head], chunks)
    if input_format != "text" and INDENTED_JSON.match(start):
        raise BpmError(
            f"{source.name} is one JSON value, not JSON Lines. Put each record on a line of its "
            "own: `jq -c '.[]'` does that for a list, `jq -c .` for objects."
        )
    if input_format != "text" and looks_like_json_lines(start):
        yield from json_records(chunks, encoding, source)
    elif input_format == "jsonl":
        if "\0" in start or "\ufffd" in start:
            decode_text(head, source.name)  # One message for a binary file, not one a line.
        yield from json_records(chunks, encoding, source)
    else:
        data = read_all(chunks, source)
        fields: dict[str, Any] = {"file": source.name} if source.path else {}
        record = text_record(decode_text(data, source.name), source.name, len(data), fields)
        yield record._replace(stem=source.stem)


def read_head(chunks: Iterator[bytes]) -> bytes:
    """Enough to tell the format, without waiting for a stream's second record."""
    head = b""
    for chunk in chunks:
        head += chunk
        start = head.decode(json.detect_encoding(head), "replace")
        if len(head) >= CHUNK_BYTES or ("}" in start and looks_like_json_lines(start)):
            break
    return head


def looks_like_json_lines(start: str) -> bool:
    is_object = [bool(OBJECT_START.match(line)) for line in start.split("\n") if line.strip()]
    return any(is_object) and (is_object[0] or 2 * sum(is_object) >= len(is_object))


def read_all(chunks: Iterator[bytes], source: Source) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if max(len(data), source.size or 0) > MAX_BYTES:
            raise BpmError(f"{source.name}: {TOO_LARGE}")
    return bytes(data)


def json_records(chunks: Iterator[bytes], encoding: str, source: Source) -> Iterator[Record | None]:
    # Latin-1 keeps the bytes as they are, so that a damaged line spoils no other.
    is_narrow = encoding.startswith("utf-8")
    number = 0
    for line in read_lines(chunks, "latin-1" if is_narrow else encoding):
        if line is None:
            yield None
            continue
        number += 1
        place = f"{source.name}, line {number}"
        size = (len(line) + 1) * (1 if is_narrow else 2)
        if len(line) > MAX_BYTES:
            yield Record(place, size, problem=f"{place}: {TOO_LARGE}")
            continue
        try:
            line = decode_text(line.encode("latin-1"), place) if is_narrow else line
        except BpmError:
            problem = f"{place}: The line is binary or damaged. Save it as UTF-8."
            yield Record(place, size, problem=problem)
            continue
        if line.strip() not in ("", "\x1a"):  # DOS ends a file with that character.
            yield json_record(line, place, size)._replace(stem=source.stem, line=number)


def read_lines(chunks: Iterator[bytes], encoding: str) -> Iterator[str | None]:
    """Lines with any ending, and None at each wait. An overlong line is cut past the limit."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), True)
    parts: list[str] = []
    length = 0
    for chunk in chunks:
        if not chunk:
            yield None
        *ends, unfinished = decoder.decode(chunk).split("\n")
        for end in ends:
            yield "".join([*parts, end])
            parts, length = [], 0
        if length <= MAX_BYTES:
            parts.append(unfinished)
            length += len(unfinished)
    yield from ("".join(parts) + decoder.decode(b"", final=True)).split("\n")
