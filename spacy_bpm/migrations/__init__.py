"""What opens the files that earlier releases stored, and nothing else.

A pickle names each class and function by its module. This file answers for the modules that the
pickles of 0.1.0 and 0.2.0 name and that are gone. It imports nothing until a pickle asks.
"""

import sys
from dataclasses import MISSING, fields
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_PREFIX = "spacy_bpm."
# For each old module, where its names are today.
MOVED_MODULES = {
    # 0.1.0
    "beam": "ml.decoders",
    "candidates": "ml.candidates",
    "decoders": "ml.decoders",
    "english.phrases": "lang.en.finder.phrases",
    "english.resolution.names": "lang.grammars",
    "explanation": "linker.explanation",
    "formats.docs": "formats",
    "formats.words": "formats",
    "mentions": "linker.mentions",
    "model": "ml.linear",
    "objectives": "ml.objectives",
    "rendering": "chains.rendering",
    "resolved": "chains.resolved_text",
    "store": "spans.store",
    # 0.2.0
    "context.checkpoints": "encoder.checkpoints",
    "context.encoder": "encoder.attention",
    "formats.conll_writing": "formats",
    "formats.wordless": "formats",
    "lang.en.feature_set": "lang.en.feature_sets",
    "lang.en.finder.clean_phrases": "lang.en.finder.phrases",
    "lang.grammar_types": "lang.grammars",
    "lang.xx.feature_set": "lang.xx.feature_sets",
    "linker.hints": "hints.reading",
    "linker.weights": "weights",
    "metrics.document_scores": "metrics",
    "metrics.examples": "metrics",
    "ml.beam": "ml.decoders",
    "text.long_text": "documents.long_text",
}
# The names that have changed too, or whose stored state has.
MOVED_NAMES = {
    # 0.1.0
    "english.feature_set:EnglishFeatures": "migrations.first_english:FirstEnglishFeatures",
    "index:Entry": "migrations.pickles:FirstEntry",
    "long_text:process_long_text": "documents.long_text:process",
    "metrics.corpus:CorpusScorer": "migrations.pickles:FirstCorpusScorer",
    "resolver:Resolver": "migrations.pickles:Stored",
    "store:FoundChain": "migrations.pickles:FirstFoundChain",
    # 0.2.0
    "lang.blueprint:Blueprint": "migrations.pickles:Stored",
    "lang.en.feature_set:EnglishFeatures": "migrations.first_english:FirstEnglishFeatures",
    "lang.en.feature_set:RevisedEnglishFeatures": "lang.en.feature_sets:EnglishFeatures",
    "linker.splits:ChainsAndPlurals": "migrations.pickles:ChainsAndPlurals",
    "linker.steps:Resolver": "migrations.pickles:Stored",
    "text.long_text:process_long_text": "documents.long_text:process",
    # Both
    "training.trainer:Trainer": "migrations.pickles:Stored",
}
# Dataclasses that are still in their place, and have gained fields since 0.1.0.
_GROWN = {"formats.document": "Document", "formats.report": "Report"}
_OLD_PACKAGES = ("context", "english", "english.resolution", "text")
_GONE = {*_OLD_PACKAGES, *MOVED_MODULES, *(name.partition(":")[0] for name in MOVED_NAMES)}


class _GoneModuleLoader(Loader):
    """Makes an empty module that looks each name up in the tables."""

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix(_PREFIX)

        def find(name: str) -> Any:
            if new := MOVED_NAMES.get(f"{old}:{name}"):
                home, _, name = new.partition(":")
            elif old in MOVED_MODULES and not name.startswith("__"):
                home = MOVED_MODULES[old]
            else:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return getattr(import_module(_PREFIX + home), name)

        vars(module)["__getattr__"] = find


class _GrownModuleLoader(SourceFileLoader):
    """Loads a module as usual, and lets its dataclass open a state that lacks newer fields."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        grown = vars(module)[_GROWN[module.__name__.removeprefix(_PREFIX)]]
        grown.__setstate__ = _set_state_with_defaults


def _set_state_with_defaults(self: Any, state: dict[str, Any]) -> None:
    made = {f.name: f.default_factory() for f in fields(self) if f.default_factory is not MISSING}
    vars(self).update(made | state)


class _OldPathFinder(MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        own = name.removeprefix(_PREFIX)
        if own in _GONE:
            return ModuleSpec(name, _GoneModuleLoader(), is_package=True)
        spec = PathFinder.find_spec(name, path) if own in _GROWN else None
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _GrownModuleLoader(name, spec.loader.path)
        return spec


def register_old_paths() -> None:
    """Let pickle find what earlier releases named."""
    sys.meta_path.insert(0, _OldPathFinder())
