"""Where quotations lie, since "I" and "my" mean someone else inside one."""

from bisect import bisect_right

from spacy.tokens import Doc

LONGEST_QUOTATION = 300  # In tokens. A mark that is never closed must not swallow the text.
# The marks that close each opening mark, in the habits of any language.
CLOSERS = {
    opening: closing.split()
    for opening, closing in [
        *[('"', '"'), ("'", "'"), ("``", "''"), ("“", "”"), ("‘", "’"), ("«", "»")],
        *[("„", "“ ”"), ("「", "」")],
    ]
}


def quotation_edges(doc: Doc) -> list[int]:
    """Return the token at which each outer quotation starts and the one after its end, in turn."""
    edges = []
    closer = None
    is_after_space = True
    for token in doc:
        text = token.text
        if closer is None:
            is_closing = text == '"' and not is_after_space and bool(token.whitespace_)  # 5" nail
            if (
                text in CLOSERS
                and not is_closing
                and (text != "'" or (is_after_space and not token.whitespace_))
            ):
                closer = CLOSERS[text]
                edges.append(token.i)
        elif (
            (text in closer and token.tag_ != "POS")
            or text.count("\n") > 1
            or token.i - edges[-1] >= LONGEST_QUOTATION
        ):
            closer = None
            edges.append(token.i + 1)
        is_after_space = bool(token.whitespace_) or text.isspace()
    return edges


def quotation_at(edges: list[int], i: int) -> int:
    """Return a number for the quotation that holds token `i`, or 0 outside any."""
    place = bisect_right(edges, i)
    return place if place % 2 else 0
