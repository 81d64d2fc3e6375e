// Where a figure's cells or bars go, and how much room they need to be read.

import { columnLabelHeight, labelWidth, needsEveryLabel, TIGHTEST } from "./axes.js";
import { el } from "./dom.js";
import { pooling } from "./legend.js";

const TALLEST_ROW = 64;
const CRAMPED_CELL = 30;
export const ROOMY_CELL = 48;
export const AXIS_TITLE = 17;
const [BAR_MARGIN, LOWEST_BARS] = [44, 27];
const SMALLEST_PLOT = 64; // along an axis whose places have no labels of their own
const [FRAME_WIDTH, FRAME_HEIGHT] = [32, 60]; // the padding, and the caption and legend too

/** @type {(rows: Side, isLabelled: boolean) => number} */
const marginFor = (rows, isLabelled) => (isLabelled ? AXIS_TITLE + labelWidth(rows) + 7 : 0);

/** @param {Side} side */
const leastAlong = (side) =>
  Math.max(needsEveryLabel(side) ? TIGHTEST * side.places.length : 0, SMALLEST_PLOT);

/** @type {(picture: Picture, isLabelled: boolean) => number} Of the whole figure. */
export const leastWidth = ({ rows, columns, style }, isLabelled) =>
  FRAME_WIDTH +
  leastAlong(columns) +
  (style === "cells" ? marginFor(rows, isLabelled) : BAR_MARGIN);

/** @param {Picture} picture */
const leastPlotHeight = ({ rows, columns }) =>
  leastAlong(rows) + columnLabelHeight(columns, TIGHTEST) + AXIS_TITLE;

/** @param {Picture} picture The least height of a heatmap's whole figure. */
export const leastHeight = (picture) => FRAME_HEIGHT + leastPlotHeight(picture);

/** @param {HTMLElement} figure */
const plotOf = (figure) => /** @type {Element} */ (figure.querySelector(".gf-plot"));

/** @type {(picture: Picture, width: number, height: number, isLabelled: boolean) => Box} */
function cellsBox({ rows, columns }, width, height, isLabelled) {
  const [down, across] = [rows.places.length, columns.places.length];
  const margin = marginFor(rows, isLabelled);
  const room = Math.max(width - margin - 6, 10);
  const isSquare = Boolean(rows.stack && columns.stack) || rows.title === columns.title;
  const fit = (/** @type {number} */ pitch) => {
    const tall = Math.max(height - columnLabelHeight(columns, pitch) - AXIS_TITLE, 10);
    const rowPitch = Math.min(tall / down, TALLEST_ROW);
    if (!isSquare) return [room, rowPitch * down];
    const side = Math.min(rowPitch, room / across);
    const square = Math.max(side, Math.min(rowPitch, 24));
    return [Math.min(room, Math.max(square * across, leastAlong(columns))), square * down];
  };
  let [wide, tall] = fit(fit(room / across)[0] / across).map(Math.floor);
  // In a low frame, a few cells are drawn wide and not square. Their labels can then be level, which saves height.
  const level = Math.max(labelWidth(columns) + 7, ROOMY_CELL);
  if (wide < CRAMPED_CELL * across && level * across <= room) {
    [wide, tall] = [level * across, Math.floor(fit(level)[1])];
  }
  return { left: margin + Math.floor((room - wide) / 2), top: 0, width: wide, height: tall };
}

/** @type {(picture: Picture, width: number, height: number) => Box} */
function barsBox({ columns }, width, height) {
  const wide = Math.max(width - BAR_MARGIN - 8, 10);
  const labels = columnLabelHeight(columns, wide / columns.places.length) - 2;
  return { left: BAR_MARGIN, top: 0, width: wide, height: Math.max(height - labels, 10) };
}

/** @param {HTMLElement} figure In a tight row, it may rely on its neighbour's. */
export const hasRowLabels = (figure) => !figure.matches(".gf-shares-rows");

/** @type {(figure: HTMLElement, picture: Picture) => Box} */
export function boxIn(figure, picture) {
  const { clientWidth, clientHeight } = plotOf(figure);
  return picture.style === "cells"
    ? cellsBox(picture, clientWidth, clientHeight, hasRowLabels(figure))
    : barsBox(picture, clientWidth, clientHeight);
}

/** @type {(figure: HTMLElement, picture: Picture) => number} */
function heightLacking(figure, picture) {
  if (picture.style !== "cells") return LOWEST_BARS - boxIn(figure, picture).height;
  return figure.style.minHeight ? leastPlotHeight(picture) - plotOf(figure).clientHeight : 0;
}

/**
 * Finish a figure's caption, and find the room that it leaves. A caption that is too long gives
 * up the shape, which the axes also show, and then takes more lines.
 * @type {(figure: HTMLElement, picture: Picture) => Box}
 */
export function fitFigure(figure, picture) {
  const caption = /** @type {HTMLElement} */ (figure.querySelector("figcaption"));
  const pooled = picture.style === "cells" && pooling(picture, boxIn(figure, picture).width);
  if (pooled) caption.append(el("span", {}, pooled));
  const isTooLong = () => caption.scrollWidth > caption.clientWidth;
  if (isTooLong()) caption.querySelector(".gf-shape")?.remove();
  if (isTooLong()) caption.classList.add("gf-wrapped");
  // A caption or a legend that has wrapped must not take the room that the numbers need.
  const lacking = heightLacking(figure, picture);
  if (lacking > 0) figure.style.minHeight = `${figure.offsetHeight + lacking}px`;
  return boxIn(figure, picture);
}
