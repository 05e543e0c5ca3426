"""Coreference resolution for spaCy: `nlp.add_pipe("bpm_coref")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .chains.chain import Chain
from .chains.extensions import register_extensions
from .chains.resolved_text import resolve
from .errors import BpmError
from .migrations import register_old_paths

if TYPE_CHECKING:
    from .chains.across import entities_across
    from .chains.chat import Chat
    from .chains.entity_table import entities
    from .chains.quotations import quotations
    from .chains.rendering import render
    from .documents.long_text import process

    __version__: str

__all__ = [
    "BpmError",
    "Chain",
    "Chat",
    "__version__",
    "entities",
    "entities_across",
    "process",
    "quotations",
    "render",
    "resolve",
]

_ON_DEMAND = {
    "Chat": ".chains.chat",
    "entities_across": ".chains.across",
    "quotations": ".chains.quotations",
    "entities": ".chains.entity_table",
    "process": ".documents.long_text",
    "render": ".chains.rendering",
}

register_extensions()
register_old_paths()


def __getattr__(name: str) -> Any:
    # Every spacy.load imports this package, so what few programs need is loaded on demand.
    if name in _ON_DEMAND:
        return getattr(import_module(_ON_DEMAND[name], __name__), name)
    if name == "__version__":
        from importlib.metadata import version

        return version("spacy-bpm")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
