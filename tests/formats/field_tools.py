"""Run the UD validator and udapi."""

import io
from functools import cache

import udapi
from udtools.validator import Validator


@cache
def validator():
    messages = io.StringIO()
    return Validator(lang="ud", level=2, check_coref=True, output=messages), messages


def validate(path):
    """Check a CoNLL-U file at level 2, with the coreference checks."""
    checks, messages = validator()
    assert checks.validate_files([str(path)]).passed(), messages.getvalue()


def assert_valid(path):
    """Check a file with the validator and with udapi, which is slow, and return udapi's reading."""
    validate(path)
    document = udapi.Document()
    document.from_conllu_string(path.read_text("utf-8"))
    _ = document.coref_entities  # Asking for them reads the brackets, and raises on bad ones.
    return document
