"""One step of training, told as a story."""
