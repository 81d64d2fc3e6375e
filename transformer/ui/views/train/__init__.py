"""The Train page: setting a run up, watching it, and the runs that are kept."""
