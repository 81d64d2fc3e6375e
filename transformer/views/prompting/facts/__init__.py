"""Hallucination: answers about something real and something invented, side by side."""
