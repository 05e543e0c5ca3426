"""MUC, B³, CEAF-e, LEA and mention scores, summed over a corpus."""

from .scorer import CorpusScorer, score_coref, score_documents

__all__ = ["CorpusScorer", "score_coref", "score_documents"]
