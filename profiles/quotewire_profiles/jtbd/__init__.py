"""The `jtbd` profile."""
