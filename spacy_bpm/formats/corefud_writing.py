"""Write CoNLL-U that the UD validator and udapi accept, with CorefUD's attributes."""

import itertools
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, groupby, islice, pairwise
from urllib.parse import quote

from ..util.text import counted, one_line, printable, some_of
from .brackets import brackets_by_token, dropping, without_crossing
from .conll import title_of, usual_title
from .corefud import (
    ENTITY_FIELDS,
    FIELDS_COMMENT,
    OTHER_LABELS,
    OTHER_NOTES,
    spacing,
    split_columns,
    split_comment,
)
from .document import (
    Document,
    Offsets,
    Original,
    TokenIndex,
    TokenMention,
    Word,
    with_members_in_chains,
)
from .parsing import Writing, with_tokens
from .report import Report
from .trees import Tree, has_tree, syntax_of

_COREFERENCE_ATTRIBUTES = ("Entity=", "SplitAnte=", "Split=", "Bridge=")
_UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum vocative xcomp"
)
_IS_UPOS, _IS_RELATION = frozenset(_UPOS.split()), frozenset(_RELATIONS.split())
_FEATURE = re.compile(
    r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*"
)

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


def write_corefud(documents: Iterable[Document], writing: Writing) -> Iterator[bytes]:
    """Yield the lines of each document.

    A document from a CoNLL-U file keeps its lines, with its chains in place of the old ones.
    Unless `as_read` is set, lines that lack a tree or a sentence's id or text are made anew,
    and a sentence whose id is taken gets another.
    """
    base, report, as_read, _ = writing
    taken_ids: set[str] = set()
    entity_ids = _new_entity_ids(taken_ids)
    sentence_ids: set[str] = set()
    empty = []
    documents = with_tokens(documents, base)
    first_two = list(islice(documents, 2))
    for document in itertools.chain(first_two, documents):
        original = document.original_in("conllu")
        if not document.tokens:
            empty.append(document.name)
            continue
        if not (original and (as_read or _is_complete(original, document))):
            original = _new_lines(document, sentence_ids)
            if not has_tree(document):
                report.treeless.append(document.name)
            if OTHER_NOTES in document.extras:
                report.leave(OTHER_NOTES, document.name)
        elif as_read:
            sentence_ids.update(_sentence_ids(original).values())
        else:
            original = _with_free_ids(original, document, sentence_ids)
        # Without a "newdoc", a file's sentences would run on from those of the file before it.
        if len(first_two) > 1 or not as_read:
            original = _with_newdoc(original, document)
        if original.labelling == document.labelling and taken_ids.isdisjoint(original.entity_ids):
            taken_ids |= original.entity_ids
            report.restore(document.name)
            yield _with_chains(original, document, None, report).encode()
            continue
        if OTHER_LABELS in document.extras:
            report.leave(OTHER_LABELS, document.name)
        yield _with_chains(original, document, entity_ids, report).encode()
    if empty:
        report.notes.append(
            f"Left out {counted(len(empty), 'document')} without a word, which CoNLL-U cannot "
            f"hold: {some_of(empty)}."
        )


def _new_entity_ids(taken: set[str]) -> Iterator[str]:
    for number in count(1):
        if (id := f"e{number}") not in taken:
            taken.add(id)
            yield id


def _is_complete(original: Original, document: Document) -> bool:
    keys = [split_comment(line)[0] for line in original.lines]
    comments = keys.count("sent_id") == keys.count("text") == len(document.sentence_starts)
    is_parsed = all(word.deprel and word.upos for word in syntax_of(document))
    # The marks that only our own comments can hold are not in a foreign file's lines.
    is_marked = ("partial" in keys) == document.partial and "newdoc" not in keys
    return comments and is_parsed and is_marked


def _sentence_ids(original: Original) -> dict[int, str]:
    """Return each sentence's id by the index of its line."""
    comments = enumerate(map(split_comment, original.lines))
    return {place: value for place, (key, value) in comments if key == "sent_id"}


def _with_free_ids(original: Original, document: Document, taken: set[str]) -> Original:
    """Replace the ids that earlier sentences have, as when each file numbers its own from 1."""
    lines, free_ids = list(original.lines), _free_ids(document, taken)
    for place, id in _sentence_ids(original).items():
        if id in taken:
            lines[place] = f"# sent_id = {(id := next(free_ids))}"
        taken.add(id)
    return original._replace(lines=lines)


def _free_ids(document: Document, taken: set[str]) -> Iterator[str]:
    stem = one_line(document.name, "_").replace("/", "_")  # A slash marks parallel treebanks.
    return (id for number in count(1) if (id := _valid(f"{stem}-{number}")) not in taken)


def _with_newdoc(original: Original, document: Document) -> Original:
    if any(split_comment(line)[0] in ("newdoc", "newdoc id") for line in original.lines):
        return original
    lines = [_valid(f"# newdoc id = {one_line(document.name)}"), *original.lines]
    return original._replace(lines=lines, words=[(i + 1, word) for i, word in original.words])


def _valid(text: str) -> str:
    """Return text that the validator accepts. It takes U+FFFD for a sign of a broken encoding."""
    return unicodedata.normalize("NFC", text).replace("\ufffd", "?")


def _with_chains(
    original: Original, document: Document, entity_ids: Iterator[str] | None, report: Report
) -> str:
    """Return the lines with the document's chains, or without `entity_ids` with their own."""
    sentences = _sentences(original.lines)
    nodes = {}
    for number, places in enumerate(sentences):
        ids = [(place, original.lines[place].split()[0]) for place in places]
        rows = [place for place, id in ids if not id.startswith("#") and "-" not in id]
        nodes.update({place: (number, position) for position, place in enumerate(rows)})
    word_at = {place: word for word, (place, _) in enumerate(original.words)}
    tree = Tree(syntax_of(document))
    positions = [nodes[place] for place in word_at]
    attributes = None
    if entity_ids is not None:
        attributes = entity_attributes(document, tree, positions, entity_ids, report)
    keys = [split_comment(line)[0] for line in original.lines]
    declare_at = next((i + 1 for i, key in enumerate(keys) if key in ("newdoc", "newdoc id")), 0)
    lines = []
    for places in sentences:
        for place in places:
            if place == declare_at:
                lines.append(f"# global.Entity = {ENTITY_FIELDS}")
            if keys[place] is None:
                own = None if attributes is None else attributes.get(word_at.get(place, -1), [])
                lines.append(_row(original.lines[place], own))
            elif keys[place] != "global.Entity":
                lines.append(printable(original.lines[place].replace("\t", " ")))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _sentences(lines: list[str]) -> list[range]:
    """Return the range of lines of each sentence, comments included."""
    starts, has_word, after_row = [0], False, 0
    for place, line in enumerate(lines):
        if line.startswith("#"):
            continue
        id = line.split()[0]
        if has_word and (id == "1" or id.startswith(("1-", "0."))):
            starts.append(after_row)
            has_word = False
        has_word, after_row = has_word or id.isdecimal(), place + 1
    return [range(*pair) for pair in pairwise([*starts, after_row])]


def _row(line: str, attributes: list[str] | None) -> str:
    *columns, misc = split_columns(line)
    replaced = () if attributes is None else _COREFERENCE_ATTRIBUTES
    kept = [a for a in misc.split("|") if a != "_" and not a.startswith(replaced)]
    for attribute in attributes or ():
        # Treebanks keep the attributes in alphabetical order.
        kept.insert(sum(other.lower() < attribute.lower() for other in kept), attribute)
    return "\t".join(map(printable, [*columns, "|".join(kept) or "_"]))


def _new_lines(document: Document, sentence_ids: set[str]) -> Original:
    """Lay out a document as CoNLL-U without chains. `sentence_ids` holds the ids in use."""
    words = syntax_of(document)
    index = TokenIndex([word[:2] for word in words])
    speakers = index.speakers(document.turns)
    lines = _document_comments(document)
    places = []
    free_ids = _free_ids(document, sentence_ids)
    for sentence in _sentence_ranges(document, index, speakers):
        sentence_ids.add(id := next(free_ids))
        speaker = speakers[sentence[0]]
        rows, text = [], ""
        arcs = _arcs(words, sentence)
        for (start, end), group in groupby(sentence, lambda i: words[i][:2]):
            own = list(group)
            following = words[own[-1] + 1].start if own[-1] + 1 < len(words) else None
            form = one_line(document.text[start:end])
            text += form + ("" if following == end else " ")
            misc = spacing(document.text, start, end, following, is_first=own[0] == 0)
            numbers = [i - sentence.start + 1 for i in own]
            if len(own) > 1:
                rows.append(([f"{numbers[0]}-{numbers[-1]}", form, *"_______"], misc))
            for i, number in zip(own, numbers, strict=True):
                other = [f"Speaker={quote(speakers[i] or '')}"] if speakers[i] != speaker else []
                columns = [str(number), *_tags(words[i], form if len(own) == 1 else None)]
                rows.append(([*columns, *arcs[i], "_"], other + (misc if len(own) == 1 else [])))
        lines.append(f"# sent_id = {id}")
        lines += [f"# speaker = {one_line(speaker)}"] if speaker else []
        lines.append(f"# text = {text.rstrip()}")
        for columns, misc in rows:
            places += [len(lines)] if columns[0].isdecimal() else []
            lines.append("\t".join([*columns, "|".join(misc) or "_"]))
    found = [(place, word[:2]) for place, word in zip(places, words, strict=True)]
    return Original("conllu", list(map(_valid, lines)), found, document.outline)


def _document_comments(document: Document) -> list[str]:
    # The CorefUD scorer keeps one document of each id, so each part needs an id of its own.
    comments = {
        "newdoc id": document.name,
        "part_of": document.id if document.id != document.name else None,
        "part": document.part,
        "conll_title": document.title if title_of(document) != usual_title(document) else None,
        "partial": "true" if document.partial else None,
    }
    lines = [f"# {key} = {one_line(value)}" for key, value in comments.items() if value]
    if document.fields:  # In ASCII, which the validator's normal form cannot change.
        lines.append(f"# {FIELDS_COMMENT} = {json.dumps(document.fields)}")
    return lines


def _sentence_ranges(
    document: Document, index: TokenIndex, speakers: list[str | None]
) -> list[range]:
    """Start a sentence at each new speaker too, and join those that a mention crosses."""
    breaks = {sentence.start for sentence in index.sentences(document.sentence_starts)}
    breaks.update(i for i in range(1, len(speakers)) if speakers[i] != speakers[i - 1])
    plurals = [bounds for plural in document.plurals for bounds in (plural[:2], *plural.members)]
    for start, end in [*plurals, *(m[:2] for mentions in document.chains for m in mentions)]:
        first, stop = index.covering(start, end)
        breaks.difference_update(range(first + 1, stop))
    return [range(*pair) for pair in pairwise([*sorted(breaks), len(speakers)])]


def _arcs(words: list[Word], sentence: range) -> dict[int, tuple[str, str]]:
    """Return each word's HEAD and DEPREL. Words with no head in the sentence hang from its root."""
    loose = [i for i in sentence if (head := words[i].head) is None or head not in sentence]
    root = min(loose, key=lambda i: words[i].head is not None)
    arcs = {root: ("0", "root")}
    for i in sentence:
        head, relation = words[i].head, words[i].deprel
        if head is not None and head in sentence:
            arcs[i] = str(head - sentence.start + 1), _relation(relation)
        elif i != root:
            is_root = head is None and relation
            arcs[i] = str(root - sentence.start + 1), "parataxis" if is_root else "dep"
    return arcs


def _relation(label: str) -> str:
    """Return a label that UD allows. One from another scheme becomes a subtype: "dep:pobj"."""
    main, *subtypes = re.findall("[a-z]+", label.lower()) or ["dep"]
    return ":".join([main, *subtypes[:1]] if main in _IS_RELATION else ["dep", main])


def _tags(word: Word, form: str | None) -> list[str]:
    features = sorted(filter(_FEATURE.fullmatch, word.feats.split("|")), key=str.lower)
    return [
        form or one_line(word.form),
        one_line(word.lemma) or "_",
        word.upos if word.upos in _IS_UPOS else "X",
        one_line(word.xpos, "_") or "_",
        "|".join(features) or "_",
    ]


def entity_attributes(
    document: Document, tree: Tree, nodes: list[tuple[int, int]], ids: Iterator[str], report: Report
) -> dict[int, list[str]]:
    """Return the attributes for the MISC column of each word that needs any.

    `nodes` has each word's sentence and its position among that sentence's words and empty
    nodes. `ids` gives the entities their ids, which must be unique in the whole file.
    """
    chains: dict[str, list[TokenMention]] = {}
    entity_of: dict[Offsets, str] = {}
    drop = dropping(document, tree.index, report)
    for chain in tree.chains(with_members_in_chains(document), report):
        allowed = []
        for mention in chain:
            if nodes[mention.start][0] != nodes[mention.end - 1][0]:
                drop("across", mention)
            elif mention[:2] in entity_of:
                drop("shared", mention)
            else:
                allowed.append(mention)
        if kept := without_crossing(allowed, drop):
            id = next(ids)
            entity_of.update((mention[:2], id) for mention in kept)
            chains[id] = list(_described(id, kept, document, tree, nodes))
    attributes = defaultdict(list)
    for word, brackets in brackets_by_token(chains.items(), drop).items():
        attributes[word].append("Entity=" + "".join(b.written(b.label) for b in brackets))
    for word, links in _split_links(document, tree, entity_of, report).items():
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
    document: Document, tree: Tree, entity_of: dict[Offsets, str], report: Report
) -> dict[int, list[str]]:
    """Return links such as "e4<e19" by the first word of the plural. An entity gets them once."""

    def entity(start: int, end: int) -> str | None:
        span = tree.span(start, end)
        return entity_of.get((span.start, span.stop))

    links: dict[int, list[str]] = defaultdict(list)
    done: dict[str, set[str]] = {}
    for plural in document.plurals:
        own = entity(plural.start, plural.end)
        members = [
            id for id in dict.fromkeys(entity(*m) for m in plural.members) if id and id != own
        ]
        if own and own not in done and len(members) > 1:
            done[own] = set(members)
            links[tree.span(plural.start, plural.end).start] += [f"{id}<{own}" for id in members]
        elif done.get(own or "") != set(members):
            report.leave("split antecedents", document.name, plural.start)
    return links
