"""Take the walkthrough's screenshots from the real app: `python -m scripts.record_walkthrough`.

Each picture in docs/walkthrough.md is a link to its view, so that page is the only list of them.
"""

import re

from playwright.sync_api import sync_playwright

from benchmarks.measuring import serving
from scripts.chromium import QUIET, installed_chromium
from scripts.environment import ROOT
from scripts.record_animation import VIEWPORT, screenshot
from transformer.storage import replacing

WALKTHROUGH = ROOT / "docs" / "walkthrough.md"
LINKED_PICTURE = re.compile(r"\[!\[.*?\]\((.+?)\)\]\(http://127\.0\.0\.1:8501/(.*?)\)")


def pictures() -> dict[str, str]:
    """The address of each picture's view, by the picture's path under docs/."""
    return dict(LINKED_PICTURE.findall(WALKTHROUGH.read_text(encoding="utf-8")))


def main() -> None:
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        for name, view in pictures().items():
            # A new page has a storage of its own, so no choice lasts from the picture before.
            page = server.sign_in(browser.new_page(viewport=VIEWPORT))
            page.goto(f"{server.url}/{view}")
            path = WALKTHROUGH.parent / name
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as file:
                screenshot(page).save(file, "WEBP", quality=85)
            page.close()
            print(path)


if __name__ == "__main__":
    main()
