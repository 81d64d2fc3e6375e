"""A record of one forward pass, and the catalogue that says what each tensor in it is."""
