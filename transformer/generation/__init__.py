"""Choosing tokens one after another."""
