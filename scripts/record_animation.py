"""Record the README's animation from the real app: `python -m scripts.record_animation`."""

import io

from PIL import Image
from playwright.sync_api import Page, ViewportSize, sync_playwright

from benchmarks.measuring import serving
from scripts.chromium import QUIET, installed_chromium
from scripts.environment import ROOT
from transformer.scene.examples import ITALY
from transformer.storage import replacing

VIEWPORT: ViewportSize = {"width": 1366, "height": 768}
SHOWN_SIZE = (1093, 614)


def screenshot(page: Page) -> Image.Image:
    """The window, once the app has answered and its charts have been drawn."""
    page.wait_for_selector("html[data-state=ready]", state="attached", timeout=120_000)
    page.wait_for_function("!document.querySelector('.gf-chart:not(:has(.main-svg))')")
    page.wait_for_timeout(500)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def hold(self, milliseconds: int) -> None:
        """Show the window for this long."""
        self.frames.append(screenshot(self.page).resize(SHOWN_SIZE, Image.Resampling.LANCZOS))
        self.durations.append(milliseconds)


def perform(film: Film, address: str) -> None:
    page, words = film.page, ITALY.split()
    page.goto(f"{address}/?model=gpt2&text={'+'.join(words[:4])}&head=8")
    film.hold(700)
    page.get_by_label("Prompt").click()
    page.keyboard.press("End")
    for word in words[4:]:
        page.keyboard.type(f" {word}")
        film.hold(1800 if word == words[-1] else 450)
    page.get_by_role("button", name="Open layer 9").click()
    film.hold(1800)
    for view in (
        "attention?model=gpt2&explain=decoder.9.attn.pattern[8,9,4]",
        "architecture?model=gpt2",
        "backprop?model=gpt2&view=backward&text=The+cat+sat+on+the&right_word=mat",
    ):
        page.goto(f"{address}/{view}")
        film.hold(2400)


def main() -> None:
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        page = browser.new_page(viewport=VIEWPORT)
        film = Film(server.sign_in(page))
        perform(film, server.url)
    first, *others = film.frames
    path = ROOT / "docs" / "tour.webp"
    with replacing(path) as file:
        first.save(
            file, "WEBP", save_all=True, append_images=others, duration=film.durations, quality=82
        )
    print(f"{len(film.frames)} frames, {path.stat().st_size / 1e6:.1f} MB: {path}")


if __name__ == "__main__":
    main()
