"""The one model client that every profile and model role shares."""
