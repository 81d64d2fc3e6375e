"""The two races on a text: overfitting, and size."""
