"""What must and what must not be linked in any language."""
