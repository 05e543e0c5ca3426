"""The papers' maths, on arrays."""
