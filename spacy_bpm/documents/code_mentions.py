"""Take code and addresses out of the chains, once they have drawn the pronouns that mean them."""

from spacy.tokens import Doc

from ..spans.members import read_plurals, write_plurals
from ..spans.store import StoredChain, last_run, read_chains, write_chains
from ..util.arrays import Bools
from .transfer import stored_chain


def drop_code_mentions(doc: Doc, is_code: Bools) -> None:
    """Remove the mentions headed by a token that `is_code` marks, and entities that hold one."""
    if not is_code.any():
        return

    def is_prose(start: int, end: int) -> bool:
        return not (is_code[start:end].any() and is_code[doc[start:end].root.i])

    if doc.has_annotation("ENT_IOB"):
        doc.set_ents([e for e in doc.ents if not is_code[e.start : e.end].any()])
    for i in is_code.nonzero()[0].tolist():
        if doc[i].pos_ == "PROPN":  # The tagger saw a name in the code's place.
            doc[i].pos_ = "X"
    run = last_run(doc)
    plurals = read_plurals(doc, run.prefix)
    chains = []
    for chain in read_chains(doc, run.prefix):
        kept = [i for i, b in enumerate(zip(chain.starts, chain.ends, strict=True)) if is_prose(*b)]
        if len(kept) > 1 or len(kept) == len(chain.starts):
            chains.append(with_mentions(stored_chain(chain), kept))
    chains.sort(key=lambda chain: (chain.starts[0], -chain.ends[0]))
    write_plurals(doc, [p for p in plurals if all(is_prose(*m) for m in p.members)], run.prefix)
    write_chains(doc, chains, *run)


def with_mentions(chain: StoredChain, kept: list[int]) -> StoredChain:
    """Return the chain with only the mentions `kept`. A link to another mention is lost."""
    chain = StoredChain(*([f[i] for i in kept] if isinstance(f, list) else f for f in chain))  # type: ignore[arg-type]
    places = {old: new for new, old in enumerate(kept)}
    return chain._replace(antecedents=[places.get(old, -1) for old in chain.antecedents or []])
