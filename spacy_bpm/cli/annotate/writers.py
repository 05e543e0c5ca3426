"""The output formats of `annotate`. Workers format documents; the parent assembles them."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin

from ...chains.chain import Chain
from ...chains.rendering import PAGE_END, page_start, section
from ...chains.resolved_text import resolve
from ...errors import BpmError
from .records import Record

FIELDS_KEY = "bpm_fields"
CONFIDENCE_DIGITS = 4
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# JSON allows these in a string, but readers that use str.splitlines break the line there.
UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


class Writer:
    suffix = ".txt"
    is_binary = False

    def __init__(self, resolve_options: dict[str, Any] | None, several_files: bool) -> None:
        self.resolve_options = resolve_options
        self.several_files = several_files

    def format(self, doc: Doc, record: Record) -> bytes:
        return encode(self.text(doc, record))

    def text(self, doc: Doc, record: Record) -> str:
        raise NotImplementedError

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield from outputs

    def title(self, record: Record) -> str | None:
        """What tells a document from its neighbours. A file on its own needs nothing."""
        if record.line is None:
            return record.place if self.several_files else None
        return f"{record.place}: {record.given_id}" if record.given_id else record.place


class ChainsWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        lines = [
            f"{chain.id}. {chain.name}: {' | '.join(mention.text for mention in chain)}"
            for chain in doc._.bpm_chains
        ] or ["No chains."]
        if title := self.title(record):
            lines = [f"# {title}", *lines, ""]
        return "".join(f"{printable(line)}\n" for line in lines)


class ResolvedWriter(Writer):
    def text(self, doc: Doc, record: Record) -> str:
        text = resolve(doc, **(self.resolve_options or {})).text
        return text if text.endswith(("\n", "\r")) else f"{text}\n"


class JsonLinesWriter(Writer):
    suffix = ".jsonl"

    def text(self, doc: Doc, record: Record) -> str:
        fields = dict(record.fields or {})
        fields["text"] = record.passage.text
        fields["chains"] = [chain_fields(chain) for chain in doc._.bpm_chains]
        if self.resolve_options is not None:
            fields["resolved"] = resolve(doc, **self.resolve_options).text
        line = json.dumps(fields, ensure_ascii=False)
        return UNICODE_LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


class HtmlWriter(Writer):
    suffix = ".html"

    def text(self, doc: Doc, record: Record) -> str:
        return section(doc, self.title(record))

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        yield encode(page_start())
        yield from outputs
        yield encode(PAGE_END)


class ConllWriter(Writer):
    suffix = ".conll"

    def text(self, doc: Doc, record: Record) -> str:
        from ...formats import from_doc, to_conll

        return to_conll(from_doc(doc, record.id))


class DocBinWriter(Writer):
    suffix = ".spacy"
    is_binary = True

    def format(self, doc: Doc, record: Record) -> bytes:
        fields = record.fields or {}
        doc.user_data[FIELDS_KEY] = {key: fields[key] for key in fields if key != "text"}
        return DocBin(store_user_data=True, docs=[doc]).to_bytes()

    def assemble(self, outputs: Iterable[bytes]) -> Iterator[bytes]:
        merged = DocBin(store_user_data=True)
        for output in outputs:
            merged.merge(DocBin(store_user_data=True).from_bytes(output))
        yield merged.to_bytes()


WRITERS: dict[str, type[Writer]] = {
    "chains": ChainsWriter,
    "resolved": ResolvedWriter,
    "jsonl": JsonLinesWriter,
    "html": HtmlWriter,
    "conll": ConllWriter,
    "spacy": DocBinWriter,
}


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".conllu":
        raise BpmError("annotate writes no CoNLL-U. Write .spacy, then use `spacy-bpm convert`.")
    suffix = {".json": ".jsonl", ".ndjson": ".jsonl", ".htm": ".html"}.get(suffix, suffix)
    return next((name for name, writer in WRITERS.items() if writer.suffix == suffix), "chains")


def chain_fields(chain: Chain) -> dict[str, Any]:
    mentions = []
    for mention in chain:
        confidence = mention._.bpm_confidence
        mentions.append(
            {
                "start": mention.start_char,
                "end": mention.end_char,
                "text": mention.text,
                "confidence": None if confidence is None else round(confidence, CONFIDENCE_DIGITS),
            }
        )
    speaker = {} if chain.speaker is None else {"speaker": chain.speaker}
    return {"id": chain.id, "name": chain.name, **speaker, "mentions": mentions}


def printable(line: str) -> str:
    """On one line, and without the characters that a terminal would obey."""
    return CONTROL_CHARACTER.sub("\ufffd", " ".join(line.split()))


def encode(text: str) -> bytes:
    # A file name or a kept field may hold half a surrogate pair; JSON reads this escape back.
    return text.encode("utf-8", "backslashreplace")
