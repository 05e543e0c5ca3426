"""Docs made from texts with their chains written in."""

from scripts.markup import parse_markup, read_cases

__all__ = ["chains", "marked_doc", "parse_markup", "read_cases"]


def marked_doc(nlp, markup, prefix="coref_clusters"):
    """The Doc that `nlp` makes of the text, with the marked chains set by hand."""
    text, chains = parse_markup(markup)
    doc = nlp(text)
    for number, chain in enumerate(chains, 1):
        spans = [doc.char_span(start, end) for start, end in chain]
        assert None not in spans, f"a mention is off the token boundaries in {markup!r}"
        doc.spans[f"{prefix}_{number}"] = spans
    return doc


def chains(doc):
    return [[span.text for span in chain] for chain in doc._.bpm_chains]
