// Choosing what to train on.

import { bus, choose } from "../../bus.js";
import { el } from "../../dom.js";
import { fitted } from "../../fit.js";

/** @typedef {import("../../types.js").Stage} Stage */
/** @typedef {{title: string, given: string, wanted: string, about: string, chosen: boolean, event: import("../../types.js").AppEvent}} Card */

/** @type {(data: {cards: Card[]}, stage: Stage) => void} */
export function tasks({ cards }, { root }) {
  const card = (/** @type {Card} */ { title, given, wanted, about, chosen, event }) =>
    el(
      "button",
      {
        "aria-pressed": String(chosen),
        "data-focus": title,
        onclick: () => chosen || bus.send(event),
      },
      el("b", {}, title),
      el("span", {}, el("kbd", {}, given), " → ", el("samp", {}, wanted)),
      el("small", {}, about),
    );
  root.replaceChildren(...cards.map(card));
}

/** @type {(data: {title: string, about: string, text: string, height: number}, stage: Stage) => void} */
export function excerpt({ title, about, text, height }, { root }) {
  root.style.height = fitted(height);
  const attributes = { dir: "auto", tabindex: 0, role: "group", "aria-label": "Preview" };
  root.replaceChildren(el("h2", {}, title), el("small", {}, about), el("p", attributes, text));
}

/** @type {(data: {label: string, address: string, most: number}, stage: Stage) => void} */
export function upload({ label, address, most }, { root }) {
  const limit = `${most / 1e6} MB`;
  const input = el("input", { type: "file", "aria-label": label, hidden: true });
  const answer = el("small", { role: "status" }, `up to ${limit}`);
  /** @type {(text: string, isProblem?: boolean) => void} */
  const say = (text, isProblem = false) => {
    answer.textContent = text;
    answer.classList.toggle("gf-refused", isProblem);
  };
  const send = async (/** @type {File} */ file) => {
    if (file.size > most) return say(`${file.name} is over the limit of ${limit}.`, true);
    say(`Reading ${file.name}…`);
    const request = { method: "POST", body: file, headers: { "x-glassformer": "upload" } };
    const response = await fetch(`${address}?name=${encodeURIComponent(file.name)}`, request);
    if (!response.ok) return say(await response.text(), true);
    choose(await response.json());
    say(`up to ${limit}`);
  };
  input.onchange = async () => {
    const file = input.files?.[0];
    if (file) await send(file).catch(() => say("The upload did not reach the server.", true));
    input.value = ""; // so that the same file, once corrected, can be chosen again
  };
  const opener = el("button", { class: "gf-button", onclick: () => input.click() }, `${label}…`);
  root.replaceChildren(opener, input, answer);
}
