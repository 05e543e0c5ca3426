"""Any language: a finder, features and rules that read only what all pipelines share."""
