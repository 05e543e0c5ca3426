"""What is known of words and mentions, from annotations that all pipelines share."""
