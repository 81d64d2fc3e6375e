// A sheet with blanks to fill in, and its answer key on a page of its own.

import { valueAt } from "../cells.js";
import { el, scrollByKeys } from "../dom.js";
import { short } from "../format.js";
import { equationCard } from "./equations.js";

/** @typedef {import("./equations.js").Equation} Equation */

/** @type {import("./equations.js").CellWriter} */
const filled = ({ picture }, place) => short(valueAt(picture, place).toFixed(2));
/** @type {import("./equations.js").CellWriter} */
const blank = (matrix, place) => (matrix.feeds === "result" ? "" : filled(matrix, place));

/** @type {(data: {title: string, instructions: string, seed: number, equations: Equation[], powers: [number, number][]}, stage: import("../types.js").Stage) => void} */
export function worksheet({ title, instructions, seed, equations, powers }, { root }) {
  /** @type {(name: string, cell: "th" | "td", texts: string[]) => HTMLElement} */
  const row = (name, cell, texts) =>
    el("tr", {}, el("th", {}, name), ...texts.map((text) => el(cell, {}, text)));
  const table = el(
    "table",
    { class: "gf-powers", "aria-label": "Powers of e", tabindex: 0 },
    row(
      "x",
      "th",
      powers.map(([x]) => short(x)),
    ),
    row(
      "eˣ",
      "td",
      powers.map(([, power]) => short(power, 5)),
    ),
  );
  // What the student has to work out is named, not printed, where a later step uses it.
  const isGiven = (/** @type {import("./equations.js").Matrix} */ { editable, given, feeds }) =>
    editable || given || feeds === "result";
  const isAnswer = (/** @type {import("./equations.js").Matrix} */ { feeds }) => feeds === "result";
  const print = el(
    "button",
    { class: "gf-button gf-primary", onclick: () => window.print() },
    "Print",
  );
  root.replaceChildren(
    el(
      "article",
      { "aria-label": "Worksheet" },
      el(
        "header",
        {},
        el("h2", {}, `${title}: sheet ${seed}`),
        el("span", {}, "Name: ______________________"),
        print,
      ),
      el("p", {}, instructions),
      powers.length > 0 && table,
      el(
        "div",
        {},
        ...equations.map((equation, at) => equationCard(equation, at + 1, blank, isGiven).card),
      ),
    ),
    el(
      "article",
      { "aria-label": "Answer key" },
      el("header", {}, el("h2", {}, `Answer key: sheet ${seed}`)),
      el(
        "div",
        {},
        ...equations.map(
          (equation, at) =>
            equationCard(
              {
                ...equation,
                text: "",
                items: equation.items.filter((item) => typeof item !== "string" && isAnswer(item)),
              },
              at + 1,
              filled,
            ).card,
        ),
      ),
    ),
  );
  root.querySelectorAll(".gf-equation > div").forEach(scrollByKeys);
}
