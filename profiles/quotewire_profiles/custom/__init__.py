"""Profiles that users define as data."""
