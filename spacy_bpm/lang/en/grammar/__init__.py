"""Naming English chains, and rewriting their pronouns."""
