// What joins the overview's columns: the residual stream, and the wires to and from its branches.

import { colour } from "../colours.js";
import { sourcesOf } from "./layout.js";

/** @typedef {import("./layout.js").PlacedBand} Band */
/** @typedef {import("./layout.js").PlacedColumn} Column */

const BEND = 9;
const HEAD = 5;
const FAR = 40;

/** @param {Column} column */
const middleOf = ({ top, bottom }) => (top + bottom) / 2;

/** @type {(pen: Pen, from: number, start: number, to: number, end: number) => void} */
export function curve(pen, from, start, to, end) {
  const third = (to - from) / 3;
  pen.beginPath();
  pen.moveTo(from, start);
  pen.bezierCurveTo(from + third, start, to - third, end, to, end);
  pen.stroke();
}

/** @type {(pen: Pen, corners: number[][]) => void} A line with round corners and an arrowhead. */
function arrow(pen, corners) {
  const points = corners.filter(
    ([x, y], at) => !at || Math.hypot(x - corners[at - 1][0], y - corners[at - 1][1]) > 0.5,
  );
  if (points.length < 2) return;
  pen.beginPath();
  pen.moveTo(points[0][0], points[0][1]);
  const reach = (/** @type {number[]} */ [x, y], /** @type {number[]} */ [u, v]) =>
    Math.hypot(x - u, y - v) / 2;
  points.slice(1, -1).forEach((corner, at) => {
    const [before, after] = [points[at], points[at + 2]];
    const radius = Math.min(BEND, reach(before, corner), reach(corner, after));
    pen.arcTo(corner[0], corner[1], after[0], after[1], radius);
  });
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  pen.lineTo(x, y);
  const angle = Math.atan2(y - fromY, x - fromX);
  for (const turn of [-0.7, 0.7]) {
    pen.moveTo(x - HEAD * Math.cos(angle + turn), y - HEAD * Math.sin(angle + turn));
    pen.lineTo(x, y);
  }
  pen.stroke();
}

/** @type {(from: Column, to: Column) => number[][]} */
function route(from, to) {
  const [leaves, enters] = [from.left + from.width + 2, to.left - 3];
  const [start, end] = [middleOf(from), middleOf(to)];
  if (!from.on_branch) {
    const x =
      enters - leaves > FAR ? enters - 10 : Math.min(from.left + 0.8 * from.width, enters - 8);
    return [
      [x, from.bottom + 4],
      [x, end],
      [enters, end],
    ];
  }
  if (!to.on_branch) {
    const x = Math.max(to.left + 0.2 * to.width, leaves + 6);
    const [up, over] = [leaves + 8, to.bottom + 16]; // past a branch that runs beside its own
    if (enters - leaves > FAR)
      return [
        [leaves, start],
        [up, start],
        [up, over],
        [x - 9, over],
        [x - 9, to.bottom + 4],
      ];
    return [
      [leaves, start],
      [x, start],
      [x, to.bottom + 5],
    ];
  }
  if (from.stage.endsWith(".v")) {
    const [x, y] = [to.left + to.width / 2, from.bottom - 6];
    return [
      [leaves, y],
      [x, y],
      [x, to.bottom + 3],
    ];
  }
  const [x, y] = [(leaves + enters) / 2 - 2, to.kind === "attention" ? start : end];
  return [
    [leaves, start],
    [x, start],
    [x, y],
    [enters, y],
  ];
}

/** @type {(pen: Pen, column: Column, isBackward: boolean) => void} The wires that leave the stream. */
export function paintWires(pen, column, isBackward) {
  for (const source of sourcesOf(column)) {
    if (!(source.on_branch || column.on_branch)) continue;
    const own = /\.[qkv]$/.test(column.stage) ? column : source;
    Object.assign(pen, { strokeStyle: colour(own.picture.role, 0.8), lineWidth: 2 });
    const points = route(source, column);
    arrow(pen, isBackward ? points.reverse() : points);
  }
}

/** @type {(pen: Pen, band: Band) => void} The stream, as a broad band with a gap wherever a residual connection is missing. */
export function paintTrunk(pen, band) {
  const [top, height] = [band.lanesTop - 3, band.trunkBottom - band.lanesTop + 6];
  pen.fillStyle = colour("residual", 0.13);
  pen.beginPath();
  for (const column of band.columns.filter((each) => !each.on_branch)) {
    const left = sourcesOf(column).find((each) => !each.on_branch)?.left ?? column.left;
    pen.roundRect(left - 5, top, column.left + column.width - left + 10, height, 8);
  }
  pen.fill();
}

/** @type {(pen: Pen, band: Band, isBackward: boolean) => void} The stream's label, in its longest free stretch. */
export function nameTrunk(pen, band, isBackward) {
  const stretches = band.columns.flatMap((column) => {
    const source = column.adds && sourcesOf(column).find((each) => !each.on_branch);
    return source ? [[source.left + source.width, column.left]] : [];
  });
  const [from, to] = stretches.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))[0] ?? [0, 0];
  pen.fillStyle = colour("residual");
  const name = "each token’s vector (the residual stream)";
  if (to - from > pen.measureText(name).width)
    pen.fillText(isBackward ? `← ${name}` : `${name} →`, (from + to) / 2, band.lanesTop - 8);
}

/** @type {(pen: Pen, encoder: Band, decoder: Band, isBackward: boolean) => void} Cross-attention's K and V come from the encoder. */
export function paintHandOver(pen, encoder, decoder, isBackward) {
  const output = encoder.columns[encoder.columns.length - 1];
  const [start, y] = [output.left + output.width / 2, decoder.top - 1];
  pen.setLineDash([4, 3]);
  for (const column of decoder.columns.filter(({ reads }) => reads?.includes(encoder.stack))) {
    Object.assign(pen, { strokeStyle: colour(column.picture.role), lineWidth: 1.5 });
    const [x, end] = [column.left - 11, middleOf(column)];
    const corners = [
      [start, output.bottom + 3],
      [start, y],
      [x, y],
      [x, end],
      [column.left - 3, end],
    ];
    arrow(pen, isBackward ? corners.reverse() : corners);
  }
  pen.setLineDash([]);
}

/** @type {(pen: Pen, x: number, y: number, ends: {x: number, y: number, probability: number, shouldRise?: boolean}[], role?: string) => void} The lines from a final vector to each candidate. */
export function paintFan(pen, x, y, ends, role = "output") {
  for (const end of ends) {
    pen.strokeStyle = colour(end.shouldRise ? "negative" : role);
    pen.globalAlpha = 0.3 + 0.5 * end.probability ** 0.5;
    pen.lineWidth = 1 + 14 * end.probability;
    curve(pen, x, y, end.x, end.y);
  }
  pen.globalAlpha = 1;
}
