"""Quotewire: structured extraction in which code finds every quote in the source."""
