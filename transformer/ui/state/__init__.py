"""A visitor's session, and what each page keeps in it between runs."""
