"""Read and write coreference corpora: CoNLL-2012, CoNLL-U, JSON Lines, brat and .spacy."""

from ..hints.turns import Turn
from .conll import to_conll
from .document import Document, Mention, Plural
from .reading import fill_words, read_documents
from .report import Report
from .spacy_docs import from_doc, to_docs
from .writing import write_documents

__all__ = [
    "Document",
    "Mention",
    "Plural",
    "Report",
    "Turn",
    "fill_words",
    "from_doc",
    "read_documents",
    "to_conll",
    "to_docs",
    "write_documents",
]
