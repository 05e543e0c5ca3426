"""What is done to a whole pipe: calibrating it, and training it in one batch."""
