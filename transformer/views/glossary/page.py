"""The Glossary page."""

from transformer.scene.choices import PageChoices
from transformer.views.components import Views, heading
from transformer.views.glossary.cards import cards
from transformer.views.host import Host
from transformer.views.page import StandAlonePage


def draw(choices: PageChoices, host: Host) -> Views:
    yield heading(
        "Look up a word, or ask a question in your own words. Each card gives a short answer, and "
        "a click on it opens the picture that shows it."
    )
    yield cards(host)


PAGE = StandAlonePage(path="glossary", choices=PageChoices, draw=draw)
