// Tables and headline numbers, described by transformer/views/components/tables.py.

import { arrowsAmong, button, classes, el, reveal, scrollByKeys } from "../dom.js";
import { fitted } from "../fit.js";
import { aligned, exact, short } from "../format.js";
import { withTooltip } from "../tooltip.js";

/**
 * @param {Figure} figure
 * @param {string} text
 * @param {(cell: string) => void} [open]
 */
export function numberLink({ value, cell }, text, open) {
  const tooltip = withTooltip(() => [
    el("strong", {}, exact(value)),
    cell && el("small", {}, "click to explain"),
  ]);
  const attributes = { class: "gf-number", "data-value": value, ...tooltip };
  if (!cell) return el("span", attributes, text);
  const onclick = (/** @type {Event} */ event) => {
    event.stopPropagation();
    open?.(cell);
  };
  return el("button", { ...attributes, "data-cell": cell, "data-focus": cell, onclick }, text);
}

/** @type {(content: Content, host: Host) => Node | string} */
export function render(content, { send }) {
  if (typeof content === "string") return content;
  if (content.kind === "token") return el("span", { class: "gf-token" }, content.text);
  if (content.kind === "excerpt") {
    const [before, marked, after] = content.texts;
    return el("span", { class: "gf-excerpt" }, before, marked && el("mark", {}, marked), after);
  }
  if (content.kind === "tags") {
    return el("span", {}, ...content.texts.map((text) => el("span", { class: "gf-tag" }, text)));
  }
  if (content.kind === "action") {
    const { label, event, hint } = content;
    const about = { title: hint, "aria-label": `${label}: ${hint}`, "data-focus": hint };
    const press = () => event && send(event);
    return button(label, press, { class: "gf-action", ...about, disabled: !event });
  }
  const text = content.digits
    ? short(content.value, content.digits)
    : aligned(Number(content.value));
  const number = numberLink(content, text, (explain) => send({ set: { explain } }));
  if (content.bar === null) return number;
  const bar = el("i");
  bar.style.width = `${100 * Math.max(0, Math.min(content.bar, 1))}%`;
  if (content.signed) {
    bar.className = content.bar < 0 ? "gf-below" : "gf-above";
    bar.style.width = `${50 * Math.abs(content.bar)}%`;
    bar.style.marginLeft = `${50 + 50 * Math.min(content.bar, 0)}%`;
  }
  if (content.role && content.bar >= 0) bar.style.background = `var(--${content.role})`;
  return el("span", { class: "gf-measure" }, number, el("span", { class: "gf-bar" }, bar));
}

/** @typedef {{cells: Content[], faded: boolean, chosen: boolean}} Row */

/** @type {View<{title: string, headers: string[], rows: Row[], height: number | null}>} */
export function table({ title, headers, rows, height }, stage) {
  const { root, memory } = stage;
  const line = (/** @type {Row} */ { cells, faded, chosen }) =>
    el(
      "tr",
      { class: classes({ "gf-faded": faded, "gf-chosen": chosen }) },
      ...cells.map((cell) => el("td", {}, render(cell, stage))),
    );
  const head = el(
    "thead",
    {},
    el("tr", {}, ...headers.map((header) => el(header ? "th" : "td", {}, header))),
  );
  const box = el(
    "div",
    { class: "gf-scroll" },
    el("table", { "aria-label": title }, head, el("tbody", {}, ...rows.map(line))),
  );
  const scrolled = root.querySelector(".gf-scroll")?.scrollTop ?? 0;
  root.style.height = height ? fitted(height) : "";
  root.replaceChildren(el("h2", {}, title), box);
  box.scrollTop = scrolled;
  // One tab stop per column, or a long table would take hundreds of presses to get past.
  headers.forEach((_, column) => {
    const buttons = [...box.querySelectorAll(`tbody td:nth-child(${column + 1}) button:enabled`)];
    const chosen = buttons.findIndex((each) => each.closest(".gf-chosen"));
    arrowsAmong(/** @type {HTMLElement[]} */ (buttons), chosen);
  });
  scrollByKeys(box);
  const chosen = box.querySelector(".gf-chosen");
  if (memory.chosen && memory.chosen !== chosen?.textContent) reveal(box, chosen);
  memory.chosen = chosen?.textContent;
}

/** @type {View<{facts: [Content, string][], height: number}>} */
export function facts(data, stage) {
  const { root } = stage;
  root.style.minHeight = fitted(data.height);
  root.replaceChildren(
    ...data.facts.map(([value, words]) =>
      el("div", {}, el("b", {}, render(value, stage)), el("small", {}, words)),
    ),
  );
}

/** @type {View<{title: string, parts: [string, Sendable][]}>} */
export function shares({ title, parts }, { root }) {
  const segment = (/** @type {number} */ at) => el("i", { class: `gf-share-${at}` });
  const whole = parts.map(([, share], at) => {
    const part = segment(at);
    part.style.width = `${100 * Number(share)}%`;
    return part;
  });
  const keys = parts.map(([label, value], at) => {
    const percent = numberLink(
      { kind: "number", value, cell: null, bar: null },
      `${(100 * Number(value)).toFixed(1)}%`,
    );
    return el("span", { class: "gf-key" }, segment(at), percent, label);
  });
  root.replaceChildren(
    el("div", { class: "gf-whole" }, ...whole),
    el("div", { class: "gf-legend" }, el("b", {}, title), ...keys),
  );
}
