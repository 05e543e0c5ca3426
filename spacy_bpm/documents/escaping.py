"""Write new words so that a document's format reads them as words."""

import html
import re
from collections.abc import Sequence

# What would open inline markup, and what would open a block at the start of a line.
MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^#|^[-+=](?!\w)|(?<=^\d)[.)](?!\S)")
SUBRIP_MARK = re.compile(r"-->|<(?=/?[A-Za-z])|\{(?=\\)")


def escape(text: str, escapes: Sequence[str]) -> str | None:
    """Return `text` after each of the named escapes, or None if it cannot be written there.

    Docs store these names, so each must keep its meaning.
    """
    for name in escapes:
        kind, _, charset = name.partition(":")
        if kind == "markdown":
            text = MARKDOWN_MARK.sub(r"\\\g<0>", text)
        elif kind == "html":
            text = html.escape(text, quote=False)
        elif kind == "ascii-html":
            text = html.escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()
        elif kind == "srt":
            if SUBRIP_MARK.search(text):  # The format has no escapes.
                return None
        else:
            try:
                data = text.encode(charset)
            except UnicodeError:
                return None
            if kind == "quoted-printable":
                text = "".join(chr(b) if 32 <= b < 127 and b != 61 else f"={b:02X}" for b in data)
    return text
