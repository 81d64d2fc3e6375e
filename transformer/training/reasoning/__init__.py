"""Chain of thought on a sum of digits, and learning from a reward for its answer."""
