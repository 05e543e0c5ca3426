"""Texts with their chains written in: "{Greta|1} phoned {{her|1} dentist|2}."."""

import re


def parse_markup(markup):
    """The plain text, and each chain's (start, end) in characters, by first mention."""
    text, opened, chains = "", [], {}
    for piece in re.split(r"(\{|\|\w+\})", markup):
        if piece == "{":
            opened.append(len(text))
        elif re.fullmatch(r"\|\w+\}", piece):
            chains.setdefault(piece[1:-1], []).append((opened.pop(), len(text)))
        else:
            text += piece
    assert not opened, f"unclosed brace in {markup!r}"

    def outer_first(bounds):
        return bounds[0], -bounds[1]

    ordered = [sorted(chain, key=outer_first) for chain in chains.values()]
    return text, sorted(ordered, key=lambda chain: outer_first(chain[0]))


def marked_doc(nlp, markup, prefix="coref_clusters"):
    """The Doc that `nlp` makes of the text, with the marked chains set by hand."""
    text, chains = parse_markup(markup)
    doc = nlp(text)
    for number, chain in enumerate(chains, 1):
        spans = [doc.char_span(start, end) for start, end in chain]
        assert None not in spans, f"a mention is off the token boundaries in {markup!r}"
        doc.spans[f"{prefix}_{number}"] = spans
    return doc


def read_cases(path):
    """The rows of a tab-separated file of cases, without its comments."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
