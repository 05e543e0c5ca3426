"""Tell an input's format from its suffix and its first lines."""

import re

from ...documents.prose import lines_of

FORMAT_OF_SUFFIX = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".vtt": "vtt",
    ".srt": "srt",
    ".eml": "email",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonlines": "jsonl",
}
CORPUS_FORMATS = ("conll", "conllu", "brat", "spacy")
TEXT_SUFFIXES = (".txt", ".text")
TABLE_FORMATS = ("csv", "tsv")

# How each format begins, for an input whose suffix does not say.
BEGINNINGS = {
    "conll": r"(?:#.*\n)*?#[ \t]*begin document\b",
    "conllu": r"(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n",
    "vtt": r"WEBVTT\b",
    "srt": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ ?-->",
    "html": r"(?i:<(?:!doctype html|\?xml|!--|(?:html|head|body|div|p|h1|article|section)[\s>]))",
    "email": r"(?:From .*\n)?(?=(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*)*?(?i:from):.*@)"
    r"(?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*){2}",
    "markdown": r"(?s:(?:.*\n)?```.*\n```|.*\]\(https?://)|#{1,6} \w.*\n\r?\n",
    "csv": r'(?i:(?=(?:.*[,;\t])?"?text"?[,;\t\r\n]))[\w"-]+(?:[,;\t][\w"-]+)+\r?\n',
}
OBJECT_START = re.compile(r'\s*\{\s*["}]')
INDENTED_JSON = re.compile(r'\s*(\[\s*\{\s*|\{[ \t]*[\r\n]\s*)"')
FIRST_CHARACTERS = 16_000


def guess_format(start: str) -> str:
    """Return the format of a document or table that begins so."""
    from ...documents.readers.transcript import looks_like_transcript

    start = start[:FIRST_CHARACTERS].lstrip()
    for name, beginning in BEGINNINGS.items():
        if re.match(beginning, start):
            return name
    return "transcript" if looks_like_transcript(lines_of(start)) else "text"


def looks_like_json_lines(start: str) -> bool:
    is_object = [bool(OBJECT_START.match(line)) for line in start.split("\n") if line.strip()]
    return any(is_object) and (is_object[0] or 2 * sum(is_object) >= len(is_object))
