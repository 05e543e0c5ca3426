"""What the user tells us about a text: pronouns, aliases and speakers."""

from .reading import Hints

__all__ = ["Hints"]
