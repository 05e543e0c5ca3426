"""The features of pairs of English mentions."""
