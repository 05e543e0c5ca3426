"""This package holds plumbing that knows nothing of coreference."""
