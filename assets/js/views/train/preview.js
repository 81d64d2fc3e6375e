// The data of a run, and the choices for reading a user's file. See transformer/views/train/own_data.py.

import { controlRow } from "../../controls.js";
import { button, classes, el, refill, tableOf } from "../../dom.js";

/** @typedef {{controls?: Control[], problem: string}} Preview */
/** @typedef {{line: number, cells: string[], oddity: string, is_usable: boolean, turns?: [string, string][]}} Row */
/** @typedef {{names: string[], source: number, target: number, unit: string, rows: Row[], account: string[], labels: string[], is_read?: boolean, heading?: string}} Pairs Columns count from 1, and 0 is none. With no labels, the controls choose the columns. */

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
  /** @type {Pairs} */ { names, source, target, labels, is_read },
  /** @type {Stage} */ { send },
) {
  /** @type {(source: number, target: number) => void} */
  const use = (source, target) => send({ set: { source_column: source, target_column: target } });
  /** @type {(label: string, chosen: number, set: (column: number) => void) => HTMLElement} */
  const picker = (label, chosen, set) => {
    const options = names.map((name, at) =>
      el("option", { value: at + 1 }, name ? `${at + 1}: ${name}` : `Column ${at + 1}`),
    );
    const unchosen = !is_read ? "Choose…" : chosen ? "Go by the names" : "In the messages";
    if (is_read || !chosen) options.unshift(el("option", { value: 0 }, unchosen));
    const select = el("select", { "aria-label": label, "data-focus": label }, ...options);
    select.value = String(chosen);
    select.onchange = () => set(Number(select.value));
    return el("label", { class: "gf-control gf-select" }, el("span", {}, label), select);
  };
  const swap = button("⇄", () => use(target, source), {
    "data-focus": "swap",
    "aria-label": "Swap",
    title: `Swap the ${labels.join(" and the ").toLowerCase()}`,
    disabled: !(source && target),
  });
  return [
    picker(labels[0], source, (column) => use(column, column === target ? source : target)),
    swap,
    picker(labels[1], target, (column) => use(column === source ? target : source, column)),
  ];
}

const oddityOf = (/** @type {Row} */ { oddity, is_usable }) =>
  oddity && el("small", {}, `${is_usable ? "Kept" : "Left out"}: ${oddity}`);

/** @type {(row: Row, cells: HTMLElement[]) => HTMLElement} */
const numberedRow = ({ line, is_usable }, cells) =>
  el(
    "tr",
    { class: classes({ "gf-left-out": !is_usable }) },
    el("th", { scope: "row" }, String(line)),
    ...cells,
  );

/** Each row's messages, as the model will get them. */
function conversationTable(/** @type {Pairs} */ { unit, rows, account, heading }) {
  const turn = (/** @type {[string, string]} */ [role, text]) =>
    el("div", { "data-speaker": role }, el("b", {}, role), el("bdi", {}, text));
  const line = (/** @type {Row} */ row) =>
    numberedRow(row, [el("td", {}, ...(row.turns ?? []).map(turn), oddityOf(row))]);
  const about = heading ?? "Messages. The assistant’s are the ones that it learns to write";
  const headers = [unit, about].map((name) => el("th", { scope: "col" }, name));
  return tableOf(headers, rows.map(line), { "aria-label": account[0] });
}

function pairTable(/** @type {Pairs} */ { names, source, target, unit, rows, account, labels }) {
  const roles = names.map((_, at) =>
    at + 1 === source ? "Source" : at + 1 === target ? "Target" : "",
  );
  const heading = (/** @type {string} */ name, /** @type {number} */ at) =>
    el(
      "th",
      { scope: "col", "data-role": roles[at] },
      roles[at] && el("b", {}, labels[roles[at] === "Source" ? 0 : 1]),
      name || `Column ${at + 1}`,
    );
  /** @type {(row: Row) => HTMLElement} */
  const line = (row) => {
    const { cells } = row;
    const extra = cells.slice(names.length).filter(Boolean);
    const cell = (/** @type {string} */ role, /** @type {number} */ at) =>
      el(
        "td",
        { "data-role": role },
        el("bdi", {}, cells[at]),
        role === "Source" && oddityOf(row),
        ...(at === roles.length - 1 ? extra.map((text) => el("mark", {}, text)) : []),
      );
    return numberedRow(row, roles.map(cell));
  };
  const headers = [el("th", { scope: "col" }, unit), ...names.map(heading)];
  return tableOf(headers, rows.map(line), { "aria-label": account[0] });
}

/** @type {View<Preview & Pairs>} */
export function pairs(data, stage) {
  const [summary, ...details] = data.account;
  const fields = controlRow(data.controls ?? [], stage);
  if (data.names.length > 1 && data.labels.length) fields.prepend(...columnControls(data, stage));
  const box = el(
    "div",
    { class: "gf-scroll", tabindex: 0, role: "group", "aria-label": "Preview" },
    data.is_read ? conversationTable(data) : pairTable(data),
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
