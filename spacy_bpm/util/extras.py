"""Import a package that belongs to an optional extra, or say how to install it."""

import importlib
from types import ModuleType

from ..errors import BpmError


def import_extra(module: str, purpose: str, extra: str) -> ModuleType:
    """Import and return `module`, which is installed with the extra named `extra`.

    If it is missing, raise a BpmError that begins with `purpose`, such as "Exporting", and ends
    with the command that installs the extra's packages.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        # The packages are named themselves, since spacy-bpm is on no package index.
        wanted = " ".join(f'"{name}"' for name in _requirements_of(extra) or [package])
        raise BpmError(
            f"{purpose} needs {package}, which is part of the extra spacy-bpm[{extra}]. "
            f"Install it with: pip install {wanted}"
        ) from error


def _requirements_of(extra: str) -> list[str]:
    """Return the requirements of an extra, or none if spacy-bpm runs without being installed."""
    from importlib.metadata import PackageNotFoundError, requires

    from packaging.requirements import Requirement

    try:
        listed = [Requirement(line) for line in requires("spacy-bpm") or []]
    except PackageNotFoundError:
        return []
    return [
        f"{wanted.name}{wanted.specifier}"
        for wanted in listed
        if wanted.marker and wanted.marker.evaluate({"extra": extra})
    ]
