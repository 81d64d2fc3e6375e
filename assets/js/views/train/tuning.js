// Instruction tuning: the examples to edit, and the replies before and after.

import { controlRow, updateControls } from "../../controls.js";
import { el, scrollByKeys } from "../../dom.js";
import { fitted } from "../../fit.js";

/** @typedef {{text: string, ended: boolean}} Reply */

/** @type {View<{controls: Control[], about: string, problem: string, height: number}>} */
export function editor({ controls, about, problem, height }, stage) {
  const { root, memory } = stage;
  if (!memory.field) {
    Object.assign(memory, { field: controlRow([], stage), about: el("small", { role: "status" }) });
    root.append(memory.about, memory.field);
  }
  root.style.height = fitted(height);
  memory.about.textContent = problem || about;
  memory.about.classList.toggle("gf-refused", Boolean(problem));
  updateControls(memory.field, controls, stage);
}

/** @type {View<{headers: string[], rows: [string, Reply, Reply][], height: number}>} */
export function replies({ headers, rows, height }, { root }) {
  const reply = (/** @type {Reply} */ { text, ended }) =>
    el("td", { dir: "auto" }, text.replaceAll("\n", " ↵ "), ended ? el("b", {}, "end") : "…");
  const body = rows.map(([question, ...both]) =>
    el("tr", {}, el("th", { scope: "row", dir: "auto" }, question), ...both.map(reply)),
  );
  const head = el("tr", {}, ...headers.map((header) => el("th", { scope: "col" }, header)));
  const table = el("table", {}, el("thead", {}, head), el("tbody", {}, ...body));
  const box = el("div", { class: "gf-scroll" }, table);
  root.style.height = fitted(height);
  root.replaceChildren(box);
  scrollByKeys(box);
}
