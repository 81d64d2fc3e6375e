// Pictures are sized for a 768-pixel window. This scales them to the room that there really is,
// so that a notice does not push them below the fold and a projector is filled.

import { clamp } from "./dom.js";
import { rectOf } from "./geometry.js";
import { PHONE, zoom } from "./projector.js";
import { content, controlRows, scroller } from "./streamlit.js";

const DESIGN_ROOM = 582; // under the heading, at 1366 x 768
const [LEAST, MOST] = [0.7, 1.7];
const ON_PHONE = [0.9, 1]; // there the page scrolls anyway
const ROW = 30;

/** @param {number} height As CSS. */
export const fitted = (height) => `calc(${height}px * var(--fit, 1))`;

/** @param {Element} element How far its bottom is from the top of the page. */
function depthOf(element) {
  const scrolled = scroller()?.scrollTop ?? 0;
  return rectOf(element).bottom + scrolled;
}

/**
 * @param {HTMLElement} heading
 * @param {AbortSignal} signal
 */
export function keepFitted(heading, signal) {
  const refit = () => {
    if (!heading.isConnected) return;
    // A row of controls does not scale, and in a narrow window it takes a second line.
    const rows = controlRows();
    const taken = rows.reduce((sum, row) => sum + Math.min(row.clientHeight, 2.2 * ROW), 0);
    const room = (innerHeight - depthOf(heading)) / zoom() - taken;
    const [least, most] = innerWidth <= PHONE ? ON_PHONE : [LEAST / zoom(), MOST];
    const fit = clamp(room / (DESIGN_ROOM - rows.length * ROW), least, most);
    document.documentElement.style.setProperty("--fit", fit.toFixed(2));
  };
  // Whatever stands above the heading can grow: the prompt, the tokens, a notice.
  const observer = new ResizeObserver(() => requestAnimationFrame(refit));
  observer.observe(content() ?? heading);
  addEventListener("resize", refit, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
