"""The prompts and replies of review and adjudication, for every profile."""
