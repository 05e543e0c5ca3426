"""MUC, B³, CEAF-e, LEA and mention scores, summed over a corpus."""

from .corpus import CorpusScorer
from .examples import score_coref

__all__ = ["CorpusScorer", "score_coref"]
