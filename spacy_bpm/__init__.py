"""Coreference resolution for spaCy: `nlp.add_pipe("bpm_coref")`."""

from typing import TYPE_CHECKING, Any

from .chains.chain import Chain
from .chains.extensions import register_extensions
from .chains.resolved_text import resolve
from .errors import BpmError
from .old_paths import register_old_paths

if TYPE_CHECKING:
    from .chains.rendering import render
    from .text.long_text import process_long_text

    __version__: str

__all__ = ["BpmError", "Chain", "__version__", "process_long_text", "render", "resolve"]

register_extensions()
register_old_paths()


def __getattr__(name: str) -> Any:
    # Every spacy.load imports this package, so what few programs need is loaded on demand.
    if name == "process_long_text":
        from .text.long_text import process_long_text

        return process_long_text
    if name == "render":
        from .chains.rendering import render

        return render
    if name == "__version__":
        from importlib.metadata import version

        return version("spacy-bpm")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
