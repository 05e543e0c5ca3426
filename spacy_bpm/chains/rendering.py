"""Chains as one HTML page that needs no script and makes no request."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from spacy.tokens import Doc

from ..errors import BpmError
from ..spans.members import StoredPlural
from .chain import Chain, named_members
from .index import Entry, index_of

# Hues far enough apart to tell neighbouring chains apart; the number settles the rest.
HUES = (210, 28, 135, 330, 52, 268, 178, 0, 88, 238, 300, 195)
LONGEST_QUOTE = 60
# Each chain that lights up as a whole costs a style rule, which on a book would stall the browser.
LIT_MENTIONS = 3000
LIT_CHAINS = 100
LEGEND_CHAINS = 12
# A browser lays out a whole block again at each hover, so a long text is cut at line ends.
BLOCK_SIZE = 3000

# Every rule is scoped to .bpm, since a notebook puts this style into its own page.
STYLE = """
.bpm{font:16px/2.3 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:46em;
 margin:0 auto;padding:1em 1.5em 5.5em}
.bpm h2{font-size:1.1em;line-height:1.4;margin:0 0 .6em;overflow-wrap:anywhere}
.bpm .bpm-text{white-space:pre-wrap;overflow-wrap:break-word;position:relative}
.bpm .bpm-text p{margin:0}
.bpm mark{color:inherit;background:hsl(var(--h) 85% 89%);border:1px solid hsl(var(--h) 55% 52%);
 border-radius:.35em;padding:calc(.06em + var(--d,0)*.15em) .25em}
.bpm mark::after{content:attr(data-chain);font-size:.68em;font-weight:700;line-height:1;
 margin-left:.3em;color:hsl(var(--h) 75% 25%)}
.bpm mark.bpm-plural{background:#f3f4f6;border:1px dashed #57606a}
.bpm mark.bpm-plural::after{color:#57606a}
.bpm mark[data-tip]{cursor:default}
.bpm mark[data-tip]:is(:hover,:focus):not(:has(mark:hover))::before{content:attr(data-tip);
 position:absolute;z-index:9;margin-top:2.6em;width:max-content;max-width:19em;
 padding:.5em .8em;border-radius:.4em;background:#1b1f24;color:#fff;font-size:13px;
 line-height:1.5;white-space:pre-line;pointer-events:none}
@supports (position-area:bottom){
 .bpm mark[data-tip]:is(:hover,:focus):not(:has(mark:hover)){anchor-name:--bpm;anchor-scope:--bpm}
 .bpm mark[data-tip]:is(:hover,:focus):not(:has(mark:hover))::before{position:fixed;
  position-anchor:--bpm;position-area:bottom span-right;margin:.4em 0;
  position-try-fallbacks:flip-inline,flip-block,flip-inline flip-block}}
.bpm ul{list-style:none;display:flex;flex-wrap:wrap;gap:0 1.2em;margin:0 0 .8em;
 padding:0 0 .6em;border-bottom:1px solid #d8dde3;font-size:.85em}
.bpm ul small{color:#57606a}
.bpm details summary{color:#57606a;font-size:.85em;cursor:pointer}
"""
# These stop a notebook from typesetting the text between two dollar signs.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
PAGE_END = "</body>\n</html>\n"


class Html(str):
    """A page of HTML, which a notebook shows inline."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(self)


def render(doc: Doc) -> Html:
    """Return one self-contained HTML page that shows the Doc with its chains marked."""
    if not isinstance(doc, Doc):
        raise BpmError(
            f"render takes a Doc, not {type(doc).__name__}. "
            "Run the pipeline first: render(nlp(text))."
        )
    return Html("".join(page_pieces([(None, doc)])))


def page_pieces(docs: Iterable[tuple[str | None, Doc]]) -> Iterator[str]:
    """Yield, a piece at a time, one page that shows each Doc under its title."""
    yield page_start()
    for title, doc in docs:
        yield section(doc, title)
    yield PAGE_END


def page_start() -> str:
    """Return the head of a page, with the style that its sections need."""
    # The pointer is also over every outer mention, whose chain must not light up.
    marks = (f'[data-lit="{rank}"]' for rank in range(LIT_CHAINS))
    lit = ",".join(f".bpm-lit:has({mark}:hover):not(:has({mark} :hover)) {mark}" for mark in marks)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width,initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n<title>Coreference chains</title>\n'
        f"<style>{STYLE}{lit}{{background:hsl(var(--h) 90% 76%);"
        "box-shadow:0 0 0 1px hsl(var(--h) 60% 35%)}\n</style>\n</head>\n<body>\n"
    )


def section(doc: Doc, title: str | None = None) -> str:
    """Return the HTML of one Doc, which goes between `page_start()` and `PAGE_END`."""
    if view := index_of(doc, thorough=True).view:
        doc = view.doc
    entries = index_of(doc).entries
    longest = sorted(entries, key=len, reverse=True)
    is_lit = sum(map(len, entries)) <= LIT_MENTIONS
    ranks = {entry: rank for rank, entry in enumerate(longest[:LIT_CHAINS]) if is_lit}
    heading = "" if title is None else f"<h2>{escape(title)}</h2>\n"
    shown = set(longest[:LEGEND_CHAINS])
    legend = _legend(doc, [entry for entry in entries if entry in shown], ranks)
    if rest := [entry for entry in entries if entry not in shown]:
        more = f"<summary>{len(rest)} more</summary>{_legend(doc, rest, ranks)}"
        legend += f"<details>{more}</details>\n"
    text = "".join(_marked_text(doc, entries, ranks))
    start = f'<section class="bpm{" bpm-lit" if is_lit else ""} {NO_MATHS}">\n'
    body = f'<div class="bpm-text" lang="{escape(doc.lang_)}" dir="auto"><p>{text}</p></div>'
    return f"{start}{heading}{legend}{body}\n</section>\n"


def _legend(doc: Doc, entries: list[Entry], ranks: dict[Entry, int]) -> str:
    items = "".join(
        f"<li><mark {_chain_attributes(entry, ranks, 0)}>{escape(_label(doc, entry))}</mark>"
        f" <small>×{len(entry)}</small></li>"
        for entry in entries
    )
    return f"<ul>{items}</ul>\n" if items else ""


class _Mark(NamedTuple):
    """A mention to draw, in character offsets. A plural in no chain has no entry."""

    start: int
    end: int
    entry: Entry | None
    tip: str
    members: str = ""


def _marks(doc: Doc, text: str, entries: list[Entry]) -> Iterator[_Mark]:
    index = index_of(doc)
    for entry in entries:
        chain, label = entry.chain, _label(doc, entry)
        for i, bounds in enumerate(zip(chain.starts, chain.ends, strict=True)):
            tip = _tip(text, entry, i, label)
            if plural := index.plural_by_bounds.get(bounds):
                tip += f"\nMembers: {_members(doc, plural)}"
            yield _Mark(chain.start_chars[i], chain.end_chars[i], entry, tip)
    for plural in index.plurals:
        if (plural.start, plural.end) not in index.by_bounds:
            span, members = doc[plural.start : plural.end], _members(doc, plural)
            tip = f"Members: {members}\nConfidence: {_figure(plural.confidence)}"
            yield _Mark(span.start_char, span.end_char, None, tip, members)


def _marked_text(doc: Doc, entries: list[Entry], ranks: dict[Entry, int]) -> Iterator[str]:
    text = doc.text
    mentions = sorted(_marks(doc, text, entries), key=lambda mark: (mark.start, -mark.end))
    heights = _heights([(mark.start, mark.end) for mark in mentions])
    opened: list[tuple[int, str]] = []
    position = block = 0

    def advance(target: int) -> Iterator[str]:
        nonlocal position, block
        while opened and (end := min(end for end, _ in opened)) <= target:
            yield escape(text[position:end])
            position = end
            # Elements cannot cross, so a mention that outlasts an outer one is opened again.
            depth = next(depth for depth, mention in enumerate(opened) if mention[0] == end)
            yield "</mark>" * (len(opened) - depth)
            opened[depth:] = [mention for mention in opened[depth:] if mention[0] > end]
            yield from (tag for _, tag in opened[depth:])
        cut = 0 if opened else text.rfind("\n", max(position, block + BLOCK_SIZE), target) + 1
        if cut:
            yield escape(text[position:cut]) + "</p><p>"
            position = block = cut
        yield escape(text[position:target])
        position = target

    for (start, end, entry, tip, members), height in zip(mentions, heights, strict=True):
        yield from advance(start)
        if entry is None:
            attributes = f'class="bpm-plural" data-chain="{escape(members)}" style="--d:{height}"'
        else:
            attributes = _chain_attributes(entry, ranks, height)
        tag = f'<mark {attributes} data-tip="{escape(tip)}" tabindex="-1">'
        opened.append((end, tag))
        yield tag
    yield from advance(len(text))


def _heights(bounds: list[tuple[int, int]]) -> list[int]:
    """Count the levels inside each mention, so that an outer box can be the taller."""
    heights = [0] * len(bounds)
    outer: list[int] = []
    for i, (start, _) in enumerate(bounds):
        outer = [j for j in outer if bounds[j][1] > start]
        for level, j in enumerate(reversed(outer), 1):
            heights[j] = max(heights[j], min(level, 3))
        outer.append(i)
    return heights


def _chain_attributes(entry: Entry, ranks: dict[Entry, int], height: int) -> str:
    number = entry.chain.number
    style = f"--h:{HUES[(number - 1) % len(HUES)]};--d:{height}"
    lit = f' data-lit="{ranks[entry]}"' if entry in ranks else ""
    return f'data-chain="{number}"{lit} style="{style}"'


def _label(doc: Doc, entry: Entry) -> str:
    chain = Chain(doc, entry)
    name, speaker = _shorten(chain.name), chain.speaker
    main = chain.main
    plural = index_of(doc).plural_by_bounds.get((main.start, main.end))
    note = _members(doc, plural) if plural else speaker
    return f"{name} ({note})" if note and note != name else name


def _members(doc: Doc, plural: StoredPlural) -> str:
    return " + ".join(_shorten(name) for _, name in named_members(doc, plural))


def _figure(confidence: float | None) -> str:
    return "unknown" if confidence is None else f"{confidence:.2f}"


def _tip(text: str, entry: Entry, i: int, label: str) -> str:
    chain = entry.chain
    lines = [f"Chain {chain.number}: {label}"]
    antecedent, confidence = chain.antecedents[i], chain.confidences[i]
    if antecedent < 0:
        return f"{lines[0]}\nFirst mention"
    words = text[chain.start_chars[antecedent] : chain.end_chars[antecedent]]
    lines.append(f"Antecedent: {_shorten(words)}")
    lines.append(f"Confidence: {_figure(confidence)}")
    if chain.name_confidences[i] is not None:
        lines.append(f"Confidence of the name: {_figure(chain.name_confidences[i])}")
    return "\n".join(lines)


def _shorten(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
