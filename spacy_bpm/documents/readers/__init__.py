"""A reader for each format with markup. `prose.Prose` is what they tell their findings to."""
