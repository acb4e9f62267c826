"""Verify: checks every quote by code, and has a second model review the items."""
