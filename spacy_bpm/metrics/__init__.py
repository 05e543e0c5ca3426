"""MUC, B³, CEAF-e, LEA and mention scores, summed over a corpus."""

from .document_scores import score_documents
from .examples import score_coref
from .scorer import CorpusScorer

__all__ = ["CorpusScorer", "score_coref", "score_documents"]
