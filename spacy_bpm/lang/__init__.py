"""What is particular to each language, in a folder that is named by its code."""
