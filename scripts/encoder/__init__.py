"""The steps that make a fine-tuned encoder: convert, label, fine-tune and export."""
