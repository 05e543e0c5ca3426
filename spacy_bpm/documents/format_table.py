"""The one table of formats. Detection, folders, `process` and the commands' options go by it."""

import pkgutil
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..errors import BpmError


class Format(NamedTuple):
    """A format. Its code is named as "module:name", and is imported only when a file needs it.

    kind: A "document" is a whole file, and a "table" has one in each row. A "corpus" holds
        labelled documents, and "records" may. A "result" is only written.
    suffixes: The first is the one that is written.
    reader: For a document, a function from its text to a `prose.Reading`. Otherwise, a function
        from a `formats.records.OpenSource` to its Records.
    beginning: A pattern for the start of a file whose suffix does not give its format.
    writer: A function from labelled Documents and `formats.parsing.Writing` to a file's bytes.
    output: The class in `formats.writing` with which `annotate` writes the format.
    """

    name: str
    kind: Literal["document", "table", "records", "corpus", "result"]
    suffixes: tuple[str, ...] = ()
    reader: str = ""
    beginning: str = ""
    writer: str = ""
    output: str = ""

    @property
    def holds_labels(self) -> bool:
        return self.kind in ("records", "corpus")


# Beginnings are tried in this order, so the surest come first.
_TABLE = [
    Format("text", "document", (".txt", ".text"), "documents.prose:read_text"),
    Format(
        "conll",
        "corpus",
        (".conll", ".key", ".response"),
        "formats.conll:read_conll",
        beginning=r"(?:#.*\n)*?#[ \t]*begin document\b",
        writer="formats.conll:write_conll",
        output="CorpusWriter",
    ),
    Format(
        "conllu",
        "corpus",
        (".conllu",),
        "formats.corefud:read_corefud",
        beginning=r"(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n",
        writer="formats.corefud_writing:write_corefud",
        output="CorpusWriter",
    ),
    Format(
        "jsonl",
        "records",
        (".jsonl", ".jsonlines", ".ndjson", ".json"),
        "formats.jsonl:read_jsonl",
        writer="formats.jsonl:write_jsonl",
        output="JsonLinesWriter",
    ),
    Format(
        "jsonl-tokens",
        "result",
        (".jsonlines",),
        writer="formats.jsonl:write_token_jsonl",
        output="CorpusWriter",
    ),
    # brat's output is a folder, which `formats.brat.write_brat` fills.
    Format("brat", "corpus", (".ann",), "formats.brat:read_brat", output="BratWriter"),
    Format(
        "spacy",
        "corpus",
        (".spacy",),
        "formats.spacy_docs:read_docbin",
        writer="formats.spacy_docs:write_docbin",
        output="DocBinWriter",
    ),
    Format("vtt", "document", (".vtt",), "documents.readers.transcript:read_vtt", r"WEBVTT\b"),
    Format(
        "srt",
        "document",
        (".srt",),
        "documents.readers.transcript:read_srt",
        beginning=r"\d+\s+\d+:\d\d:\d\d[,.]\d+ ?-->",
    ),
    Format(
        "html",
        "document",
        (".html", ".htm", ".xhtml"),
        "documents.readers.web_page:read_html",
        beginning=r"(?i:<(?:!doctype html|\?xml|!--"
        r"|(?:html|head|body|div|p|h1|article|section)[\s>]))",
        output="HtmlWriter",
    ),
    Format(
        "email",
        "document",
        (".eml",),
        "documents.readers.mail:read_email",
        beginning=r"(?:From .*\n)?(?=(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*)*?(?i:from):.*@)"
        r"(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*){2}",
    ),
    Format(
        "markdown",
        "document",
        (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"),
        "documents.readers.markdown:read_markdown",
        beginning=r"(?s:(?:.*\n)?```.*\n```|.*\]\(https?://)|#{1,6} \w.*\n\r?\n"
        r"|---\r?\n\w+: ",
    ),
    Format("transcript", "document", (), "documents.readers.transcript:read_transcript"),
    Format(
        "csv",
        "table",
        (".csv",),
        "formats.tables:read_table",
        beginning=r'(?i:(?=(?:.*[,;\t])?"?text"?[,;\t\r\n]))[\w"-]+(?:[,;\t][\w"-]+)+\r?\n',
    ),
    Format("tsv", "table", (".tsv",), "formats.tables:read_table"),
    Format("chains", "result", (".txt",), output="ChainsWriter"),
    Format("resolved", "result", (".txt",), output="ResolvedWriter"),
    Format("entities", "result", (".csv",), output="EntitiesWriter"),
    Format("quotations", "result", (".csv",), output="QuotationsWriter"),
]
FORMATS = {format.name: format for format in _TABLE}
INPUT_FORMATS = [format.name for format in _TABLE if format.reader]
DOCUMENT_FORMATS = [format.name for format in _TABLE if format.kind == "document"]
LABELLED_OUTPUTS = [format.name for format in _TABLE if format.writer or format.holds_labels]
ANNOTATED_OUTPUTS = [format.name for format in _TABLE if format.output]

_MARKITDOWN = "`markitdown FILE -o text.md` (pip install 'markitdown[all]')"
_PANDOC = "`pandoc FILE -t gfm -o text.md`"
# What we do not read: its name, its suffixes, its first bytes, and what converts it.
_UNREAD = [
    ("a PDF file", ".pdf", rb"\s*%PDF-\d", _MARKITDOWN),
    ("an RTF file", ".rtf", rb"\s*\{\\rtf", _PANDOC),
    ("a Word file", ".docx .docm .dotx", rb"PK\x03\x04.*word/", _MARKITDOWN),
    ("an Excel file", ".xlsx .xlsm .xls", rb"PK\x03\x04.*xl/work", _MARKITDOWN),
    ("a PowerPoint file", ".pptx", rb"PK\x03\x04.*ppt/", _MARKITDOWN),
    ("an Outlook message", ".msg", None, _MARKITDOWN),
    ("an old Word or Office file", ".doc .ppt", rb"\xd0\xcf\x11\xe0", "LibreOffice"),
    (
        "an OpenDocument file",
        ".odt .ods .odp .fodt",
        rb"PK\x03\x04.{26}mimetypeapplication/vnd",
        "LibreOffice",
    ),
    ("an EPUB book", ".epub", rb"PK\x03\x04.{26}mimetypeapplication/epub", _PANDOC),
    ("a LaTeX file", ".tex", rb"\s*\\documentclass", _PANDOC),
    ("a reStructuredText file", ".rst", None, _PANDOC),
    ("an Org file", ".org", None, _PANDOC),
    ("a Jupyter notebook", ".ipynb", None, _PANDOC),
    ("an AsciiDoc file", ".adoc .asciidoc", None, "`asciidoctor FILE`"),
    ("a SubStation Alpha file", ".ass .ssa", rb"\[Script Info\]", "`ffmpeg -i FILE text.srt`"),
]


def refuse_unread_format(name: str, suffix: str, head: bytes) -> None:
    """Raise a BpmError if a file's first bytes or its suffix give a format that we do not read."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    found = [row for row in _UNREAD if row[2] and re.match(row[2], head, re.DOTALL)]
    found += [row for row in _UNREAD if suffix.lower() in row[1].split()]
    if found:
        kind, _, _, converter = found[0]
        raise BpmError(
            f"{name} is {kind}, which spacy-bpm does not read. Get its text with {converter}."
        )


def code_at(place: str) -> Any:
    """Return the function or class that the table names."""
    return pkgutil.resolve_name(f"spacy_bpm.{place}")


def format_by_name(path: Path) -> Format | None:
    """Return the format that is read from a file with this suffix."""
    suffix = path.suffix.lower()
    # OntoNotes' files end in ".v4_gold_conll" and the like.
    suffix = ".conll" if suffix.endswith("_conll") else suffix
    return next((format for format in _TABLE if format.reader and suffix in format.suffixes), None)


def check_document_format(name: str) -> None:
    if name not in DOCUMENT_FORMATS:
        known = ", ".join(DOCUMENT_FORMATS)
        raise BpmError(f"The format {name!r} is unknown. Give one of: {known}.")
