// Pictures are sized for a 768-pixel window. This scales them to the room that there really is,
// so that a notice does not push them below the fold and a projector is filled.

import { PHONE, zoom } from "./projector.js";

const DESIGN_ROOM = 582; // under the heading, at 1366 x 768
const [LEAST, LEAST_ON_PHONE, MOST] = [0.7, 0.9, 1.7];

/** @param {number} height As CSS. */
export const fitted = (height) => `calc(${height}px * var(--fit, 1))`;

/** @param {Element} element How far its bottom is from the top of the page. */
function depthOf(element) {
  const scrolled = document.querySelector('[data-testid="stMain"]')?.scrollTop ?? 0;
  return element.getBoundingClientRect().bottom + scrolled;
}

/**
 * @param {HTMLElement} heading
 * @param {AbortSignal} signal
 */
export function keepFitted(heading, signal) {
  const refit = () => {
    if (!heading.isConnected) return;
    const room = (innerHeight - depthOf(heading)) / zoom();
    const least = innerWidth <= PHONE ? LEAST_ON_PHONE : LEAST / zoom();
    const fit = Math.max(least, Math.min(innerWidth <= PHONE ? 1 : MOST, room / DESIGN_ROOM));
    document.documentElement.style.setProperty("--fit", fit.toFixed(2));
  };
  // Whatever stands above the heading can grow: the prompt, the tokens, a notice.
  const observer = new ResizeObserver(() => requestAnimationFrame(refit));
  observer.observe(heading.closest('[data-testid="stMainBlockContainer"]') ?? heading);
  addEventListener("resize", refit, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
