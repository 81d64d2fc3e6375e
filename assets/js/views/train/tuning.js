// Instruction tuning: the examples to edit, and the replies before and after.

import { controlRow, updateControls } from "../../controls.js";
import { el, refill, scrollByKeys, tableOf } from "../../dom.js";

/** @typedef {{text: string, ended: boolean}} Reply */

/** @type {View<{controls: Control[], about: string, problem: string}>} */
export function editor({ controls, about, problem }, stage) {
  const { root, memory } = stage;
  if (!memory.field) {
    Object.assign(memory, { field: controlRow([], stage), about: el("small", { role: "status" }) });
    root.append(memory.about, memory.field);
  }
  memory.about.textContent = problem || about;
  memory.about.classList.toggle("gf-refused", Boolean(problem));
  updateControls(memory.field, controls, stage);
}

/** @type {View<{headers: string[], rows: [string, Reply, Reply][]}>} */
export function replies({ headers, rows }, { root }) {
  const reply = (/** @type {Reply} */ { text, ended }) =>
    el(
      "td",
      { dir: "auto" },
      text.replaceAll("\n", " ↵ "),
      ended ? el("b", { title: "The model ended its reply here." }, "end") : "…",
    );
  const body = rows.map(([question, ...both]) =>
    el("tr", {}, el("th", { scope: "row", dir: "auto" }, question), ...both.map(reply)),
  );
  const names = headers.map((header) => el("th", { scope: "col" }, header));
  const box = el("div", { class: "gf-scroll" }, tableOf(names, body));
  refill(root, box);
  scrollByKeys(box);
}
