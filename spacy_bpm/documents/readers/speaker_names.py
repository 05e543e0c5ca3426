"""Make a name that can stand in a sentence from the way a header or label writes it."""

import re

# What follows a name: an address, an aside, an employer, or the service that sent the message.
AFTER_NAME = re.compile(r"[<\[(|]| (?:via|[-–]) ")


def personal_name(written: str) -> str:
    """Return "Dana Cole" for '"Cole, Dana" <dana@example.org>', and nothing for an address."""
    name = AFTER_NAME.split(" ".join(written.split()), maxsplit=1)[0].strip("\"'*, ")
    name, _, given = name.partition(", ")
    if given.istitle() and "." not in given and " " not in name:
        name = f"{given} {name}"
    return "" if "@" in name or not name.isprintable() else name
