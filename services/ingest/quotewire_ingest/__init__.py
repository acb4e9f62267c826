"""Ingest: bytes or a site in, frozen text with provenance out."""
