from transformer.ui.bridge import show
from transformer.ui.lessons import glossary
from transformer.ui.state import current
from transformer.views.scene import heading

look_for = (
    "The field’s words, and the questions that students ask. Each opens the view that shows it."
)
show(heading("Glossary", look_for), glossary.entries(current().choices))
