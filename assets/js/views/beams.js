// Beam search as a tree, described by transformer/views/generate/beam_tree.py.

import { arrowsAmong, classes, el, put, refill, setBox, svg } from "../dom.js";
import { key } from "../legend.js";
import { render } from "./table.js";

/** @typedef {{label: string, parent: number, probability: Figure, whole_text: Figure, wins: boolean, is_greedy: boolean}} Beam */

const [MIN_PITCH, TALL] = [96, 54];
const AROUND = 74; // the height of the title, the legend and the margins

/** @type {View<{title: string, root: string, steps: Beam[][], number: string}>} */
export function beams({ title, root: opening, steps, number }, stage) {
  const { root } = stage;
  const keys = [
    key("gf-beam gf-wins", "the winner"),
    key("gf-beam gf-greedy", "greedy writing, while it is among the best"),
    key("gf-beam gf-dropped", "a text that was dropped or has ended"),
  ];
  const sheet = el("div", { class: "gf-sheet" });
  const pan = el("div", { class: "gf-pan" }, sheet);
  refill(
    root,
    el("h2", {}, title),
    pan,
    el(
      "div",
      { class: "gf-legend" },
      ...keys,
      `Under a token, × is ${number}, and = is that of the whole text.`,
    ),
  );

  // However little room the page has, the boxes must not lie on each other.
  const rows = Math.max(...steps.map((step) => step.length));
  root.style.minHeight = `${rows * (TALL + 2) + AROUND}px`;
  const pitch = Math.max(MIN_PITCH, (pan.clientWidth - 2) / (steps.length + 1));
  const [wide, room] = [Math.min(0.74 * pitch, 120), pan.clientHeight - 8];
  const yOf = (/** @type {number} */ row) => ((row + 0.5) * room) / rows + 4;
  const width = pitch * steps.length + wide + 2;
  const kept = steps.flatMap((step, at) => step.map((beam, row) => ({ ...beam, at, row })));
  const branches = kept.map(({ at, row, parent, wins, is_greedy, probability }) => {
    const [from, to, start] = [at * pitch + wide, (at + 1) * pitch, at ? yOf(parent) : room / 2];
    return svg("path", {
      class: classes({ "gf-wins": wins, "gf-greedy": is_greedy }),
      d: `M${from},${start}C${(from + to) / 2},${start} ${(from + to) / 2},${yOf(row)} ${to},${yOf(row)}`,
      "stroke-width": 1.5 + 6 * Number(probability.value),
    });
  });
  /** @type {(label: string, looks: object, left: number, middle: number, ...under: Node[]) => HTMLElement} */
  const box = (label, looks, left, middle, ...under) => {
    const attributes = { class: classes({ "gf-beam": true, ...looks }) };
    const name = el("b", { title: label }, label);
    return put(el("div", attributes, name, ...under), left, middle - TALL / 2, wide);
  };
  const nodes = kept.map(({ at, row, label, wins, is_greedy, probability, whole_text }) => {
    const isDropped = !wins && !steps[at + 1]?.some(({ parent }) => parent === row);
    const looks = { "gf-wins": wins, "gf-greedy": is_greedy, "gf-dropped": isDropped };
    const factor = el("span", {}, "× ", render(probability, stage));
    const product = el("span", {}, "= ", render(whole_text, stage));
    return box(label, looks, (at + 1) * pitch, yOf(row), factor, product);
  });
  setBox(sheet, { width, height: room });
  sheet.append(
    svg("svg", { width, height: room, "aria-hidden": "true" }, ...branches),
    box(opening, {}, 0, room / 2),
    ...nodes,
  );
  arrowsAmong([...sheet.querySelectorAll("button")], 0);
}
