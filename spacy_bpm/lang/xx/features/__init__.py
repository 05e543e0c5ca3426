"""The features of pairs of mentions in any language."""
