"""The one exception that bad input raises."""


class BpmError(ValueError):
    """Bad input or set-up. The message names the cause and the cure."""
