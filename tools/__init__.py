"""Tools for maintainers. Not part of the wheel."""
