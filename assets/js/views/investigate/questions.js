// The questions, as cards.

import { controlRow } from "../../controls.js";
import { el, refill } from "../../dom.js";

/** @typedef {{id: string, name: string, title: string, method: string, about: string, sentences: string[], buttons: Control[]}} Card */

/** @type {View<{cards: Card[]}>} */
export function questions({ cards }, stage) {
  const card = (/** @type {Card} */ { id, name, title, method, about, sentences, buttons }) =>
    el(
      "section",
      { class: `gf-card gf-question-${name}`, "aria-label": title, "data-picture": id },
      el("header", { class: "gf-row" }, el("h2", {}, title), el("small", {}, method)),
      el("p", {}, about),
      el("blockquote", {}, ...sentences.map((sentence) => el("span", {}, sentence))),
      controlRow(buttons, stage),
    );
  refill(stage.root, ...cards.map(card));
}
