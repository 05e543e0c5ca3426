"""The way from Docs to links, in any language."""
