// Where each stack's lanes go on the first screen: one stack above the other, or side by side.

import { labelWidth } from "../axes.js";
import { clamp } from "../dom.js";
import { hasStaggeredLabels, labelledLanes } from "./lanes.js";

/** @typedef {import("./panes.js").Band} Band */
/** @typedef {import("./panes.js").PlacedBand} PlacedBand */
/** @typedef {{labelScale: number, vectorWidth: number, gap: number}} Sizes */
/** @typedef {{start: number, left: number, vectorWidth: number, panesLeft: number}} Columns */

export const [TITLES, GUESSES] = [44, 76];
const [NUMBERS, TALLEST, ROOMY_LANE, BETWEEN] = [22, 46, 12, 26];
// Beside the encoder, the decoder keeps rows free under its own, for the curves that come across.
export const [CHANNEL_ROWS, CHANNEL_PITCH] = [3, 18];
export const ROOMY = { labelScale: 1.25, vectorWidth: 108, gap: 22 };
const HALVED = { labelScale: 1.25, vectorWidth: 60, gap: 8 };
// On a phone all the layers are in sight at once, and the candidates go under them.
export const COMPACT = { labelScale: 1, vectorWidth: 48, gap: 6 };

/** @param {Band[]} bands */
export const compactHeight = (bands) =>
  bands.reduce(
    (sum, { tokens }) => sum + NUMBERS + 6 + clamp(18 * tokens.places.length, 100, 340),
    TITLES + GUESSES,
  );

/** @type {(bands: Band[], sizes: Sizes, start?: number) => Columns} */
export function columnsOf(bands, { labelScale, vectorWidth, gap }, start = 0) {
  const labels = Math.max(...bands.map((band) => labelWidth(band.tokens)), 56);
  const left = start + labels * labelScale + 16;
  return { start, left, vectorWidth, panesLeft: left + vectorWidth + gap };
}

/** @type {(bands: Band[], columns: Columns, right: number, height: number) => PlacedBand[]} */
function stacked(bands, columns, right, height) {
  const weights = bands.map((band) => Math.max(band.tokens.places.length, 4));
  const unit = (height - bands.length * (NUMBERS + 6)) / weights.reduce((sum, each) => sum + each);
  let y = TITLES;
  return bands.map((band, at) => {
    const [top, room] = [y + NUMBERS, unit * weights[at]];
    const own = room - (columns.start > 0 ? CHANNEL_ROWS * CHANNEL_PITCH : 0);
    const tall = Math.min(own - 8, TALLEST * band.tokens.places.length);
    y = top + room + 6;
    const lanes = labelledLanes(band.tokens, top + (own - tall) / 2, tall, band.chosen);
    const pitch = (right - columns.panesLeft) / band.depth;
    return { ...band, ...columns, lanes, pitch, top, bottom: top + room };
  });
}

/** @type {(bands: Band[], sizes: Sizes, start: number, right: number, height: number) => PlacedBand[]} */
function withRoomForLabels(bands, sizes, start, right, height) {
  const placed = stacked(bands, columnsOf(bands, sizes, start), right, height);
  if (!placed.some(hasStaggeredLabels)) return placed;
  return stacked(bands, columnsOf(bands, { ...sizes, labelScale: 2 }, start), right, height);
}

/**
 * Two stacks whose lanes would be too thin to label stand side by side, each with the whole height.
 * @type {(bands: Band[], sizes: Sizes, right: number, height: number) => PlacedBand[]}
 */
export function layOut(bands, sizes, right, height) {
  const placed = withRoomForLabels(bands, sizes, 0, right, height);
  const isThin = placed.some(({ lanes }) => lanes.some((lane) => lane.height < ROOMY_LANE));
  if (bands.length === 1 || sizes === COMPACT || !isThin) return placed;
  const middle = 0.46 * right; // the decoder's layers also have their guesses under them
  return [
    ...withRoomForLabels([bands[0]], HALVED, 0, middle - BETWEEN, height),
    ...withRoomForLabels([bands[1]], HALVED, middle, right, height),
  ];
}
