"""Writes the contract files under schemas/, and judges changes to them."""
