"""What a JSON record holds beside its text and labels is the user's, and is passed on."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from ..chains.edits import Edit
from ..errors import BpmError
from ..hints.turns import Turn
from ..spans.store import GIVEN
from .document import Document, trimmed
from .jsonl_records import (
    CHAIN_FIELDS,
    Fields,
    as_bounds,
    doc_key,
    has_plurals,
    id_and_part,
    is_whole,
    turns_of,
    word_field,
)
from .report import Report

# What a reader takes for ours in any record, in one with character offsets, and in one with tokens.
_MARKS = ("bpm_version", "conll_title", "partial", "part_id")
CHARACTER_KEYS = (*_MARKS, "token_offsets", "sentence_starts")
TOKEN_KEYS = (*_MARKS, "token_ends", "subtoken_map", "sentence_map", "sent_id")


def keep_other_fields(document: Document, record: Fields, read: Collection[str | None]) -> None:
    """Give the document the record's fields, but those `read` and those that it holds anyway."""
    held = {"id": document.id, "part": document.part, "text": document.text}
    held["conll_title"] = document.title
    left = {*read, _plain_turns_field(record, document.text) if document.turns else None}
    document.fields |= {
        key: value
        for key, value in record.items()
        if key not in left and not (key in held and value in (None, held[key]))
    }


def layout_keys(record: Fields, document: Document, *, in_tokens: bool) -> set[str | None]:
    """Return the keys from which the document's tokens, sentences and marks were read."""
    if not in_tokens:
        return {*CHARACTER_KEYS}
    speakers = "speakers" if "speakers" in record else "speaker"
    key = "doc_key" if record.get("doc_key") == doc_key(document) else None
    return {*TOKEN_KEYS, word_field(record), speakers, key}


def label_keys(record: Fields) -> set[str]:
    """Return the keys that hold coreference labels. The same names may mean anything else."""
    keys = {key for key in CHAIN_FIELDS if _mentions_in(record.get(key)) is not None}
    others = {"plurals": has_plurals(record), "partial": isinstance(record.get("partial"), bool)}
    return keys | {key for key, is_ours in others.items() if is_ours}


def _mentions_in(chains: Any) -> list[Any] | None:
    """Return all the mentions of a field of chains, or None if it holds something else."""
    if not isinstance(chains, list):
        return None
    lists = [chain.get("mentions") if isinstance(chain, dict) else chain for chain in chains]
    if not all(isinstance(mentions, list) for mentions in lists):
        return None
    mentions = [mention for own in lists for mention in own or ()]
    return mentions if all(map(_is_mention, mentions)) else None


def _is_mention(item: Any) -> bool:
    if isinstance(item, dict):
        return {"start", "end"} <= item.keys()
    return isinstance(item, list) and len(item) in (2, 3) and all(map(is_whole, item[:2]))


def _plain_turns_field(record: Fields, text: str) -> str | None:
    """Return the key of the record's turns, unless they hold more than a Turn, such as times."""
    with suppress(BpmError):
        key = "turns" if turns_of({"turns": record.get("turns")}, text) else "speakers"
        bounds = {turn[:2] for turn in turns_of(record, text)}
        if bounds and all(
            item.keys() <= {*Turn._fields, "label", "text"}
            and (item.keys().isdisjoint(("start", "end")) or as_bounds(item) in bounds)
            for item in record[key]
            if isinstance(item, dict)
        ):
            return key
    return None


def keep_details(document: Document, record: Fields, name: str, *, in_tokens: bool) -> None:
    """Give the document the other keys of its plurals, and of the chains in the field `name`."""

    def keep(kind: str, item: Any, own: str, formats: tuple[str, ...], *mentions: Any) -> None:
        items = item.items() if isinstance(item, dict) else ()
        others = {key: value for key, value in items if key not in own.split()}
        if others and formats:
            bounds = (trimmed(document.text, *as_bounds(mention)) for mention in mentions)
            document.details[kind, sum(bounds, ())] = others
        # A chain's number only counts the chains.
        named = (k for k, v in others.items() if (k, type(v)) != ("id", int) and v is not None)
        document.extras |= {f'the "{key}" of {kind}s': formats for key in named}

    formats = () if in_tokens else ("jsonl",)  # Token offsets are no key to find them by.
    for chain in record[name]:
        mentions = chain["mentions"] if isinstance(chain, dict) else chain
        for mention in mentions[:1]:
            keep("chain", chain, "mentions", formats, mention)
        for mention in mentions:
            keep("mention", mention, "start end text label", formats, mention)
    both = ("jsonl", "jsonl-tokens")
    for plural in record["plurals"] if has_plurals(record) else ():
        keep("plural", plural, "start end text members confidence threshold", both, plural)
        for member in plural["members"]:
            keep("member", member, "start end text", both, plural, member)


def turn_fields(document: Document) -> Fields:
    """Return the field with the document's turns, unless its own fields give them already."""
    with suppress(BpmError):
        if not document.turns or turns_of(document.fields, document.text) == document.turns:
            return {}
    key = "turns" if isinstance(document.fields.get("turns", []), list) else "speakers"
    return {key: [turn._asdict() for turn in document.turns]}


def with_other_fields(
    ours: Fields, document: Document, reserved: Collection[str], report: Report
) -> Fields:
    """Return our fields and the document's. One of those whose key we need is renamed."""
    record, identity = dict(ours), id_and_part(ours, document.id)
    for key, value in document.fields.items():
        if key in ("id", "part", "doc_key"):
            is_free = id_and_part(ours | {key: value}, "") == identity  # 7 is as good as "7".
        else:
            is_free = ours[key] == value if key in ours else key not in reserved
        if is_free:
            record[key] = value
        else:
            new = _free_key(key, record | document.fields)
            record[new] = value
            report.rename(key, new, document.name)
    return record


def with_results(record: Fields, results: Fields) -> Fields:
    """Return the record with what `annotate` found. Only an earlier run's results are replaced.

    Labels from elsewhere are set aside, and any other field in the way is an error.
    """
    fields = dict(record)
    labels = label_keys(record) & {"chains", "plurals"}
    replaceable = labels | {"resolved", "edits"} if _has_our_edits(record) else labels
    for key, value in results.items():
        if key not in replaceable and record.get(key) not in (None, value):
            raise BpmError(
                f'The record has its own field "{key}", which the output needs. Rename it.'
            )
    for key in sorted(labels):
        items = (_mentions_in(record[key]) or []) if key == "chains" else record[key]
        if not all(isinstance(item, dict) and "confidence" in item for item in items):
            fields[_free_key(key, fields)] = record[key]
        if items and key not in results:
            del fields[key]
    return fields | results


def _has_our_edits(record: Fields) -> bool:
    edits = record.get("edits")
    if not (isinstance(edits, list) and isinstance(record.get("resolved"), str)):
        return False
    are_ours = all(isinstance(edit, dict) and edit.keys() == {*Edit._fields} for edit in edits)
    return are_ours and (bool(edits) or record["resolved"] == record.get("text"))


def _free_key(key: str, taken: Collection[str]) -> str:
    return _free_key(GIVEN + key, taken) if GIVEN + key in taken else GIVEN + key
