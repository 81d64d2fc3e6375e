// The data of a run, and the choices for reading a user's file. See transformer/ui/training/own_data.py.

import { controlRow } from "../../controls.js";
import { button, classes, el, refill, tableOf } from "../../dom.js";

/** @typedef {{controls?: Control[], problem: string}} Preview */
/** @typedef {{line: number, cells: string[], oddity: string, is_usable: boolean}} Row */
/** @typedef {{names: string[], source: number, target: number, unit: string, rows: Row[], account: string[]}} Pairs Columns count from 1, and 0 is none. */

const problemOf = (/** @type {Preview} */ { problem }) =>
  problem && el("div", { class: "gf-unread", role: "alert" }, problem);

/** @type {View<Preview & {title: string, about: string, text: string}>} */
export function excerpt(data, stage) {
  const { title, about, text, controls } = data;
  const attributes = { dir: "auto", tabindex: 0, role: "group", "aria-label": "Preview" };
  refill(
    stage.root,
    el("header", { class: "gf-row" }, el("h2", {}, title), controls && controlRow(controls, stage)),
    problemOf(data),
    about && el("small", {}, about),
    el("p", attributes, text),
  );
}

/** Choosing the other side's column swaps the two. */
function columnControls(
  /** @type {Pairs} */ { names, source, target },
  /** @type {Stage} */ { send },
) {
  /** @type {(source: number, target: number) => void} */
  const use = (source, target) => send({ set: { source_column: source, target_column: target } });
  /** @type {(label: string, chosen: number, set: (column: number) => void) => HTMLElement} */
  const picker = (label, chosen, set) => {
    const options = names.map((name, at) =>
      el("option", { value: at + 1 }, name ? `${at + 1}: ${name}` : `Column ${at + 1}`),
    );
    if (!chosen) options.unshift(el("option", { value: 0 }, "Choose…"));
    const select = el("select", { "aria-label": label, "data-focus": label }, ...options);
    select.value = String(chosen);
    select.onchange = () => set(Number(select.value));
    return el("label", { class: "gf-control gf-select" }, el("span", {}, label), select);
  };
  const swap = button("⇄", () => use(target, source), {
    "data-focus": "swap",
    "aria-label": "Swap",
    title: "Swap the source and the target",
    disabled: !(source && target),
  });
  return [
    picker("Source", source, (column) => use(column, column === target ? source : target)),
    swap,
    picker("Target", target, (column) => use(column === source ? target : source, column)),
  ];
}

function pairTable(/** @type {Pairs} */ { names, source, target, unit, rows, account }) {
  const roles = names.map((_, at) =>
    at + 1 === source ? "Source" : at + 1 === target ? "Target" : "",
  );
  const heading = (/** @type {string} */ name, /** @type {number} */ at) =>
    el(
      "th",
      { scope: "col", "data-role": roles[at] },
      roles[at] && el("b", {}, roles[at]),
      name || `Column ${at + 1}`,
    );
  /** @type {(row: Row) => HTMLElement} */
  const line = ({ line, cells, oddity, is_usable }) => {
    const extra = cells.slice(names.length).filter(Boolean);
    const cell = (/** @type {string} */ role, /** @type {number} */ at) =>
      el(
        "td",
        { "data-role": role },
        el("bdi", {}, cells[at]),
        role === "Source" &&
          oddity &&
          el("small", {}, `${is_usable ? "Kept" : "Left out"}: ${oddity}`),
        ...(at === roles.length - 1 ? extra.map((text) => el("mark", {}, text)) : []),
      );
    return el(
      "tr",
      { class: classes({ "gf-left-out": !is_usable }) },
      el("th", { scope: "row" }, String(line)),
      ...roles.map(cell),
    );
  };
  const headers = [el("th", { scope: "col" }, unit), ...names.map(heading)];
  return tableOf(headers, rows.map(line), { "aria-label": account[0] });
}

/** @type {View<Preview & Pairs>} */
export function pairs(data, stage) {
  const [summary, ...details] = data.account;
  const fields = controlRow(data.controls ?? [], stage);
  if (data.names.length > 1) fields.prepend(...columnControls(data, stage));
  const box = el(
    "div",
    { class: "gf-scroll", tabindex: 0, role: "group", "aria-label": "Preview" },
    pairTable(data),
  );
  refill(
    stage.root,
    fields,
    problemOf(data) || el("h2", {}, summary),
    el(
      "small",
      {},
      ...(data.problem ? data.account : details).map((sentence) => el("span", {}, sentence)),
    ),
    box,
  );
}
