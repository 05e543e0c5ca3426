"""Coreference resolution for spaCy: `nlp.add_pipe("bpm_coref")`."""

from typing import TYPE_CHECKING, Any

from .chains import Chain
from .errors import BpmError
from .extensions import register_extensions
from .resolved import resolve

if TYPE_CHECKING:
    from .long_text import process_long_text
    from .rendering import render

    __version__: str

__all__ = ["BpmError", "Chain", "__version__", "process_long_text", "render", "resolve"]

register_extensions()


def __getattr__(name: str) -> Any:
    # Every spacy.load imports this package, so what few programs need is loaded on demand.
    if name == "process_long_text":
        from .long_text import process_long_text

        return process_long_text
    if name == "render":
        from .rendering import render

        return render
    if name == "__version__":
        from importlib.metadata import version

        return version("spacy-bpm")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
