"""Fetching documents, and crawling documentation sites and feature pages."""
