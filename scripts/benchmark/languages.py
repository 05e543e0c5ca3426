"""Measure xx_context in languages that it was not trained on, beside a simple baseline."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.lang.xx.analysis.profile import Profile
from spacy_bpm.linker.resolver import collect_chains
from spacy_bpm.metrics import score_coref
from spacy_bpm.ml.candidates import NULL
from spacy_bpm.ml.chain_builder import Links
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import read_spans
from spacy_bpm.training.calibration import judge_replacements
from spacy_bpm.training.corpus import read_docs, without_gold
from spacy_bpm.util.arrays import follow

from ..convert_languages import BASES
from ..markup import parse_markup, read_cases
from ..running import run
from ..scoring import predict, print_table

_CORPORA = {
    "fr": ("French, Democrat", "unseen"),
    "es": ("Spanish, AnCora", "unseen"),
    "de": ("German, GerDraCor", "unseen"),
    "nb": ("Norwegian, NARC (dev)", "dev"),
    "en": ("English, GUM (dev)", "dev"),
}
# The measure must not depend on what our finder takes for a pronoun. Reflexives are left out.
_THIRD_PERSON = {
    "fr": "il ils elle elles le la l' les lui eux leur leurs son sa ses",
    "es": "él ella ello ellos ellas lo la los las le les su sus",
    "de": "er ihn ihm sie es ihnen ihr ihre ihrem ihren ihrer ihres sein seine seinem seinen "
    "seiner seines",
    "nb": "han ham hun henne den det de dem hans hennes dens dets deres sin si sitt sine",
    "en": "he him his she her hers it its they them their theirs",
}
_TIMED_DOCS = 6


def report_languages(corpus: Path, cases: Path | None = None, weights: str = "xx_context") -> None:
    """CORPUS is the output of scripts.convert_languages, and --cases a file of marked texts."""
    rows = []
    for lang, (title, split) in _CORPORA.items():
        pipe = any_language_pipe(lang, weights)
        references = read_docs(corpus / split / f"{lang}.spacy", pipe.vocab)
        ours = predict(pipe, references)
        baseline = [_baseline(pipe, reference) for reference in references]
        right, n_pronouns = pronoun_accuracy(ours, lang)
        rows.append(
            [
                title,
                BASES[lang],
                n_pronouns,
                f"{right:.1f}",
                f"{pronoun_accuracy(baseline, lang)[0]:.1f}",
                f"{conll_by_head(ours):.1f}",
                f"{conll_by_head(baseline):.1f}",
                _replacements(ours, pipe.weights.threshold or 0),
                _replacements(ours, 0.5),
            ]
        )
    header = ["Corpus", "Pipeline", "Pronouns", "Linked rightly", "Baseline", "CoNLL F1"]
    print_table("Other languages", [*header, "Baseline", "Names (right)", "At 0.5"], rows)
    if cases is not None and cases.is_file():
        _report_cases(cases, weights)
    _report_time(corpus, weights)


def any_language_pipe(lang: str, weights: str) -> CoreferenceResolver:
    """Return a pipe for Docs that are already parsed."""
    pipe = spacy.blank(lang).add_pipe("bpm_coref", config={"weights": weights})
    assert isinstance(pipe, CoreferenceResolver)
    return pipe


def conll_by_head(examples: Sequence[Example]) -> float:
    """Return CoNLL F1 in per cent, with mentions matched by head and singletons left out."""
    return 100 * score_coref(examples, match="head")["coref_conll_f"]


def pronoun_accuracy(examples: Sequence[Example], lang: str) -> tuple[float, int]:
    """Return the per cent of third-person pronouns that are linked rightly, and their number.

    A pronoun counts if its gold chain has an earlier mention, and is right if the head of the
    antecedent that it was linked to is the head of a mention in that chain.
    """
    forms, right = set(_THIRD_PERSON[lang].split()), []
    for example in examples:
        for chain in read_spans(example.reference, DEFAULT_PREFIX):
            heads = {mention.root.i for mention in chain}
            for mention in sorted(chain)[1:]:
                if len(mention) == 1 and _is_third_person(mention, forms):
                    antecedent = example.predicted[mention.start : mention.end]._.bpm_antecedent
                    right.append(antecedent is not None and antecedent.root.i in heads)
    return 100 * float(np.mean(right)), len(right)


def _is_third_person(mention: Span, forms: set[str]) -> bool:
    is_polite = mention.text.istitle() and not mention[0].is_sent_start  # German "Sie"
    return mention.text.lower().replace("’", "'").lstrip("-") in forms and not is_polite


def _replacements(examples: Sequence[Example], threshold: float) -> str:
    judged = (judge_replacements(eg.predicted, eg.reference, DEFAULT_PREFIX) for eg in examples)
    right = [r.is_right for own in judged for r in own if (r.confidence or 0) >= threshold]
    return f"{len(right)} ({100 * np.mean(right):.1f})"


def _baseline(pipe: CoreferenceResolver, reference: Doc) -> Example:
    """Link our own mentions without any weights, and store the links as the pipe would."""
    doc, resolver = without_gold(reference, DEFAULT_PREFIX), pipe.resolver
    profile = resolver.describe([doc])
    assert isinstance(profile, Profile)
    antecedent = np.array([_nearest_match(profile, i) for i in range(len(profile))])
    chain = follow(np.where(antecedent == NULL, np.arange(len(profile)), antecedent))
    links = Links(antecedent, chain, antecedent, {}, [])
    pipe.set_annotations([doc], collect_chains(profile.tokens, profile.mentions, links, False))
    return Example(doc, reference)


def _nearest_match(p: Profile, i: int) -> int:
    """A noun takes the nearest with the same words, and a pronoun the nearest that agrees."""
    speaking = p.pronoun_in("I we you")
    if not p.pronoun[i]:
        fits = (p.pronoun == 0) & (p.wording.whole == p.wording.whole[i])
    elif speaking[i]:
        fits = p.pronoun == p.pronoun[i]
    else:
        fits = ~speaking & (p.mentions.end <= p.mentions.start[i]) & ~p.pronoun_in("this")[i]
        for values in (p.gender, p.number):
            fits &= (values & values[i] > 0) | (values == 0) | (values[i] == 0)
    return int(max(fits[:i].nonzero()[0], default=NULL))


def _report_cases(cases: Path, weights: str) -> None:
    pipelines, rows = {}, []
    for lang, markup in read_cases(cases):
        if lang not in pipelines:
            pipelines[lang] = spacy.load(BASES[lang])
            pipelines[lang].add_pipe("bpm_coref", config={"weights": weights})
        text, chains = parse_markup(markup)
        doc = pipelines[lang](text)
        spans = [[doc.char_span(*b, alignment_mode="expand") for b in chain] for chain in chains]
        expected, found = (
            {frozenset(m.root.i for m in chain if m) for chain in side if len(chain) > 1}
            for side in (spans, read_spans(doc, DEFAULT_PREFIX))
        )
        rows.append([text, "right" if found == expected else "wrong"])
    n_right = sum(verdict == "right" for _, verdict in rows)
    print_table(f"{cases.name}: {n_right} of {len(rows)} right", ["Text", "Chains"], rows)


def _report_time(corpus: Path, weights: str) -> None:
    """Time each pipe alone on parsed documents, taking the best of three runs."""
    rows, first = [], None
    for name, lang in [("en_context", "en"), (weights, "en"), (weights, "fr")]:
        pipe = any_language_pipe(lang, name)
        docs = read_docs(corpus / _CORPORA[lang][1] / f"{lang}.spacy", pipe.vocab)[:_TIMED_DOCS]
        times = []
        for _ in range(3):
            start = time.process_time()
            pipe.predict(docs)
            times.append(1000 * (time.process_time() - start) / sum(map(len, docs)))
        first = first or min(times)
        rows.append([name, lang, f"{min(times):.2f}", f"{min(times) / first:.2f}"])
    print_table("Time", ["Weights", "Language", "CPU ms a token", "Over en_context's"], rows)


if __name__ == "__main__":
    run(report_languages)
