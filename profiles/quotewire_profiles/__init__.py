"""Profiles: what to ask a model, how strictly to judge it, and how to render the result."""
