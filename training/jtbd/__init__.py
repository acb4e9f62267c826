"""Trains and scores the heads of the local `jtbd` engine."""
