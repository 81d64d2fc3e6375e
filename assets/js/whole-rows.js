// A table that is too long for its box shows whole rows only, and says how many more there are.

import { el } from "./dom.js";
import { magnification, rectOf } from "./geometry.js";

const LINE = 17; // the least height of the line that says so
const PADDING = 2; // a row that loses only this much has lost none of its words

/**
 * Cover the row that the bottom of the box would cut through.
 * @param {HTMLElement} box It scrolls, and holds the table.
 * @param {AbortSignal} signal
 */
export function showWholeRows(box, signal) {
  const onclick = () => box.scrollBy({ top: 0.7 * box.clientHeight });
  const cover = el("small", { onclick, hidden: true });
  // A screen reader is given every row anyway.
  box.append(el("div", { class: "gf-more-rows", "aria-hidden": "true" }, cover));
  const place = () => {
    const [top, scale] = [rectOf(box).top, magnification(box)];
    const roomUnder = [...box.querySelectorAll("tbody tr")].map(
      (row) => box.clientHeight - (rectOf(row).bottom - top) / scale,
    );
    const whole = roomUnder.filter((room) => room >= LINE);
    const more = roomUnder.length - whole.length;
    // One row that is taller than the box must still be read.
    const height = whole.at(-1) ?? Infinity;
    cover.hidden = (roomUnder.at(-1) ?? 0) >= -PADDING || height > box.clientHeight / 2;
    if (cover.hidden) return;
    cover.style.height = `${height}px`;
    cover.textContent = `${more} more ${more === 1 ? "row" : "rows"} ↓`;
  };
  const observer = new ResizeObserver(place);
  observer.observe(box);
  box.addEventListener("scroll", place, { passive: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
