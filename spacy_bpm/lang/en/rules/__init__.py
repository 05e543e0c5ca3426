"""The vetoes and ties of English."""
