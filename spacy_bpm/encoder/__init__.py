"""What a transformer encoder adds to the features. Only `network` imports torch."""
