// Plotly's text cannot hold an image. So a gap is left before a patch's name, and its thumbnail is
// drawn there afterwards.

import { svg } from "./dom.js";
import { isPatch, thumbnailOf } from "./thumbnails.js";

const GAP = "\u2003\u2004"; // a space as wide as the letters are high, and a third as much again
const MENTION = /(?:“|[Tt]he patch in )?(row \d+, column \d+)/g;
const GAP_AND_MENTION = new RegExp(GAP + MENTION.source, "g");
const WORDS = new Set(["name", "text"]); // where Plotly keeps the words of legends, titles and labels

/** @type {(settings: any, key?: string) => any} A copy of a chart's data or layout. */
export function withGaps(settings, key = "") {
  if (typeof settings === "string" && WORDS.has(key))
    return settings.replace(MENTION, (all, label) => (isPatch(label) ? GAP + all : all));
  if (Array.isArray(settings)) return settings.map((each) => withGaps(each, key));
  if (settings?.constructor !== Object) return settings;
  const entries = Object.entries(settings).map(([name, value]) => [name, withGaps(value, name)]);
  return Object.fromEntries(entries);
}

/** @param {string} text */
export const withoutGaps = (text) => text.replaceAll(GAP, "");

/** @param {HTMLElement} plot */
export function fillGaps(plot) {
  for (const old of plot.querySelectorAll(".gf-in-gap")) old.remove();
  for (const text of plot.querySelectorAll("text")) {
    for (const { index, 1: label } of (text.textContent ?? "").matchAll(GAP_AND_MENTION)) {
      if (index >= text.getNumberOfChars()) continue; // the chart is hidden
      const { x, y, width, height } = text.getExtentOfChar(index);
      const square = { x, y: y + (height - width) / 2, width, height: width };
      const [href, transform] = [thumbnailOf(label), text.getAttribute("transform")];
      const image = svg("image", { class: "gf-in-gap", href, transform, ...square });
      const { translate, visibility } = text.style; // see point-labels.js
      Object.assign(image.style, { translate, visibility, pointerEvents: "none" });
      text.after(image);
    }
  }
}
