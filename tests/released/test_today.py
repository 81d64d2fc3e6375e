"""Today's lessons and pages, on the server that the released ones need anyway."""

from urllib.parse import urlencode

import pytest

from tests.released.screens import Page, within
from transformer.ui.lessons.store import LESSONS

CAT = "text=The+cat+sat+on+the&model=gpt2"


@pytest.mark.parametrize("name", LESSONS.bundled)
def test_every_step_survives_a_reload_and_a_shared_link(server, name):
    with Page(server, "/lessons") as page:
        page.act("lesson_start", name)
        for step in LESSONS.bundled[name].steps:
            if step.trains:  # a run is its visitor's alone: see tests/browser/test_lessons.py
                break
            address = f"/{page.place['page']}?{urlencode(page.parameters)}"
            page.act("ask", {"about": "link", "link": address, "id": 1})
            for link in {address, page.view("footer")["answers"][0]["link"]}:
                with Page(server, link) as again:
                    assert again.has_words, (step.title, link)
                    assert again.live_values == page.live_values
                    assert again.selection == page.selection
            page.next_step()


@pytest.mark.parametrize(
    "link",
    [
        f"/?{CAT}&temperature=0.7",
        f"/next-token?{CAT}&top_p=0.9&temperature=1.3",
        f"/generate?{CAT}&written=4314.11.290",
        f"/investigate?{CAT}&view=ablation&ablated=8.10",
        f"/investigate?{CAT}&view=compare&compare=predictions&second=The+dog+sat+on+the",
        "/translate?model=t5&text=The+house+is+wonderful.",
        "/translate?model=t5&text=The+house+is+wonderful.&view=training",
    ],
)
def test_a_number_and_its_explanation_agree_to_the_last_digit(server, link):
    def figures(page):
        found = (each for each in within(page.body) if each.get("kind") == "number")
        return {each["cell"]: each["value"] for each in found if each.get("cell")}

    with Page(server, link).settle() as page:
        cells = list(figures(page))
        assert cells
        for cell in cells[:: 1 + len(cells) // 6]:
            assert page.choose(explain=cell).explained == figures(page)[cell], cell
