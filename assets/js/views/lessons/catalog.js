// The Lessons page, described by transformer/ui/lessons/page.py.

import { controlRow } from "../../controls.js";
import { el } from "../../dom.js";
import { notices } from "../text.js";

/** @typedef {import("../../types.js").Stage} Stage */
/** @typedef {import("../../controls.js").Control} Control */
/** @typedef {{mark: string, title: string, about: string, needs: string, steps: number, buttons: Control[], file: string, source: string}} Card */

/** @type {(lesson: Card, stage: Stage) => HTMLElement} */
function card({ mark, title, about, needs, steps, buttons, file, source }, stage) {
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
    el("footer", {}, controlRow(buttons, stage), el("a", copy, "Save a copy")),
  );
}

/** @type {(file: File, mostBytes: number, stage: Stage) => Promise<void>} */
async function upload(file, mostBytes, { send }) {
  // One byte over the limit is enough for Python to say that the file is too large.
  const bytes = new Uint8Array(await file.slice(0, mostBytes + 1).arrayBuffer());
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  send({ action: "lesson_upload", value: { name: file.name, bytes: btoa(text) } });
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
    if (input.files?.[0]) await upload(input.files[0], most_bytes, stage);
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
    el("div", { class: "gf-catalog" }, ...cards.map((each) => card(each, stage))),
  );
}

/** @type {(data: {questions: [string, string][], shown: number, buttons: Control[]}, stage: Stage) => void} */
export function review({ questions, shown, buttons }, stage) {
  const { root } = stage;
  const folds = questions.map(([question, answer], at) =>
    el(
      "details",
      { open: at < shown },
      el("summary", {}, el("i", {}, String(at + 1)), question),
      el("p", {}, answer),
    ),
  );
  root.replaceChildren(...folds, controlRow(buttons, stage));
  folds[shown - 1]?.scrollIntoView({ block: "nearest" });
}
