from transformer.ui.screen import heading

heading("Lessons", "")
