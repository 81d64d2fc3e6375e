"""Images as a model's input: reading their files, and preparing their pixels."""
