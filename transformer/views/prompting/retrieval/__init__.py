"""Retrieval-augmented generation: search some notes, and put the best passage in the prompt."""
