"""The lessons on offer, and the player."""
