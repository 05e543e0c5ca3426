"""Read `annotate`'s records from a corpus, whose own tokens and speakers the pipeline gets."""

from collections.abc import Iterator
from typing import Any

from ...documents.long_text import Passage
from ...errors import BpmError
from ...formats import Document, Report
from ...formats.document import without_labels
from ...formats.jsonl import unlabelled_fields
from ...formats.jsonl_fields import word_field
from ...formats.jsonl_records import in_plain_layout, read_record
from ...formats.reading import pending_documents
from .records import Record, checked_record
from .sources import Source


def corpus_records(data: bytes, source: Source, format: str) -> Iterator[Record]:
    """Yield a record for each document of a corpus file. Its chains are passed over."""
    path = source.path or source.relative
    if format == "brat" and path.suffix.lower() == ".txt":
        path = path.with_suffix(".ann")
    report = Report()
    documents = list(pending_documents(path, data, report, format=format, labelled=False))
    for number, pending in enumerate(documents, 1):
        size = len(data) // len(documents)
        try:
            document = without_labels(pending(report))
        except BpmError as error:
            yield Record(source.name, size, problem=str(error))
        else:
            record = document_record(document, f"{source.name}, document {number}", size, {})
            yield record._replace(line=number)


def has_own_tokens(fields: Any) -> bool:
    """Say whether a JSON record is a corpus's. Beside a text, "tokens" may mean anything."""
    if not isinstance(fields, dict):
        return False
    if fields.get("text") is None:
        return "turns" not in fields and word_field(fields) is not None
    has_words = word_field(fields) is not None and ("doc_key" in fields or "clusters" in fields)
    offsets = fields.get("token_offsets")
    return has_words or (isinstance(offsets, list) and any(isinstance(o, list) for o in offsets))


def tokenized_record(fields: dict[str, Any], place: str, size: int, default_id: str) -> Record:
    """Return the record of a JSON object that `has_own_tokens`."""
    document = read_record(in_plain_layout(fields, labelled=False), default_id)
    return document_record(without_labels(document), place, size, fields)


def document_record(document: Document, place: str, size: int, fields: dict[str, Any]) -> Record:
    if not document.has_words:
        return Record(
            place,
            size,
            problem=f"{place}: {document.name} has no words for a pipeline to read. Add them "
            "with `spacy-bpm convert --words-from`.",
        )
    own = unlabelled_fields(document)
    if str(fields.get("id")) == document.id:
        del own["id"]  # It may be a number.
    passage = Passage(document.text, hints=fields.get("bpm_hints"))
    return checked_record(passage, place, size, fields | own)._replace(document=document)
