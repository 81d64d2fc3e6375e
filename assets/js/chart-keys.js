// A way through Plotly's charts by keyboard, or by finger.

import { chartSeries } from "./charts.js";
import { ARROWS, LEAP } from "./cursor.js";
import { clamp, el } from "./dom.js";
import { exact } from "./format.js";
import { magnification, rectOf } from "./geometry.js";
import { PLOT } from "./share/saveable.js";
import { CHART } from "./streamlit.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./charts.js").Point} Point */

const FINGERTIP = 22;
const ring = el("div", { class: "gf-ring" });
const cursor = { curve: 0, at: 0 };
/** @type {import("./types.js").Host["send"]} */
let send = () => {};

/** @param {typeof send} toHost Where a chosen point goes, to be explained. */
export function steerCharts(toHost) {
  send = toHost;
}

/** @type {(chart: Element, down: number, across: number) => Point | undefined} */
function move(chart, down, across) {
  const plot = /** @type {any} */ (chart.querySelector(PLOT));
  const { series, ...titles } = chartSeries(plot);
  if (!series.length) return;
  cursor.curve = clamp(cursor.curve + down, 0, series.length - 1);
  const { name, points } = series[cursor.curve];
  cursor.at = clamp(cursor.at + across, 0, points.length - 1);
  const [point, { xaxis, yaxis }] = [points[cursor.at], plot._fullLayout];
  ring.style.left = `${xaxis._offset + xaxis.d2p(point.x)}px`;
  ring.style.top = `${yaxis._offset + yaxis.d2p(point.y)}px`;
  plot.append(ring);
  const written = (/** @type {Point["x"]} */ value) =>
    typeof value === "string" ? value : exact(value ?? NaN);
  showTooltip(
    ring.getBoundingClientRect(),
    el("strong", {}, written(point.y)),
    `${titles.across}: ${written(point.x)}`,
    el("small", {}, point.label || name),
  );
  return point;
}

/** @type {(event: Event) => Element | null} */
const chartOf = ({ target }) =>
  target instanceof Element && target.matches(CHART) ? target : null;

addEventListener(
  "keydown",
  (event) => {
    const chart = chartOf(event);
    if (!chart) return;
    if (event.key in ARROWS) {
      const [down, across] = ARROWS[event.key];
      move(chart, down, across * (event.shiftKey ? LEAP : 1));
    } else if (event.key === "Enter") {
      const cell = move(chart, 0, 0)?.cell;
      if (typeof cell === "string" && cell) send({ set: { explain: cell } });
    } else return;
    event.preventDefault();
  },
  true,
);
addEventListener("focusin", (event) => {
  const chart = chartOf(event);
  if (chart?.matches(":focus-visible")) move(chart, 0, 0);
});
addEventListener("focusout", (event) => {
  if (!chartOf(event)) return;
  ring.remove();
  hideTooltip();
});

// Plotly would keep a swipe over a chart from scrolling the page.
addEventListener(
  "touchstart",
  (event) => {
    if (event.target instanceof Element && event.target.closest(PLOT)) event.stopPropagation();
  },
  { capture: true, passive: true },
);

// So Plotly sees no finger, and the point under one is found here.
addEventListener("pointerup", ({ pointerType, target, clientX, clientY }) => {
  const plot = /** @type {any} */ (target instanceof Element && target.closest(PLOT));
  if (!plot || pointerType === "mouse") return;
  const [{ left, top }, scale, { xaxis, yaxis }] = [
    rectOf(plot),
    magnification(plot),
    plot._fullLayout,
  ];
  const distance = (/** @type {Point} */ { x, y }) =>
    Math.hypot(
      left + scale * (xaxis._offset + xaxis.d2p(x)) - clientX,
      top + scale * (yaxis._offset + yaxis.d2p(y)) - clientY,
    );
  const points = chartSeries(plot).series.flatMap((each) => each.points);
  const near = points.filter((point) => point.cell && distance(point) < FINGERTIP);
  const [nearest] = near.sort((a, b) => distance(a) - distance(b));
  if (nearest) send({ set: { explain: nearest.cell } });
});
