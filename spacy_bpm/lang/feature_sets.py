"""Find a feature set by the version that weights were saved with."""

import importlib
import importlib.util

from ..linker.protocols import FeatureSet


def find_feature_set(version: str) -> FeatureSet | None:
    """Return the feature set of a version such as "en.1", or None if this release has none.

    The part before the first dot names a folder, whose `feature_set.py` lists `FEATURE_SETS`.
    """
    code = version.partition(".")[0]
    if not code.isalpha():
        return None
    folder = importlib.util.find_spec(f"{__package__}.{code}")
    if folder is None or folder.submodule_search_locations is None:
        return None
    listed = importlib.import_module(f"{folder.name}.feature_set").FEATURE_SETS
    return next((kind() for kind in listed if kind.version == version), None)
