"""Import a package of the `train` extra, or say how to install it."""

import importlib
from types import ModuleType

from ..errors import BpmError


def import_extra(module: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise BpmError(
            f'{purpose} needs {package}. Install it with: pip install "spacy-bpm[train]"'
        ) from error
