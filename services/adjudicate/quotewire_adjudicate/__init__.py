"""Adjudicate: rules on every item and renders the result. It never writes a quote."""
