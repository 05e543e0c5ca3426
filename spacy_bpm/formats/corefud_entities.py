"""Express a document's chains as CorefUD's `Entity` and `SplitAnte` attributes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from .brackets import brackets_by_token, without_crossing
from .document import Document, Offsets, TokenMention
from .plural_links import with_members_in_chains
from .report import Report
from .trees import Tree

ENTITY_FIELDS = "eid-etype-head-other"
# The validator accepts only these types, and one for each entity.
_ENTITY_TYPES = {
    "person": ("per",),
    "place": ("loc", "gpe", "fac", "location"),
    "organization": ("org", "organisation"),
    "object": ("product", "veh"),
    "time": ("date",),
    "number": ("cardinal", "ordinal", "quantity", "money", "percent"),
    **dict.fromkeys(("animal", "plant", "substance", "abstract", "event", "other", ""), ()),
}
_TYPE_OF_LABEL = {label: type for type, more in _ENTITY_TYPES.items() for label in (type, *more)}


def entity_attributes(
    document: Document, tree: Tree, nodes: list[tuple[int, int]], ids: Iterator[str], report: Report
) -> dict[int, list[str]]:
    """Return the attributes for the MISC column of each word that needs any.

    `nodes` has each word's sentence and its position among that sentence's words and empty
    nodes. `ids` gives the entities their ids, which must be unique in the whole file.
    """
    chains: dict[str, list[TokenMention]] = {}
    entity_of: dict[Offsets, str] = {}
    for chain in tree.chains(with_members_in_chains(document), report):
        within = [m for m in chain if nodes[m.start][0] == nodes[m.end - 1][0]]
        unshared = [mention for mention in within if mention[:2] not in entity_of]
        report.dropped.update(across=len(chain) - len(within), shared=len(within) - len(unshared))
        if kept := without_crossing(unshared, report):
            id = next(ids)
            entity_of.update((mention[:2], id) for mention in kept)
            chains[id] = list(_described(id, kept, document, tree, nodes))
    attributes = defaultdict(list)
    for word, brackets in brackets_by_token(chains.items(), report).items():
        attributes[word].append("Entity=" + "".join(b.written(b.label) for b in brackets))
    for word, links in _split_links(document, tree, entity_of).items():
        attributes[word].append("SplitAnte=" + ",".join(links))
    return attributes


def _described(
    id: str, chain: list[TokenMention], document: Document, tree: Tree, nodes: list[tuple[int, int]]
) -> Iterator[TokenMention]:
    """Yield each mention with the text of its opening bracket as its label."""
    labels = Counter(mention.label for mention in chain if mention.label)
    type = _TYPE_OF_LABEL.get(max(labels, key=labels.__getitem__, default="").lower(), "other")
    for start, end, label in chain:
        named = document.heads.get((tree.words[start].start, tree.words[end - 1].end))
        candidates = [i for i in range(start, end) if tree.words[i][:2] == named]
        head = tree.head(candidates or range(start, end))
        fields = [id, type, str(nodes[head][1] - nodes[start][1] + 1)]
        if label != type:
            fields.append("label:" + quote(label, safe="").replace("-", "%2D"))
        yield TokenMention(start, end, "-".join(fields))


def _split_links(
    document: Document, tree: Tree, entity_of: dict[Offsets, str]
) -> dict[int, list[str]]:
    """Return links such as "e4<e19" by the first word of the plural. An entity gets them once."""

    def entity(start: int, end: int) -> str | None:
        span = tree.span(start, end)
        return entity_of.get((span.start, span.stop))

    links: dict[int, list[str]] = defaultdict(list)
    done: set[str | None] = {None}
    for plural in document.plurals:
        own = entity(plural.start, plural.end)
        members = [
            id for id in dict.fromkeys(entity(*m) for m in plural.members) if id and id != own
        ]
        if own not in done and len(members) > 1:
            done.add(own)
            links[tree.span(plural.start, plural.end).start] += [f"{id}<{own}" for id in members]
    return links
