"""English for reading chains: heads, names, and the grammar of resolved text."""
