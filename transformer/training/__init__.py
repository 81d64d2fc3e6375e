"""Teaching the same Transformer a task: data, the loop, and what is kept of a run."""
