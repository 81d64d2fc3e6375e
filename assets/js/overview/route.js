// The route of information on the first screen's canvas: see transformer/views/overview/route.py.

import { colour } from "../colours.js";
import { clamp } from "../dom.js";
import { CHANNEL_PITCH, CHANNEL_ROWS } from "./bands.js";

/** @typedef {import("./panes.js").PlacedBand} Band */
/** @typedef {{stack: string, position: number, label: string, name: string}} Token */
/** @typedef {{layer: number, source: Token, reader: Token, share: Figure, is_idle: boolean, heads: {name: string, share: number}[], link: PageLink}} Edge `is_idle`: it starts where heads put their spare attention. */
/** @typedef {{layer: number, token: Token, share: Figure, link: PageLink}} Step */
/** @typedef {{edge: number, text: string, head: number, attention: number}} Note A sentence to write beside one of the edges. */
/** @typedef {{end: Token, edges: Edge[], steps: Step[], note: Note | null, ablation: PageLink}} Route */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Edge & {from: Point, to: Point, path: Point[], band: Band, isNamed: boolean}} Wire `isNamed`: no lane beside it says what its source is. */
/** @typedef {Step & {at: Point, band: Band}} Mark */
/** @typedef {{wires: Wire[], marks: Mark[], note: Note | null, end: Point}} PlacedRoute */

// Across a layer's pane: where it reads a lane, where that joins, and where feed-forward adds.
const [READS, JOINS, ADDS] = [0.14, 0.76, 0.89];
const SEGMENTS = 24;
const [ENTRY_ROWS, ENTRY_PITCH] = [5, 21]; // curves from the encoder enter at different heights
const WITHIN_REACH = 6; // of a pointer, in pixels

/** @type {(band: Band, layer: number, across: number) => number} */
const xOf = ({ panesLeft, pitch }, layer, across) => panesLeft + (layer + across) * pitch;

/** @type {(band: Band, token: Token) => number} A token of a long text that has no lane is at the rim. */
function yOf({ tokens, lanes, top, bottom }, { position }) {
  const lane = lanes[tokens.places.indexOf(position)];
  return lane?.middle ?? (position < tokens.places[0] ? top + 2 : bottom - 2);
}

/** @type {(points: Point[]) => Point[]} A cubic Bézier curve, as points that can be drawn and hit. */
function curve([a, b, c, d]) {
  return Array.from({ length: SEGMENTS + 1 }, (_, step) => {
    const [t, s] = [step / SEGMENTS, 1 - step / SEGMENTS];
    const along = (/** @type {"x" | "y"} */ axis) =>
      s ** 3 * a[axis] + 3 * s * s * t * b[axis] + 3 * s * t * t * c[axis] + t ** 3 * d[axis];
    return { x: along("x"), y: along("y") };
  });
}

/** @type {(from: Point, to: Point) => Point[]} */
const withinPane = (from, to) =>
  curve([from, { x: to.x, y: from.y }, { x: (from.x + to.x) / 2, y: to.y }, to]);

/**
 * Cross-attention reads what leaves the encoder's last layer. If that is above the decoder, its
 * curve runs from there to the top of a pane, where the nth has a row for its label.
 * @type {(exit: Point, x: number, band: Band, end: Token, nth: number) => Point[]}
 */
function fromAbove(exit, x, band, end, nth) {
  const rows = clamp(Math.floor((yOf(band, end) - band.top) / ENTRY_PITCH) - 1, 1, ENTRY_ROWS);
  const y = band.top + 10 + (nth % rows) * ENTRY_PITCH;
  return curve([exit, { x: exit.x + 30, y }, { x, y: y - 50 }, { x, y }]);
}

/**
 * From beside the decoder, the nth token that is read goes down between the stacks, and then along
 * a free row under the decoder's own tokens.
 * @type {(exit: Point, x: number, band: Band, nth: number) => Point[]}
 */
function fromBeside(exit, x, band, nth) {
  const rowsUp = CHANNEL_ROWS - (nth % CHANNEL_ROWS);
  const [gutter, y] = [exit.x + 11 * rowsUp, band.bottom - (rowsUp - 0.5) * CHANNEL_PITCH];
  const [corner, entry] = [
    { x: gutter + 14, y },
    { x, y },
  ];
  const down = curve([exit, { x: gutter + 8, y: exit.y }, { x: gutter - 22, y }, corner]);
  return [...down, ...curve([corner, corner, entry, entry])];
}

/** @type {(mark: Mark) => number} */
export const squareSide = ({ band }) => Math.min(12, 4 + band.pitch / 8);

/** @type {(route: Route, bands: Band[]) => PlacedRoute} */
export function placeRoute({ edges, steps, note, end }, bands) {
  const bandOf = (/** @type {Token} */ { stack }) =>
    bands.find((band) => band.stack === stack) ?? bands[0];
  const crossing = edges
    .filter(({ source, reader }) => source.stack !== reader.stack)
    .sort((one, other) => one.layer - other.layer);
  const read = [...new Set(crossing.map(({ source }) => source.position))].sort((a, b) => a - b);
  const wires = edges.map((edge) => {
    const [band, source] = [bandOf(edge.reader), bandOf(edge.source)];
    const x = xOf(band, edge.layer, READS);
    const to = { x: xOf(band, edge.layer, JOINS), y: yOf(band, edge.reader) };
    if (source === band) {
      const from = { x, y: yOf(band, edge.source) };
      const isNamed = !band.tokens.places.includes(edge.source.position);
      return { ...edge, band, from, to, path: withinPane(from, to), isNamed };
    }
    const exit = { x: xOf(source, source.depth, 0), y: yOf(source, edge.source) };
    const across =
      source.bottom < band.top
        ? fromAbove(exit, x, band, end, crossing.indexOf(edge))
        : fromBeside(exit, x, band, read.indexOf(edge.source.position));
    const from = across[across.length - 1];
    const path = [...across, ...withinPane(from, to)];
    return { ...edge, band, from, to, path, isNamed: true };
  });
  const marks = steps.map((step) => {
    const band = bandOf(step.token);
    return { ...step, band, at: { x: xOf(band, step.layer, ADDS), y: yOf(band, step.token) } };
  });
  const last = bandOf(end);
  return { wires, marks, note, end: { x: xOf(last, last.depth, 0), y: yOf(last, end) } };
}

/** @type {(pen: Pen, at: Point, radius: number) => void} */
function dot(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(pen: Pen, points: Point[]) => void} */
function line(pen, points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.stroke();
}

/** @type {(pen: Pen, wire: Wire, bands: Band[]) => void} The lane that brings a token to where it is read. */
function paintApproach(pen, { source, path }, bands) {
  const band = bands.find(({ stack }) => stack === source.stack);
  if (!band?.tokens.places.includes(source.position)) return;
  pen.strokeStyle = colour("residual", 0.3);
  pen.lineWidth = 2;
  line(pen, [{ x: band.left + band.vectorWidth, y: path[0].y }, path[0]]);
}

/** @type {(pen: Pen, route: PlacedRoute, bands: Band[], isLit: ((wire: Wire) => boolean) | null) => void} */
export function paintRoute(pen, { wires, marks }, bands, isLit) {
  const largest = Math.max(0.1, ...wires.map(({ share }) => Number(share.value)));
  pen.lineCap = pen.lineJoin = "round";
  for (const wire of wires) if (isLit?.(wire) ?? true) paintApproach(pen, wire, bands);
  for (const wire of wires) {
    const size = Math.min(1, wire.band.pitch / 50);
    const usual = wire.is_idle ? 0.2 : 0.6;
    const strength = !isLit ? usual : isLit(wire) ? 0.95 : 0.1;
    pen.strokeStyle = pen.fillStyle = colour("attention", strength);
    pen.lineWidth = 0.5 + (8 * size * Number(wire.share.value)) / largest;
    line(pen, wire.path.slice(-SEGMENTS - 1));
    dot(pen, wire.path[0], pen.lineWidth / 2 + 1.5);
    // Between the stacks it is fainter, since several may share one way.
    pen.strokeStyle = colour("attention", isLit?.(wire) ? strength : strength / 2);
    line(pen, wire.path.slice(0, -SEGMENTS - 1));
    pen.fillStyle = colour("ink");
    dot(pen, wire.to, 2 + 2 * size);
  }
  pen.fillStyle = colour("mlp");
  for (const mark of marks) {
    const [{ at }, side] = [mark, squareSide(mark)];
    pen.fillRect(at.x - side / 2, at.y - side / 2, side, side);
  }
}

/** @type {(point: Point, start: Point, end: Point) => number} */
function distanceToSegment(point, start, end) {
  const [across, down] = [end.x - start.x, end.y - start.y];
  const along = (point.x - start.x) * across + (point.y - start.y) * down;
  const part = Math.max(0, Math.min(1, along / (across ** 2 + down ** 2) || 0));
  return Math.hypot(point.x - start.x - part * across, point.y - start.y - part * down);
}

/** @type {(wires: Wire[], point: Point) => number} The nearest one's index, or -1 if none is near. */
export function wireAt(wires, point) {
  const distances = wires.map(({ path }) =>
    Math.min(...path.slice(1).map((end, at) => distanceToSegment(point, path[at], end))),
  );
  const nearest = Math.min(...distances);
  return nearest < WITHIN_REACH ? distances.indexOf(nearest) : -1;
}

/** @type {(one: Point, other: Point) => boolean} */
export const isNear = (one, other) =>
  Math.hypot(one.x - other.x, one.y - other.y) < WITHIN_REACH + 2;
