"""Run a script's function from the command line."""

import sys
import warnings
from collections.abc import Callable

import typer

from spacy_bpm.errors import BpmError


def run(function: Callable[..., None]) -> None:
    """Call `function` with the command line's arguments, and end a BpmError with its message."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(function)
    warnings.formatwarning = lambda message, *_, **__: f"{message}\n"
    try:
        app()
    except BpmError as error:
        sys.exit(str(error))
