"""The `features` profile."""
