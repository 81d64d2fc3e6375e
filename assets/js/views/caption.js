// The words under a page's title, and the fuller "How to read this" that opens beneath them.

import { el, refill } from "../dom.js";
import { openFormula } from "../streamlit.js";

/** @typedef {{finding: string, reading?: string, to_try?: string, guide?: string[], example?: string}} Caption */

const GUIDE = "How to read this";

/** @param {Caption} caption */
const guideColumns = ({ guide = [], example }) => [
  el("div", {}, ...guide.map((paragraph) => el("p", {}, paragraph))),
  el("p", { class: "gf-example" }, el("b", {}, "An example"), example),
];

/**
 * A finding changes with each key. Once it has needed a second line it keeps it, or the pictures
 * would jump up and down. Returns a function that gives the line up.
 * @param {HTMLElement} finding
 */
function keepLines(finding) {
  let width = 0;
  const letGo = () => finding.style.removeProperty("min-height");
  new ResizeObserver(([{ contentRect }]) => {
    const isSameWidth = !width || contentRect.width === width;
    width = contentRect.width;
    requestAnimationFrame(() => {
      if (!isSameWidth) letGo();
      finding.style.minHeight = getComputedStyle(finding).height;
    });
  }).observe(finding);
  return letGo;
}

/** Returns the caption's elements, and a function that fills them. The guide stays as it was left. */
export function captionBox() {
  const finding = el("p", { class: "gf-opening-finding" });
  const reading = el("p", { class: "gf-opening-reading" });
  const guide = el("section", { class: "gf-guide", "aria-label": GUIDE, hidden: true });
  const toGuide = el("button", { class: "gf-to-guide", "aria-expanded": "false" }, GUIDE);
  const toFormula = el("button", { class: "gf-to-formula" }, "See the formula ↓");
  const isOpen = () => toGuide.getAttribute("aria-expanded") === "true";
  toFormula.addEventListener("click", openFormula);

  /** @type {Caption} */
  let latest = { finding: "" };
  /** A closed guide is not built, since the caption changes with every key. */
  function drawGuide() {
    guide.hidden = toGuide.hidden || !isOpen();
    if (!guide.hidden) refill(guide, ...guideColumns(latest));
  }
  toGuide.addEventListener("click", () => {
    toGuide.setAttribute("aria-expanded", String(!isOpen()));
    drawGuide();
  });

  const giveUpLines = keepLines(finding);
  let shownTab = "";

  /** @type {(caption: Caption, hasFormula: boolean, tab: string) => void} */
  function fill(caption, hasFormula, tab) {
    if (tab !== shownTab) giveUpLines();
    shownTab = tab;
    refill(finding, caption.finding);
    const toTry = caption.to_try && el("span", { class: "gf-to-try" }, caption.to_try);
    refill(reading, caption.reading && `${caption.reading} `, toTry);
    latest = caption;
    toGuide.hidden = !caption.guide?.length;
    drawGuide();
    toFormula.hidden = !hasFormula;
  }

  const root = el("div", { class: "gf-opening" }, finding, reading, toGuide, toFormula, guide);
  return { root, fill };
}
