// Ring the picture that a step is about, and bring it into view under the lesson's bar.

import { rectOf } from "../../geometry.js";
import { CHART, place, scroller } from "../../streamlit.js";

const TITLES = "figcaption b, h2, .gtitle";
const PICTURES = `figure, section, .gf, ${CHART}`;
const RINGED = "gf-pointed";
const SETTLING_MS = 1500; // pictures arrive and take their size for a while after the words
const GAP = 8;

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

/** @type {(picture: Element, main: Element) => void} */
function bringIntoView(picture, main) {
  const bar = place("lesson")?.parentElement;
  // On a phone the bar does not stay put, and the words must not be scrolled away unread.
  if (!bar || getComputedStyle(bar).position !== "sticky") return;
  const { top, bottom } = rectOf(picture);
  const hidden = bottom + main.scrollTop - innerHeight;
  const spare = top + main.scrollTop - bar.offsetHeight - GAP;
  // All that is above the bar goes, so that the prompt is not left cut in half.
  const prompt = place("prompt")?.getBoundingClientRect().bottom ?? 0;
  const wanted = Math.max(hidden, prompt + main.scrollTop) + GAP;
  main.scrollTop = hidden > 0 ? Math.min(spare, wanted) : 0;
}

/**
 * @param {string[]} beginnings The ways that the picture's title may begin. None: point at nothing.
 * @param {HTMLElement} bar
 * @param {boolean} isNewStep
 * @param {AbortSignal} signal
 */
export function pointAt(beginnings, bar, isNewStep, signal) {
  const main = scroller();
  if (isNewStep) main?.scrollTo(0, 0);
  if (!beginnings.length || !main) return;
  let until = isNewStep ? performance.now() + SETTLING_MS : 0;
  /** @type {Element | null | undefined} */
  let ringed = null;
  const ring = () => {
    const picture = bar.isConnected ? titled(beginnings)?.closest(PICTURES) : null;
    if (picture && !ringed && until) until = performance.now() + SETTLING_MS;
    if (picture !== ringed) ringed?.classList.remove(RINGED);
    ringed = picture;
    picture?.classList.add(RINGED);
    if (picture && performance.now() < until) bringIntoView(picture, main);
  };
  const [changes, sizes] = [new MutationObserver(ring), new ResizeObserver(ring)];
  changes.observe(main, { childList: true, subtree: true });
  sizes.observe(main.firstElementChild ?? main);
  for (const type of ["wheel", "pointerdown"]) {
    const yieldToVisitor = () => {
      until = 0;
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
