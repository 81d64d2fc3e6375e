// What runs in a saved file or a notebook. It stands in for Python, and the app's own views draw.

import { forgetColours } from "../colours.js";
import { el } from "../dom.js";
import { draw, frame } from "../frame.js";
import { mounted } from "../mounted.js";
import { csvOf } from "../share/csv.js";
import { download } from "../share/files.js";
import { answersTo } from "./answers.js";
import { contents, section } from "./contents.js";
import { Lesson } from "./lesson.js";
import { Recording } from "./recording.js";

const TOAST_MS = 6000;
const OWN_ACTIONS = ["open", "save_answers", "lesson_leave"];
const isCourse = contents.cards.length > 1;
const isLessons = "about" in contents.cards[0];
const toast = el("div", { class: "gf gf-toast", role: "status" });
/** @type {Host} */
const host = {
  send,
  pending() {},
  linkTo: () => "#",
  lacks: (name, event) =>
    event
      ? !OWN_ACTIONS.includes(event.action ?? "")
      : !["", "view", "layer", "head"].includes(name ?? ""),
};

/** @type {Lesson | null} */
let lesson = null;
/** @type {Recording | null} Set only in a file that holds one page, and no lesson. */
let page = null;
let number = -1; // of the lesson that is open, or -1 on the index
let toastTimer = 0;

/** @type {(label: string, action: string, value?: number, primary?: boolean) => object} */
const button = (label, action, value, primary) => ({
  kind: "button",
  label,
  event: { action, value },
  primary,
});
/** @type {(title: string, sentence: string, ...controls: object[]) => Description} */
const heading = (title, sentence, ...controls) => ({
  view: "heading",
  title,
  caption: { finding: sentence },
  tabs: [],
  controls,
});
const SAVE = button("Save my answers", "save_answers");

function index() {
  const about = "Every number here came from a real model, and all of it plays with no network.";
  const cards = contents.cards.map((card, at) => ({
    ...card,
    mark: at + 1,
    buttons: [button("Start", "open", at, true)],
  }));
  return [heading(contents.title, about, SAVE), { view: "course", cards }];
}

/** @param {Lesson} ended */
function review(ended) {
  const next = contents.cards[number + 1];
  const onward = next ? [button(`Next lesson: ${next.title}`, "open", number + 1, true)] : [];
  return [heading(`Review: ${ended.title}`, ""), ended.review([...onward, SAVE])];
}

function show() {
  const recording = page ?? lesson?.recording;
  const ways = [button(isCourse ? "All lessons" : "About", "lesson_leave"), SAVE];
  const name = { kind: "remark", label: `Glassformer · ${contents.title}` };
  draw(
    {
      prompt: [lesson && { view: "controls", look: "saved", controls: [name, ...ways] }],
      lesson: [lesson?.bar],
      ...(recording?.screen ?? { status: [], strip: [], page: lesson ? review(lesson) : index() }),
      panel: [recording?.panel],
    },
    host,
  );
  document.documentElement.dataset.state = "ready";
}

/** @param {string} words */
function say(words) {
  toast.textContent = words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

function saveAnswers() {
  const rows = contents.cards.flatMap(({ title }) =>
    answersTo(title).map(({ step, question, answer, right }) => [
      title,
      step,
      question,
      answer,
      right,
    ]),
  );
  if (!rows.length) return say("You have answered nothing yet.");
  download("my-answers.csv", csvOf([["lesson", "step", "question", "answer", "right"], ...rows]));
}

/** An address that ends in #2.5 is the fifth step of the second lesson, and #0 is the index. */
async function followAddress() {
  const [wanted, place = 1] = (location.hash.slice(1) || (isCourse ? "0" : "1"))
    .split(".")
    .map(Number);
  document.documentElement.dataset.state = "busy";
  const opened =
    wanted - 1 === number
      ? lesson
      : contents.cards[wanted - 1] && new Lesson(await section(wanted - 1));
  [lesson, number] = [opened ?? null, wanted - 1];
  lesson?.goTo(Math.trunc(place) || 1);
  show();
}

/** @type {(playing: Lesson, action: string, value: number) => void} */
function move(playing, action, value) {
  const place = action === "lesson_go" ? value : playing.place + value;
  if (place > playing.last) return open(-1);
  playing.goTo(place);
  history.replaceState(null, "", `#${number + 1}.${playing.place}`);
}

/** @param {number} at */
function open(at) {
  location.hash = String(at + 1);
}

/** @param {AppEvent} event */
function send(event) {
  const { action = "", value } = /** @type {{action?: string, value: any}} */ (event);
  if (action === "fold") return;
  if (action === "save_answers") return saveAnswers();
  if (action === "open" || action === "lesson_leave") return open(value ?? -1);
  say("");
  if (lesson && action.startsWith("lesson_")) move(lesson, action, value);
  else say((page ?? lesson?.recording)?.answer(event) ?? "");
  show();
  // A control may have been left at a value that the file does not hold.
  for (const view of mounted.values()) if (view.data.controls) view.draw();
}

function repaint() {
  forgetColours();
  for (const view of mounted.values()) view.repaint();
}

// In a browser that is too old, assets/browser-check.html has removed the root.
document.getElementById("root")?.append(el("main", {}, el("div", {}, frame)), toast);
if (frame.isConnected) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  await Promise.all([...document.fonts].map((font) => font.load()));
  if (isLessons) {
    addEventListener("hashchange", followAddress);
    await followAddress();
  } else {
    page = new Recording((await section(0)).recordings[0]);
    show();
  }
}
