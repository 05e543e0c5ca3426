"""What `convert` and `evaluate` share: options for reading, and care for the inputs."""

import sys
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from ..errors import BpmError

if TYPE_CHECKING:
    from ..formats import Report

Item = TypeVar("Item")


class TokenEnds(str, Enum):
    inclusive = "inclusive"
    exclusive = "exclusive"


SkipBadOption = Annotated[
    bool, typer.Option("--skip-bad", help="Report and skip bad documents instead of stopping.")
]
PartialOption = Annotated[
    bool,
    typer.Option("--partial", help="The data is partly labelled: unmarked phrases are unknown."),
]
TokenEndsOption = Annotated[
    TokenEnds | None,
    typer.Option(help="Whether JSON token offsets include their end. By default, detected."),
]


def refuse_input_as_output(output: Path | None, inputs: list[Path]) -> None:
    from ..formats.reading import files_beside

    if output and output.is_file() and any(map(output.samefile, inputs + files_beside(inputs))):
        raise BpmError(
            f"{output} is also an input. Write to another file, outside any folder that is read."
        )


def with_progress(documents: Iterable[Item]) -> Iterable[Item]:
    from tqdm import tqdm

    return tqdm(documents, unit=" documents", leave=False, disable=None, delay=1)


def print_report(report: "Report") -> None:
    for message in report.messages():
        print(message, file=sys.stderr)
