// How far a sweep has come, and the button that starts or cancels it.

import { controlRow, updateControls } from "../../controls.js";
import { el, refill } from "../../dom.js";
import { render } from "../table.js";

/** @typedef {{state: string, lead: Content[], text: string, share?: number, controls: Control[]}} Sweep */

/** @type {View<Sweep>} */
export function sweep({ state, lead, text, share, controls }, stage) {
  const { root, memory } = stage;
  // The elements are kept: a button that was replaced in mid-click would lose the click.
  if (!memory.controls) {
    memory.lead = el("span");
    memory.text = el("span");
    memory.bar = el("progress", { "aria-label": "How many have been tried" });
    memory.controls = controlRow([], stage);
    refill(root, memory.lead, memory.text, memory.bar, memory.controls);
  }
  if (memory.shown !== JSON.stringify(lead))
    memory.lead.replaceChildren(...lead.map((part) => render(part, stage)));
  memory.shown = JSON.stringify(lead);
  memory.lead.hidden = !lead.length;
  root.dataset.sweep = state;
  memory.text.textContent = text;
  Object.assign(memory.bar, { hidden: share === undefined, value: share ?? 0 });
  updateControls(memory.controls, controls, stage);
}
