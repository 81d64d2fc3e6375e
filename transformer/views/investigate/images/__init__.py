"""The Investigate page for a model that reads images."""
