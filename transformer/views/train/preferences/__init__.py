"""The Train page for the preference task: its pairs, and what a run on them has changed."""
