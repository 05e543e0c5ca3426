"""Stream the records of a source: a document, a table's rows, JSON Lines or a corpus."""

import codecs
import io
import json
import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import chain
from typing import NamedTuple, cast

from ...documents.long_text import MAX_LENGTH, Passage
from ...errors import BpmError
from ...formats.reading import format_by_name
from ...util.text import binary_error, decode_text, decode_with_encoding
from .corpus_records import corpus_records, has_own_tokens, tokenized_record
from .input_formats import (
    CORPUS_FORMATS,
    FORMAT_OF_SUFFIX,
    INDENTED_JSON,
    TABLE_FORMATS,
    TEXT_SUFFIXES,
    guess_format,
    looks_like_json_lines,
)
from .json_turns import passage_of
from .records import Record, checked_record, table_records
from .sources import Source

CHUNK_BYTES = 65536
# No text within the limit is larger: JSON spends at most six bytes on an ordinary character.
MAX_BYTES = 6 * MAX_LENGTH + CHUNK_BYTES
TOO_LARGE = (
    f"The text is over the limit of {MAX_LENGTH:,} characters. Split it into several documents."
)
MAX_TABLE_BYTES = 500_000_000
PAUSE_SECONDS = 0.1


class InputOptions(NamedTuple):
    format: str = "auto"
    text_column: str | None = None


def read_records(source: Source, options: InputOptions) -> Iterator[Record | None]:
    """Yield the source's records, bad ones included, and None while a stream waits for more."""
    try:
        with source.path.open("rb") if source.path else nullcontext(sys.stdin.buffer) as file:
            chunks = read_chunks(cast(io.BufferedReader, file), is_stream=source.size is None)
            yield from records_in(chunks, source, options)
    except OSError as error:
        yield Record(source.name, problem=f"{source.name}: {error.strerror}.")
    except BpmError as error:
        yield Record(source.name, source.size or 0, problem=str(error))


def read_chunks(file: io.BufferedReader, is_stream: bool) -> Iterator[bytes]:
    """Yield the file's bytes as they arrive, and an empty chunk before each wait."""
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
    chunks: Iterator[bytes], source: Source, options: InputOptions
) -> Iterator[Record | None]:
    suffix = source.relative.suffix.lower()
    input_format = options.format
    if input_format == "auto":
        input_format = FORMAT_OF_SUFFIX.get(suffix, "csv" if options.text_column else "auto")
    if input_format == "auto" and (by_name := format_by_name(source.relative)) in CORPUS_FORMATS:
        input_format = by_name
    head = read_head(chunks)
    encoding = json.detect_encoding(head)
    start = head.decode(encoding, "replace")
    chunks = chain([head], chunks)
    if input_format == "jsonl" or (input_format == "auto" and suffix not in TEXT_SUFFIXES):
        if INDENTED_JSON.match(start):
            raise BpmError(
                f"{source.name} is one JSON value, not JSON Lines. Put each record on a line of "
                "its own: `jq -c '.[]'` does that for a list, `jq -c .` for objects."
            )
        if looks_like_json_lines(start):
            input_format = "jsonl"
        elif "\0" in start and input_format == "jsonl":
            raise binary_error(source.name)  # One message for a binary file, not one a line.
    if input_format == "auto":
        input_format = guess_format(start)

    if input_format == "jsonl":
        yield from json_records(chunks, encoding, source)
    elif input_format in CORPUS_FORMATS:
        too_large = f"The corpus is over the limit of {MAX_TABLE_BYTES:,} bytes. Split it."
        data = read_all(chunks, source, MAX_TABLE_BYTES, too_large)
        yield from corpus_records(data, source, input_format)
    elif input_format in TABLE_FORMATS:
        too_large = f"The table is over the limit of {MAX_TABLE_BYTES:,} bytes. Split it."
        text = decode_text(read_all(chunks, source, MAX_TABLE_BYTES, too_large), source.name)
        for record in table_records(text, options.text_column, source.name):
            yield record._replace(stem=source.stem)
    else:
        yield document_record(read_all(chunks, source), source, input_format)


def document_record(data: bytes, source: Source, input_format: str) -> Record:
    text, encoding = decode_with_encoding(data, source.name)
    if input_format == "email":
        from ...documents.readers.mail import without_base64

        with suppress(BpmError):  # The reader raises it again, and is then told the place.
            text = without_base64(text)
    fields = {"file": source.name} if source.path else {}
    record = checked_record(Passage(text, format=input_format), source.name, len(data), fields)
    # A page or mail that names its encoding would be misread in another.
    if input_format in ("html", "email") and encoding == "cp1252" and "charset" in text.lower():
        record = record._replace(encoding=encoding)
    return record._replace(stem=source.stem)


def read_head(chunks: Iterator[bytes]) -> bytes:
    """Return enough to tell the format, without waiting for a stream's second record."""
    head = b""
    for chunk in chunks:
        head += chunk
        start = head.decode(json.detect_encoding(head), "replace")
        if len(head) >= CHUNK_BYTES or ("}" in start and looks_like_json_lines(start)):
            break
    return head


def read_all(
    chunks: Iterator[bytes], source: Source, limit: int = MAX_BYTES, too_large: str = TOO_LARGE
) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if max(len(data), source.size or 0) > limit:
            raise BpmError(f"{source.name}: {too_large}")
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
            record = json_record(line, place, size, f"{source.stem}_{number}")
            yield record._replace(stem=source.stem, line=number)


def json_record(line: str, place: str, size: int, default_id: str) -> Record:
    try:
        fields = json.loads(line)
        if has_own_tokens(fields):
            return tokenized_record(fields, place, size, default_id)
        return checked_record(passage_of(fields), place, size, fields)
    except json.JSONDecodeError as error:
        problem = f"Not JSON at column {error.colno} ({error.msg}). Give one object a line."
    except (ValueError, RecursionError) as error:
        problem = str(error)
    return Record(place, size, problem=f"{place}: {problem}")


def read_lines(chunks: Iterator[bytes], encoding: str) -> Iterator[str | None]:
    """Yield lines with any ending, and None at each wait. An overlong line is cut short."""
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
