// Lays recorded descriptions out in elements named as Streamlit's are, so that one set of style
// sheets serves both. See transformer/ui/bridge/layout.py.

import { el } from "../dom.js";
import { listViews, Mounted, mounted } from "../mounted.js";
import { framePart } from "../streamlit.js";
import { PAINTED, VIEWS } from "../views/index.js";
import { chart } from "./chart.js";

/** @typedef {import("../types.js").Host} Host */
/** @typedef {{view: string, [detail: string]: any}} Description */

/** @type {Record<string, (data: Description) => HTMLElement>} The innermost holds the items. */
const HOLDERS = {
  place: ({ name }) =>
    framePart("LayoutWrapper", {}, framePart("VerticalBlock", { class: `st-key-${name}` })),
  columns: ({ alignment }) => framePart("HorizontalBlock", { "data-alignment": alignment }),
  column: ({ share }) =>
    framePart("Column", { style: `flex-grow: ${share}` }, framePart("VerticalBlock")),
  fold: ({ title, starts_open }) =>
    framePart(
      "Expander",
      {},
      el("details", { open: starts_open }, el("summary", {}, title), framePart("VerticalBlock")),
    ),
};

/** @type {WeakMap<Element, {kind: string, inside: HTMLElement}>} */
const made = new WeakMap();

/** @type {(data: Description, old: Element | undefined) => Element} */
function holderFor(data, old) {
  const { view, name, share, title, key } = data;
  const kind = JSON.stringify(view in HOLDERS ? [view, name, share, title] : [view, key]);
  if (old && made.get(old)?.kind === kind) return old;
  const outside = HOLDERS[view]?.(data) ?? el("div", { class: key && `st-key-${key}` });
  made.set(outside, { kind, inside: [...outside.querySelectorAll("div")].at(-1) ?? outside });
  return outside;
}

/**
 * What is unchanged is kept, so that a slider can be dragged.
 * @type {(parent: HTMLElement, items: Description[], host: Host) => void}
 */
function layOut(parent, items, host) {
  const holders = items.map((data, at) => {
    const [old, holder] = [parent.children[at], holderFor(data, parent.children[at])];
    if (holder !== old) old ? old.replaceWith(holder) : parent.append(holder);
    return made.get(holder)?.inside ?? parent;
  });
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  for (const [at, data] of items.entries()) {
    if (data.view in HOLDERS) layOut(holders[at], data.items, host);
    else hand(data, mounted.get(holders[at]) ?? new Mounted(holders[at], host));
  }
}

/** @type {(data: Description, view: Mounted) => void} */
function hand(data, view) {
  // A control is drawn again even so, as it may show a value that the file does not hold.
  if (view.data === data && !data.controls) return;
  const isChart = data.view === "chart";
  Object.assign(view, { data, view: isChart ? chart : VIEWS[data.view] });
  view.isPainted = isChart || data.view in PAINTED;
  waiting.push(view);
}

/** @type {Mounted[]} They measure their room, so they are drawn once all have their places. */
const waiting = [];
const block = framePart("VerticalBlock");
export const frame = framePart(
  "Main",
  { role: "main" },
  framePart("MainBlockContainer", {}, block),
);

/** @type {(places: Record<string, (Description | false | null | undefined)[]>, host: Host) => void} */
export function draw(places, host) {
  const filled = Object.entries(places).map(([name, items]) => ({
    view: "place",
    name,
    items: items.filter(Boolean),
  }));
  layOut(block, filled, host);
  for (const old of mounted.values()) if (!old.root.isConnected) old.remove();
  listViews();
  for (const view of waiting.splice(0)) view.draw();
}
