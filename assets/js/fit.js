// Pictures are sized for a 768-pixel window. This scales them to the room that there really is,
// so that a notice does not push them below the fold and a projector is filled.

import { clamp } from "./dom.js";
import { depthOf, firstScreenDepth } from "./first-screen.js";
import { PHONE, zoom } from "./projector.js";
import { content, controlRows, place } from "./streamlit.js";

const DESIGN_ROOM = 582; // under the heading, at 1366 x 768
const [MIN_ZOOM, MAX_ZOOM] = [0.7, 1.7];
const MIN_BESIDE_EXPLANATION = 0.85; // the narrower page has more lines of words, and may scroll
const ON_PHONE = [0.9, 1]; // a phone's page scrolls anyway, so its pictures hardly shrink
const ROW = 30;
const [TALLEST_PICTURES, MAX_TRIES] = [572, 8];
const CLOSE_ENOUGH = 0.02; // smaller changes are ignored, or rounding would keep the pictures moving

/** @param {number} height Returns it as a CSS length, scaled to fit. */
export const fitted = (height) => `calc(${height}px * var(--fit, 1))`;

let [forRoom, inUse] = [1, 1];
/** @type {{fit: number, owner?: Element}} */
let floor = { fit: 0 };

function apply() {
  inUse = Math.max(forRoom, floor.owner?.isConnected ? floor.fit : 0);
  document.documentElement.style.setProperty("--fit", inUse.toFixed(2));
}

/** Whether the pictures are smaller than they were designed. */
export const isShrunk = () => inUse < 1;

/**
 * Do not shrink the pictures below some multiple of their present height, though the page scrolls.
 * @param {number} times
 * @param {Element} owner The limit applies for as long as this element is on the page.
 */
export function keepAtLeast(times, owner) {
  const fit = Math.min(inUse * times || 0, MAX_ZOOM);
  if (Math.abs(fit - floor.fit) < CLOSE_ENOUGH && owner === floor.owner) return;
  floor = { fit: Math.floor(100 * fit) / 100, owner };
  apply();
}

/** @param {number} minFit Shrink the pictures further, while some are measured to be under the fold. */
function shrinkToTheFold(minFit) {
  for (let tries = 0; tries < MAX_TRIES && forRoom > minFit; tries++) {
    const excess = (firstScreenDepth() - innerHeight) / zoom();
    if (excess <= 0) return;
    forRoom = Math.max(forRoom - Math.max(excess / TALLEST_PICTURES, 0.01), minFit);
    apply();
  }
}

let fittedTo = "";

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
    const smallest = place("panel")?.children.length ? MIN_BESIDE_EXPLANATION : MIN_ZOOM;
    const [minFit, maxFit] = innerWidth <= PHONE ? ON_PHONE : [smallest / zoom(), MAX_ZOOM];
    // Fitting lays the page out several times, so a key press that moves nothing skips it.
    const layout = () => [innerWidth, room, rows.length, Math.round(firstScreenDepth())].join();
    if (layout() === fittedTo) return;
    forRoom = clamp(room / (DESIGN_ROOM - rows.length * ROW), minFit, maxFit);
    apply();
    // A lesson scrolls to the picture that it is about.
    if (!place("lesson")?.children.length) shrinkToTheFold(minFit);
    fittedTo = layout();
  };
  // Whatever stands above the heading can grow: the prompt, the tokens, a notice.
  const observer = new ResizeObserver(() => requestAnimationFrame(refit));
  observer.observe(content() ?? heading);
  addEventListener("resize", refit, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
