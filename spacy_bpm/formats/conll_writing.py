"""Write CoNLL-2012."""

from ..errors import BpmError
from .brackets import Bracket, brackets_by_token, token_chains
from .conll_titles import PARTIAL_COMMENT, title_of
from .document import Document, Original, TokenIndex, TokenMention
from .report import Report, one_line, printable, reporting
from .trees import Tree, syntax_of


def to_conll(document: Document, *, report: Report | None = None) -> str:
    """Return one tokenized document as text, in the twelve columns of CoNLL-2012."""
    if document.tokens is None:
        raise BpmError(f"{document.name} has no tokens. Use write_documents, which tokenizes.")
    index = TokenIndex(document.tokens)
    with reporting(report) as log:
        brackets = _numbered_brackets(token_chains(document, index, log), log)
    words, speakers = document.words, index.speakers(document.turns)
    name, part = _one_cell(document.id.lstrip("#")), int(document.part or 0)
    lines = [PARTIAL_COMMENT] if document.partial else []
    lines.append(f"#begin document {title_of(document)}")
    for sentence in index.sentences(document.sentence_starts):
        for number, token in enumerate(sentence):
            word, speaker = _one_cell(words[token]), _one_cell(speakers[token] or "")
            cell = _cell(brackets.get(token, [])) or "-"
            columns = (name, part, number, word, *"-*---", speaker, "*", cell)
            lines.append("\t".join(map(str, columns)))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def into_conll(document: Document, original: Original, report: Report) -> str:
    """Return the lines that the document was read from, with its chains in their last column."""
    tree = Tree(syntax_of(document))
    brackets = _numbered_brackets(tree.chains(document, report), report)
    lines = ["\t".join(map(printable, line.split("\t"))) for line in original.lines]
    for word, (place, _) in enumerate(original.words):
        lines[place] += _cell(brackets.get(word, [])) or original.blank
    return "".join(f"{line}\n" for line in lines)


def _numbered_brackets(
    chains: list[list[TokenMention]], report: Report
) -> dict[int, list[Bracket]]:
    return brackets_by_token(((str(n), chain) for n, chain in enumerate(chains, 1)), report)


def _cell(brackets: list[Bracket]) -> str:
    return "|".join(bracket.written(bracket.chain) for bracket in brackets)


def _one_cell(text: str) -> str:
    return one_line(text, "_") or "-"
