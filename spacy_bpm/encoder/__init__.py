"""What a frozen transformer encoder adds to the features. Only `network` imports torch."""
