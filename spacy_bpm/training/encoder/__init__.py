"""Fine-tuning an encoder outside the pipe, and exporting it. This folder needs torch."""
