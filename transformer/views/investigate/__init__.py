"""The four questions of the Investigate page, and what they share."""
