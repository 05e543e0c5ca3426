"""Reading chains back from a Doc."""

from .chain import Chain

__all__ = ["Chain"]
