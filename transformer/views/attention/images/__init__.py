"""The Attention page for a model that reads images."""
