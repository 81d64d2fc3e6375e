// Ring the picture that a step is about, and bring it into view under the lesson's bar.

import { clamp, el } from "../../dom.js";
import { pictureIn } from "../../figure.js";
import { keepAtLeast } from "../../fit.js";
import { rectOf } from "../../geometry.js";
import { zoom } from "../../projector.js";
import { CARD, PLOT } from "../../share/saveable.js";
import { place, scroller } from "../../streamlit.js";

const TITLES = "figcaption b, h2, .gtitle";
const PICTURES = `figure, section, .gf, ${PLOT}`;
const RINGED = "gf-pointed";
const GAP = 8;
const WAYS_HEIGHT = 52;

// The least heights at which pictures can be read. Others scroll, or have no labels to crowd.
const READABLE = {
  [PLOT]: 250,
  '[data-view="heads"] figure': 260,
  '[data-view="overview"]': 400,
  '[data-view="architecture"]': 572,
};
const AROUND_CELLS = 150; // a heatmap's title, labels and legend
const [ROOMY_ROW, TIGHT_ROW] = [20, 12];

/** @param {string} text A token in a title may be written with its dot or in quotation marks. */
const bare = (text) => text.toLowerCase().replace(/[“”·]/g, "");

/** @type {(beginnings: string[]) => Element | undefined} */
const titled = (beginnings) =>
  [...(place("page")?.querySelectorAll(TITLES) ?? [])].find((each) =>
    beginnings.some((title) => bare(each.textContent ?? "").startsWith(bare(title))),
  );

/**
 * What a step names that the page does not have. Only the drawn page can tell.
 * @param {{tab?: string, point?: string[]}} step
 */
export function whatIsMissing({ tab, point = [] }) {
  const buttons = document.querySelectorAll('.gf-tabs [data-focus^="View-"]');
  const tabs = [...buttons].map((each) => each.getAttribute("data-focus")?.slice("View-".length));
  if (tab && !tabs.includes(tab)) {
    const known = tabs.length ? `It has ${tabs.join(", ")}.` : "It has only one.";
    return `This step asks for the view “${tab}”, which this page lacks. ${known}`;
  }
  const isMissing = point.length > 0 && !titled(point);
  return isMissing ? `This step points at “${point[0]}”, but no title here begins like that.` : "";
}

/** @param {string[]} beginnings A step that points at nothing is about the page's first picture. */
const pictureOf = (beginnings) =>
  beginnings.length
    ? titled(beginnings)?.closest(PICTURES)
    : place("page")?.querySelector(`${CARD}, [data-view="chat"]`);

/** @param {Element} picture */
const frameOf = (picture) =>
  rectOf(picture.matches(PLOT) ? (picture.parentElement ?? picture) : picture);

/** @param {Element} picture Its row or stack, with which it is read. */
const groupOf = (picture) => picture.closest('[data-view="pictures"]') ?? picture;

/** @param {Element} picture */
function readableHeight(picture) {
  const drawn = pictureIn.get(picture);
  if (drawn?.style !== "cells")
    return Object.entries(READABLE).find(([kind]) => picture.matches(kind))?.[1] ?? 0;
  const rows = drawn.rows.labels?.length ?? 0;
  return AROUND_CELLS + Math.max(ROOMY_ROW * clamp(rows, 3, 7), TIGHT_ROW * Math.min(rows, 20));
}

/** The bar, if it stays at the top of the window. On a small screen it scrolls away. */
function stuckBar() {
  const bar = place("lesson");
  return bar && getComputedStyle(bar).position === "sticky" ? bar : null;
}

/**
 * Under a lesson's words, scrolling past the controls is better than shrinking the picture.
 * @type {(picture: Element, bar: HTMLElement) => void}
 */
function makeReadable(picture, bar) {
  const room = innerHeight - (stuckBar()?.offsetHeight ?? 0) - 2 * GAP;
  const wanted = (readableHeight(picture) * zoom()) / frameOf(picture).height;
  keepAtLeast(Math.min(wanted, room / frameOf(groupOf(picture)).height), bar);
}

/**
 * How far to scroll to show all of it, with its group if there is room, or else its top.
 * @type {(picture: Element, main: Element, above: number, below: number) => {least: number, most: number}}
 */
function scrollsThatShow(picture, main, above, below) {
  const group = frameOf(groupOf(picture));
  const { top, bottom } = group.height < innerHeight - above - below ? group : frameOf(picture);
  const most = top + main.scrollTop - above;
  return { least: Math.min(most, bottom + main.scrollTop + below - innerHeight), most };
}

/** @type {(picture: Element, main: Element, bar: HTMLElement) => void} */
function bringIntoView(picture, main, bar) {
  const { least, most } = scrollsThatShow(picture, main, bar.offsetHeight + GAP / 2, 0);
  // All that is above the bar goes, so that the prompt is not left cut in half.
  const prompt = (place("prompt")?.getBoundingClientRect().bottom ?? 0) + main.scrollTop;
  main.scrollTop = least > 0 ? Math.min(most, Math.max(least, prompt) + GAP) : 0;
}

/**
 * Where the bar scrolls away, the words must not go unread. So the visitor goes to and fro.
 * @param {HTMLElement} bar
 * @param {Element} main
 * @param {() => Element | null | undefined} find The picture.
 * @param {AbortSignal} signal
 * @returns {() => void} Offers each way only while its end is out of sight.
 */
function addWays(bar, main, find, signal) {
  /** @type {(label: string, top: () => number) => HTMLElement} */
  const way = (label, top) => {
    const onclick = () => {
      main.scrollTop = top();
      update();
      (toWords.hidden ? toPicture : toWords).focus({ preventScroll: true });
    };
    return el("button", { class: "gf-button gf-way", hidden: true, onclick }, label);
  };
  const toWords = way("↑ Back to the words", () => rectOf(bar).top + main.scrollTop - GAP);
  const toPicture = way("See the picture", () => {
    const picture = find();
    return picture ? scrollsThatShow(picture, main, GAP, WAYS_HEIGHT).least : main.scrollTop;
  });
  const update = () => {
    const picture = !stuckBar() && find();
    const shows = picture && scrollsThatShow(picture, main, 0, 0);
    const [at, slack] = [main.scrollTop, 2 * GAP];
    toPicture.hidden = !shows || (at > shows.least - slack && at < shows.most + slack);
    toWords.hidden = rectOf(bar).top > -slack;
  };
  const ways = bar.appendChild(el("div", { class: "gf-to-and-fro" }, toWords, toPicture));
  main.addEventListener("scroll", update, { signal, passive: true });
  signal.addEventListener("abort", () => ways.remove());
  return update;
}

/** @type {(picture: Element, main: Element) => string} It changes with all but scrolling. */
function layoutOf(picture, main) {
  const { top, height } = frameOf(picture);
  return [top + main.scrollTop, height, main.scrollHeight, innerHeight].map(Math.round).join();
}

// The bar is drawn again within a step, so these outlast a call.
let isLeading = false; // pictures arrive and move for a while, and are followed until the visitor acts
let [hasPointed, lastZoom, lastLayout] = [false, 1, ""];

/**
 * @param {string[]} beginnings The ways that the picture's title may begin. None: ring nothing.
 * @param {HTMLElement} bar
 * @param {boolean} isNewStep
 * @param {AbortSignal} signal
 */
export function pointAt(beginnings, bar, isNewStep, signal) {
  const main = scroller();
  if (!main) return;
  if (isNewStep) {
    main.scrollTo(0, 0);
    keepAtLeast(0, bar);
    [isLeading, hasPointed, lastLayout] = [true, false, ""];
  }
  // The title can come after the step, with the result of a run.
  if (beginnings.length && !hasPointed) [isLeading, hasPointed] = [true, true];
  const find = () => (bar.isConnected ? pictureOf(beginnings) : null);
  const updateWays = addWays(bar, main, find, signal);
  /** @type {Element | null | undefined} */
  let ringed = null;
  const ring = () => {
    const [picture, stuck] = [find(), stuckBar()];
    if (picture !== ringed) ringed?.classList.remove(RINGED);
    ringed = beginnings.length ? picture : null;
    ringed?.classList.add(RINGED);
    if (lastZoom !== zoom()) [lastZoom, isLeading] = [zoom(), true];
    if (picture && isLeading && layoutOf(picture, main) !== lastLayout) {
      makeReadable(picture, bar);
      if (stuck) bringIntoView(picture, main, stuck);
      lastLayout = layoutOf(picture, main);
    }
    updateWays();
  };
  // A frame later, as a view that changed its size in this one is drawn again in the next.
  const soon = () => requestAnimationFrame(() => signal.aborted || ring());
  const [changes, sizes] = [new MutationObserver(ring), new ResizeObserver(soon)];
  changes.observe(main, { childList: true, subtree: true });
  sizes.observe(main.firstElementChild ?? main);
  for (const type of ["wheel", "pointerdown", "input", "keydown"]) {
    const yieldToVisitor = () => {
      isLeading = false;
    };
    addEventListener(type, yieldToVisitor, { signal, passive: true });
  }
  signal.addEventListener("abort", () => {
    changes.disconnect();
    sizes.disconnect();
    ringed?.classList.remove(RINGED);
  });
}

/** What a step on this page could point at. */
export const titlesOnPage = () =>
  [...(place("page")?.querySelectorAll(TITLES) ?? [])].map((each) => each.textContent ?? "");
