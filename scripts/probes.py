"""Fit the probes by which xx_context reads the encoder. The link weights are trained on top."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc, Span, Token

from spacy_bpm.lang.xx.analysis.probes import FAMILIES, PROBED_LAYER, STATE_WIDTH, Guesses
from spacy_bpm.lang.xx.feature_sets import RevisedAnyLanguageFeatures as Features
from spacy_bpm.linker.tokens import read_tokens
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import read_spans
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.util.arrays import Floats
from spacy_bpm.weights import Weights

from .running import run

# The labels of the family probe, for the languages trained on. No word of them is shipped.
_FORMS = {
    "en": {
        "I": "i me my mine myself",
        "we": "we us our ours ourselves",
        "you": "you your yours yourself yourselves",
        "he": "he him his himself",
        "she": "she her hers herself",
        "it": "it its itself",
        "they": "they them their theirs themselves",
        "this": "this these those",
        "who": "who whom whose which what",
        "none": "someone somebody something anyone anything everyone everybody everything nobody "
        "nothing none each every some any all both another no there",
    },
    "nb": {
        "I": "jeg meg min mitt mine mi",
        "we": "vi oss vår vårt våre",
        "you": "du deg din ditt dine dere",
        "he": "han ham hans",
        "she": "hun henne hennes",
        "it": "det den dets dens",
        "they": "de dem deres",
        "own": "seg sin sitt sine",
        "this": "dette denne disse",
        "who": "som hvem hva hvilken hvilke",
        "none": "man noen noe ingen ingenting alle alt hver hvert begge annen andre",
    },
}
_ALSO_ARTICLES = {"det", "den", "de"}
_MOST_USES = 60  # of one word, so that the probes learn meanings and not a few common words
# How hard each probe is held to zero, for each example. Stiff probes carry over better.
_RIDGE = {"family": 1.5, "pronoun_refers": 0.5, "noun_refers": 0.3, "person": 0.5, "female": 2.0}


def fit_probes(train: list[Path], output: Path) -> None:
    """TRAIN are files named en.spacy or nb.spacy. OUTPUT is a weights file with no link weights."""
    examples: dict[str, list[tuple[Floats, Floats]]] = {name: [] for name in Guesses._fields}
    identity = np.eye(STATE_WIDTH, dtype=np.float32)
    for path in train:
        families = {w: FAMILIES[name] for name, ws in _FORMS[path.stem].items() for w in ws.split()}
        uses: Counter[tuple[str, str]] = Counter()
        for doc in read_docs(path, spacy.blank("xx").vocab):
            tokens = read_tokens([doc])
            states = Features.encoder.project(tokens, PROBED_LAYER, identity)
            row_of = dict(zip(tokens.position.tolist(), range(len(tokens)), strict=True))
            for name, token, label in _labels(doc, families):
                uses[name, token.lower_] += 1
                if name == "pronoun_refers" or uses[name, token.lower_] <= _MOST_USES:
                    examples[name].append((states[row_of[token.i]].copy(), np.atleast_1d(label)))
    probes = np.hstack([_ridge(found, _RIDGE[name]) for name, found in examples.items()])
    tables = {"probes": probes.astype(np.float32)}
    Weights(Features.version, {"W": np.zeros(256, np.float32)}, tables).save(output)
    print(f"{output}:", ", ".join(f"{len(found):,} for {n}" for n, found in examples.items()))


def _labels(doc: Doc, families: dict[str, int]) -> Iterator[tuple[str, Token, Floats | float]]:
    """Yield the name of a probe, a word, and what the probe should say of that word."""

    def family_of(token: Token) -> int | None:
        is_article = token.lower_ in _ALSO_ARTICLES and token.pos_ == "DET"
        is_own_word = token.pos_ in ("PRON", "DET") and not is_article
        return families.get(token.lower_) if is_own_word else None

    chains = [sorted(chain) for chain in read_spans(doc, DEFAULT_PREFIX)]
    refers = {mention.root for chain in chains for mention in chain[1:]}
    for token in doc:
        if (family := family_of(token)) is not None:
            yield "family", token, np.eye(len(FAMILIES.names))[family]
            if token.pos_ == "PRON" and FAMILIES.names[family] not in ("who", "none"):
                yield "pronoun_refers", token, float(token in refers)
        elif token.pos_ in ("NOUN", "PROPN"):
            yield "noun_refers", token, float(token in refers)
    for chain in chains:
        nouns = [mention for mention in chain if mention.root.pos_ in ("NOUN", "PROPN")]
        pronouns = {FAMILIES.names[family_of(m.root) or 0] for m in chain if len(m) == 1}
        for mention in nouns:
            if (is_person := _is_person(mention, pronouns)) is not None:
                yield "person", mention.root, float(is_person)
            name = next((token for token in mention if token.pos_ == "PROPN"), None)
            is_full_name = mention.root.pos_ == "PROPN" and len(mention) in (2, 3)
            if is_full_name and name == mention[0] and len(pronouns & {"he", "she"}) == 1:
                yield "female", mention[0], float("she" in pronouns)


def _is_person(mention: Span, pronouns: set[str]) -> bool | None:
    """Go by the corpus's entity type. Where it has none, the chain's pronouns may tell."""
    if mention.label_:
        return mention.label_ == "person"
    return True if pronouns & {"he", "she"} else False if "it" in pronouns else None


def _ridge(examples: list[tuple[Floats, Floats]], stiffness: float) -> Floats:
    """Return the least-squares weights for each label, with the intercepts in the last row."""
    states, labels = (np.array(side, dtype=np.float64) for side in zip(*examples, strict=True))
    mean, spread = states.mean(axis=0), states.std(axis=0)
    states = (states - mean) / spread
    gram = states.T @ states + stiffness * len(states) * np.eye(STATE_WIDTH)
    weights = np.linalg.solve(gram, states.T @ labels) / spread[:, None]
    return np.vstack([weights, labels.mean(axis=0) - mean @ weights])


if __name__ == "__main__":
    run(fit_probes)
