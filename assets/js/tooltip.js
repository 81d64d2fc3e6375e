// The one tooltip. It is a live region, so screen readers hear what the arrow keys land on.

import { clamp, el, put } from "./dom.js";
import { rectOf } from "./geometry.js";
import { app } from "./streamlit.js";
import { isTouching } from "./touch.js";

export const CLICK_TO_EXPLAIN = "Click to see where it comes from.";

const box = el("div", { class: "gf-card gf-tooltip", role: "status", hidden: true });

/**
 * @param {{x: number, y: number}} at In the window.
 * @param {Child[]} lines
 */
export function showTooltip({ x, y }, ...lines) {
  if (!box.isConnected) app().append(box);
  box.replaceChildren(...lines.filter(Boolean).map((line) => el("div", {}, line)));
  box.hidden = false;
  const { width, height } = box.getBoundingClientRect();
  const left = x + 16 + width > innerWidth ? x - 16 - width : x + 16;
  const top = y + 18 + height > innerHeight ? y - 12 - height : y + 18;
  put(box, clamp(left, 4, innerWidth), top);
}

export function hideTooltip() {
  box.hidden = true;
}

addEventListener("scroll", hideTooltip, true);
addEventListener("pointerdown", hideTooltip);

/**
 * Attributes that give an element a tooltip on hover, on focus and on a tap.
 * @param {() => Child[]} lines
 */
export function withTooltip(lines) {
  const show = (/** @type {Event} */ { currentTarget, type }) => {
    const target = /** @type {Element} */ (currentTarget);
    if (type === "focus" && !target.matches(":focus-visible")) return;
    const { left, width, bottom } = rectOf(target);
    showTooltip({ x: left + width / 2, y: bottom - 10 }, ...lines());
  };
  const hide = () => isTouching() || hideTooltip(); // after a tap, it stays until the next touch
  return {
    onpointerenter: (/** @type {Event} */ event) => isTouching() || show(event),
    onpointerup: (/** @type {Event} */ event) => isTouching() && show(event),
    onfocus: show,
    onpointerleave: hide,
    onblur: hide,
  };
}
