"""Text to tokens and back, and how tokens are shown to people."""
