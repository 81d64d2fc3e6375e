// The one module that knows Streamlit's DOM.

import { el } from "./dom.js";

const MAIN = '[data-testid="stMain"]';
const FOLD = ".st-key-formula details";

/** Around a Plotly chart, with its text alternative. */
export const CHART = '[data-testid="stPlotlyChart"]';

/** @type {(selector: string) => HTMLElement | null} */
const find = (selector) => document.querySelector(selector);

/** What has the theme's colours. Tooltips and dialogs go in here. */
export const app = () => find(".stApp") ?? document.body;

/** What scrolls when the page is long. */
export const scroller = () => find(MAIN);

/** Everything that the shell lays out, one under another. */
export const content = () => find('[data-testid="stMainBlockContainer"]');

/** @param {"prompt" | "page" | "lesson"} name One of the places in transformer/ui/shell.py. */
export const place = (name) => find(`.st-key-${name}`);

/** @param {Element} chart The room that it is given. It takes that size a moment later. */
export const slotOf = (chart) => chart.closest('[data-testid="stElementContainer"]') ?? chart;

/** The rows of controls that have the page's whole width. */
export const controlRows = () => [
  ...(place("page")?.querySelectorAll('[data-view="controls"]:not([data-testid="stColumn"] *)') ??
    []),
];

export function openFormula() {
  const fold = find(FOLD);
  if (fold?.hasAttribute("open")) fold.scrollIntoView();
  else fold?.querySelector("summary")?.click();
}

const OPENING_MS = 2500;

// The fold is under the picture, and its content arrives a moment later, so follow it as it grows.
addEventListener("click", ({ target }) => {
  const fold = target instanceof Element && target.closest("summary")?.closest(FOLD);
  if (!fold) return;
  const observer = new ResizeObserver(() => fold.scrollIntoView({ block: "nearest" }));
  observer.observe(fold);
  setTimeout(() => observer.disconnect(), OPENING_MS);
});

// Streamlit's own menu does not scroll with ours, and would be left lying on the page.
addEventListener(
  "scroll",
  ({ target }) => {
    if (target instanceof Element && target.matches(MAIN))
      find('[data-testid="stHeader"]')?.style.setProperty("translate", `0 ${-target.scrollTop}px`);
  },
  true,
);

/**
 * For a saved file: an element that the style sheets, and the functions above, take for Streamlit's.
 * @type {(name: string, attributes?: object, ...children: Node[]) => HTMLElement}
 */
export const framePart = (name, attributes = {}, ...children) =>
  el("div", { "data-testid": `st${name}`, ...attributes }, ...children);
