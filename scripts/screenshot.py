"""Retake the README's pictures from a running app: `python -m scripts.screenshot [ADDRESS]`."""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from scripts.chromium import QUIET, installed_chromium

DOCS = Path(__file__).resolve().parent.parent / "docs"
PICTURES = {
    "overview": ("light", "?model=gpt2"),
    "explain": ("dark", "attention?model=gpt2&explain=decoder.4.attn.scores[3,8,1]"),
}


def main(address: str = "http://127.0.0.1:8501") -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        for name, (theme, path) in PICTURES.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
            page.goto(f"{address}/{path}")
            page.wait_for_selector("html[data-state=ready]", state="attached")
            page.wait_for_timeout(1000)
            page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
