"""Learn the word tables and the boundary model, on which the link weights are trained."""

from pathlib import Path

from scripts.boundary_model import TYPED, choices_of, read_typed_docs, train_boundaries
from spacy_bpm.errors import BpmError
from spacy_bpm.lang.en.feature_sets import EnglishFeatures
from spacy_bpm.spans.store import read_spans
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.weights import Weights

from . import corpora
from .lexicon import build_lexicon
from .meaning_tables import build_meanings
from .priors import prior_weights
from .running import run


def build_tables(data: Path, wordnet: Path, ontogum: Path, output: Path) -> None:
    """ONTOGUM is the converted training split. OUTPUT is the weights file to start training from.

    What verbs and adjectives are said of is counted in all the .spacy files of ONTOGUM's folder.
    """
    if not (wordnet / "data.noun").is_file():
        raise BpmError(
            f"There is no WordNet 3.0 in {wordnet}. Install Debian's wordnet-base, or name "
            "WordNet's dict folder with --vars.wordnet."
        )
    docs = read_typed_docs(data, ontogum)
    mentions = [span for doc in docs for chain in read_spans(doc, TYPED) for span in chain]
    tables = build_lexicon(wordnet, corpora.asset(data, "names/ukprocessed.csv"), mentions)
    tables["boundaries"], _ = train_boundaries([choices_of(doc) for doc in docs])
    tables |= build_meanings(wordnet, tables, read_docs(ontogum.parent, docs[0].vocab))
    Weights(EnglishFeatures.version, {"W": prior_weights()}, tables).save(output)
    print(f"{output}: {len(tables['lexicon_keys']):,} words, {len(mentions):,} typed mentions")


if __name__ == "__main__":
    run(build_tables)
