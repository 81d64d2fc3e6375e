"""The Train page for chain of thought, and for learning from a reward."""
