// Plotly writes a point's label where it is told to, even over another. This moves them apart.

import { tokenLabel } from "./axes.js";
import { rectOf } from "./geometry.js";
import { zoom } from "./projector.js";
import { isPatch } from "./thumbnails.js";

const LETTER_HEIGHT = 0.7; // of a label's rectangle
// Where a label is tried, in its own widths and heights: where it is, and then ever further off.
const SHIFTS = [0, -1, 1, -2, 2].flatMap((down) => [0, -0.6, 0.6].map((across) => [across, down]));

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {HTMLElement} plot Plotly can only write a patch's label, so its thumbnail is swapped in. */
export function drawThumbnails(plot) {
  for (const old of plot.querySelectorAll(".gf-thumbnail")) old.remove();
  for (const text of plot.querySelectorAll(":is(.textpoint, .xtick, .ytick) > text")) {
    const label = text.textContent ?? "";
    if (!isPatch(label)) continue;
    const [x, y] = ["x", "y"].map((name) => Number(text.getAttribute(name)));
    const [anchor, transform] = ["text-anchor", "transform"].map((name) => text.getAttribute(name));
    text.after(tokenLabel(label, { x, y, "text-anchor": anchor, transform, class: "" }, Infinity));
    text.textContent = "";
    text.removeAttribute("data-unformatted"); // or Plotly would think that it is still written
  }
}

/** @param {HTMLElement} plot A label with no free place near its point is left to the tooltip. */
export function separateLabels(plot) {
  const labels = /** @type {SVGElement[]} */ ([
    ...plot.querySelectorAll(".textpoint :is(text:not(:empty), image)"),
  ]);
  for (const { style } of labels) Object.assign(style, { translate: "", visibility: "" });
  /** @type {DOMRect[]} */
  const taken = [];
  for (const [at, { x, y, width, height: whole }] of labels.map(rectOf).entries()) {
    const height = LETTER_HEIGHT * whole;
    const free = SHIFTS.map(
      ([across, down]) => new DOMRect(x + across * width, y + down * height, width, height),
    ).find((place) => !taken.some((other) => overlap(place, other)));
    const { style } = labels[at];
    if (free) {
      taken.push(free);
      style.translate = `${(free.x - x) / zoom()}px ${(free.y - y) / zoom()}px`;
    } else style.visibility = "hidden";
  }
}
