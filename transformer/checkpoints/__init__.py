"""Where weights come from: Hugging Face, a folder, or a seed."""
