"""This package holds the maths of the two papers. It works on arrays and knows no language."""
