"""These are the keys of `doc.spans` that this package reads and writes."""

DEFAULT_PREFIX = "coref_clusters"
SPEAKERS_KEY = "speakers"
# A Doc with this key is partly labelled: a phrase in no chain is unknown, not a non-mention.
PARTIAL_KEY = "coref_partial"
