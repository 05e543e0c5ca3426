"""Keep the module paths of release 0.1.0 importable, since pickles and programs name them."""

import importlib
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVES = {
    "beam": "ml.beam",
    "candidates": "ml.candidates",
    "decoders": "ml.decoders",
    "english": "lang.en",
    "english.feature_set": "lang.en.feature_set",
    "english.phrases": "lang.en.finder.phrases",
    "explanation": "linker.explanation",
    "long_text": "documents.long_text",
    "mentions": "linker.mentions",
    "model": "ml.linear",
    "objectives": "ml.objectives",
    "rendering": "chains.rendering",
    "resolved": "chains.resolved_text",
    "resolver": "linker.steps",
    "context": "encoder",
    "context.checkpoints": "encoder.checkpoints",
    "context.encoder": "encoder.encoder",
    "lang.blueprint": "assemble",
    "linker.hints": "hints.reading",
    "linker.hint_catalogue": "hints.catalogue",
    "linker.spelling": "hints.spelling",
    "linker.weights": "weights",
}
NEW_PATHS = {f"spacy_bpm.{old}": f"spacy_bpm.{new}" for old, new in _MOVES.items()}


class _OldPathFinder(MetaPathFinder, Loader):
    """Answers an import of an old path with the module at the new one, and only when asked."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in NEW_PATHS else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(NEW_PATHS[module.__name__])


def register_old_paths() -> None:
    """Make the old paths importable."""
    # Python's own finder would load a second copy of a module inside a moved package.
    sys.meta_path.insert(0, _OldPathFinder())
