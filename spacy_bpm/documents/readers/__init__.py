"""A reader for each format of document. `prose.Prose` is what they tell their findings to."""

import importlib

from ...errors import BpmError
from ..prose import Reading

# The module that has each format's `read_<format>`. They are imported on demand.
MODULES = {
    "markdown": "markdown",
    "html": "web_page",
    "transcript": "transcript",
    "vtt": "subtitles",
    "srt": "subtitles",
    "email": "mail",
}
FORMATS = ("text", *MODULES)


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise BpmError(f"The format {format!r} is unknown. Give one of: {', '.join(FORMATS)}.")


def read(text: str, format: str) -> Reading:
    """Return what the format's reader makes of a document. Plain text needs no reader."""
    if format == "text":
        return Reading([])
    module = importlib.import_module(f".{MODULES[format]}", __name__)
    return getattr(module, f"read_{format}")(text)
