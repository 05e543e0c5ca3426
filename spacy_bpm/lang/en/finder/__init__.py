"""Finding English mentions."""
