"""Preference tuning with DPO: the loss, the pairs of answers, and the task that joins them."""
