// The Lessons page, described by transformer/ui/views/lessons.py.

import { bus } from "../../bus.js";
import { controlRow } from "../../controls.js";
import { el } from "../../dom.js";
import { notices } from "../text.js";

/** @typedef {import("../../types.js").Stage} Stage */
/** @typedef {import("../../controls.js").Control} Control */
/** @typedef {{mark: string, title: string, about: string, needs: string, steps: number, buttons: Control[], file: string, source: string}} Card */

/** @param {Card} lesson */
function card({ mark, title, about, needs, steps, buttons, file, source }) {
  const copy = {
    href: `data:text/plain;charset=utf-8,${encodeURIComponent(source)}`,
    download: file,
    "aria-label": `Save a copy of ${title}`,
  };
  return el(
    "article",
    { "aria-label": title },
    el("small", {}, el("i", {}, mark), `${needs} · ${steps} step${steps === 1 ? "" : "s"}`),
    el("h2", {}, title),
    el("p", {}, about),
    el("footer", {}, controlRow(buttons), el("a", copy, "Save a copy")),
  );
}

/** @type {(file: File, mostBytes: number) => Promise<void>} */
async function send(file, mostBytes) {
  // One byte over the limit is enough for Python to say that the file is too large.
  const bytes = new Uint8Array(await file.slice(0, mostBytes + 1).arrayBuffer());
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  bus.send({ action: "lesson_upload", value: { name: file.name, bytes: btoa(text) } });
}

/** @type {(data: {cards: Card[], most_bytes: number, notices: import("../text.js").Notice[]}, stage: Stage) => void} */
export function catalog({ cards, most_bytes, ...data }, stage) {
  const input = el("input", {
    type: "file",
    accept: ".txt",
    "aria-label": "Lesson file",
    hidden: true,
  });
  input.onchange = async () => {
    if (input.files?.[0]) await send(input.files[0], most_bytes);
    input.value = ""; // so that the same file can be loaded again once it is mended
  };
  const load = { class: "gf-button", "data-focus": "load", onclick: () => input.click() };
  const told = el("div", { role: "status" });
  notices(data, { ...stage, root: told });
  stage.root.replaceChildren(
    el(
      "header",
      {},
      el(
        "p",
        {},
        el("b", {}, "Teaching?"),
        " Save a copy of a lesson, edit it as plain text, and load it here.",
      ),
      el("button", load, "Load a lesson…"),
      input,
    ),
    told,
    el("div", { class: "gf-catalog" }, ...cards.map(card)),
  );
}

/** @type {(data: {questions: [string, string][], shown: number, buttons: Control[]}, stage: Stage) => void} */
export function review({ questions, shown, buttons }, { root }) {
  const folds = questions.map(([question, answer], at) =>
    el(
      "details",
      { open: at < shown },
      el("summary", {}, el("i", {}, String(at + 1)), question),
      el("p", {}, answer),
    ),
  );
  root.replaceChildren(...folds, controlRow(buttons));
  folds[shown - 1]?.scrollIntoView({ block: "nearest" });
}
