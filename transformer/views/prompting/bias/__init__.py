"""A probe for bias: one template, many words in it, and two ways for it to go on."""
