"""The `roles` profile."""
