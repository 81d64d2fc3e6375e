// Where everything in the overview goes.

import { labelWidth } from "../axes.js";
import { clamp } from "../dom.js";

/** @typedef {import("../types.js").Picture} Picture */
/** @typedef {import("../types.js").PageLink} PageLink */
/** @typedef {{caption: string, shape: string, link: PageLink}} Told What the bar says about a stage. */
/** @typedef {Told & {stage: string, kind: "strip" | "attention" | "blocks", open: boolean, title: string, size: string, group: string, adds: boolean, picture: Picture}} Column */
/** @typedef {{stack: string, tokens: import("../types.js").Side, chosen: number, columns: Column[]}} Band */
/** @typedef {{top: number, height: number, middle: number}} Lane */
/** @typedef {Column & {left: number, width: number, order: number, lanes: Lane[], keyLanes: Lane[], band: PlacedBand}} PlacedColumn */
/** @typedef {Omit<Band, "columns"> & {top: number, lanesTop: number, bottom: number, left: number, right: number, lanes: Lane[], columns: PlacedColumn[]}} PlacedBand */

const HEADER = 54;
const FOOTER = 24;
const READABLE = 16; // the lane height at which a label fits
export const SMALLEST_LABEL = 9.5; // a thinner lane shows its label only when it is lit
const TALLEST = 58;

/**
 * When the lanes are too thin to label, those around the chosen one are magnified.
 * @type {(count: number, top: number, height: number, chosen: number) => Lane[]}
 */
function spread(count, top, height, chosen) {
  let heights = Array.from({ length: count }, () => height / count);
  if (height / count < SMALLEST_LABEL) {
    const near = Math.min(9, Math.floor((0.4 * height) / READABLE));
    const first = clamp(chosen - Math.floor(near / 2), 0, count - near);
    const thin = (height - near * READABLE) / (count - near);
    heights = heights.map((_, at) => (at >= first && at < first + near ? READABLE : thin));
  }
  let y = top;
  return heights.map((tall) => {
    y += tall;
    return { top: y - tall, height: tall, middle: y - tall / 2 };
  });
}

/** @param {Column} column Its claim on the width, in preview cells. */
function claim({ kind, picture, title }) {
  if (kind === "attention") return 27;
  const count = picture.columns.places.length;
  return kind === "blocks"
    ? clamp(count * 2, 7, 26)
    : clamp(count, Math.max(7, title.length + 2), 14);
}

/**
 * @param {Band[]} bands
 * @param {number} width
 * @param {number} height
 * @param {number} ending The room kept at the right for the probabilities.
 * @returns {PlacedBand[]}
 */
export function layOut(bands, width, height, ending) {
  const left = Math.max(...bands.map((band) => labelWidth(band.tokens)), 40) * 1.15 + 16;
  const weights = bands.map((band) => clamp(band.tokens.places.length, 5, 24));
  const room = height - bands.length * (HEADER + FOOTER);
  let [top, order] = [0, 0];
  /** @type {PlacedBand[]} */
  const placed = [];
  bands.forEach((band, at) => {
    const count = band.tokens.places.length;
    const share = (room * weights[at]) / weights.reduce((sum, weight) => sum + weight);
    const tall = Math.min(share, TALLEST * count);
    const lanesTop = top + HEADER + (share - tall) / 2;
    const lanes = spread(count, lanesTop, tall, band.chosen);
    const right = width - ending;
    /** @type {PlacedBand} */
    const own = {
      ...band,
      top,
      lanesTop: top + HEADER,
      bottom: top + HEADER + share,
      left,
      right,
      lanes,
      columns: [],
    };

    const open = band.columns.find((column) => column.open);
    const opened = open
      ? Math.min(
          0.36 * (right - left),
          open.kind === "strip" ? Infinity : 36 * open.picture.columns.places.length + 30,
        )
      : 0;
    const closed = band.columns.filter((column) => column !== open);
    const gapAfter = (/** @type {number} */ place) =>
      band.columns[place + 1]?.group === band.columns[place].group ? 2.2 : 4.6;
    const claims = closed.reduce((sum, column) => sum + claim(column), 0);
    const unit =
      (right - left - opened) /
      band.columns.reduce((sum, _, place) => sum + gapAfter(place), claims - 4.6);
    const lanesOf = (/** @type {import("../types.js").Side} */ side) =>
      side.stack === band.stack
        ? lanes
        : spread(side.places.length, own.lanesTop, share, bands[0].chosen);

    let x = left;
    own.columns = band.columns.map((column, place) => {
      const wide = column === open ? opened : claim(column) * unit;
      const keyLanes = column.kind === "attention" ? lanesOf(column.picture.columns) : [];
      const box = {
        left: Math.round(x),
        width: Math.round(wide),
        lanes: lanesOf(column.picture.rows),
        keyLanes,
      };
      x += wide + gapAfter(place) * unit;
      return { ...column, ...box, order: ++order, band: own };
    });
    top = own.bottom + FOOTER;
    placed.push(own);
  });
  return placed;
}

/** @param {Lane} lane The part of it that a strip fills. */
export function stripOf({ middle, height }) {
  const tall = height < 7 ? height : Math.min(height * 0.62, 24);
  return { top: middle - tall / 2, height: tall };
}

/** @param {PlacedBand} band Runs of neighbouring columns that belong together. */
export function groupsOf({ columns }) {
  const starts = columns.filter((column, at) => column.group !== columns[at - 1]?.group);
  return starts.map((first, at) => {
    const members = columns.slice(
      columns.indexOf(first),
      starts[at + 1] ? columns.indexOf(starts[at + 1]) : undefined,
    );
    const last = members[members.length - 1];
    return { title: first.group, left: first.left, right: last.left + last.width, members };
  });
}

/** @param {PlacedBand} band For each addition, the column whose vectors go round the side. */
export function shortcutsOf({ columns }) {
  return columns.flatMap((add, at) => {
    if (!add.adds) return [];
    const before = columns.slice(0, at);
    const first = before.findIndex((column) => column.group === add.group);
    return [
      {
        from: before[first].stage.endsWith("resid_pre") ? before[first] : before[first - 1],
        to: add,
      },
    ];
  });
}
