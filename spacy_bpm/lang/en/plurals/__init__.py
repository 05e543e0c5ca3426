"""Plurals with several antecedents, as in "Anna met Tom. They talked."."""
