// The route of information on a photograph: a curve from each patch that gave most to the class token.

import { FONT } from "../axes.js";
import { colour } from "../colours.js";
import { drawPhoto, spotOf } from "../overlay/photo.js";

/** @typedef {import("../overlay/photo.js").Photo} Photo */
/** @typedef {{layer: number, position: number, share: number}} Edge */

export const CLASS_ROOM = 72; // at the right of the photograph
const TILE = 36;
const MIN_LAYERS = 4; // the curves are spread over this many, or the last would have them all
const THICKEST = 7;

/** @type {(edges: Edge[], count: number) => Edge[]} */
const strongest = (edges, count) =>
  edges
    .filter(({ share }) => share > 0)
    .sort((one, other) => other.share - one.share)
    .slice(0, count);

/** @type {(photo: Photo, shares: Picture, layer: number, count: number) => Edge[]} */
export function edgesIn({ first }, { values }, layer, count) {
  const edges = [...values].map((share, position) => ({ layer, position, share }));
  return strongest(edges.slice(first), count);
}

/** @type {(photo: Photo, layers: Picture[], count: number) => Edge[]} */
export function edgesInAll(photo, layers, count) {
  const perLayer = Math.ceil(count / Math.min(layers.length, MIN_LAYERS));
  const edges = layers.flatMap((shares, layer) => edgesIn(photo, shares, layer, perLayer));
  return strongest(edges, count);
}

/** @type {(photo: Photo, position: number, side: number) => Box} */
export function patchBox(photo, position, side) {
  const { x, y } = spotOf(photo, position);
  return { left: x * side, top: y * side, width: side, height: side };
}

/** @type {(pen: Pen, photo: Photo, side: number) => void} */
function paintPatches(pen, photo, side) {
  const [width, height] = [photo.columns * side, photo.rows * side];
  drawPhoto(pen, photo, { left: 0, top: 0, width, height });
  pen.fillStyle = colour("card", 0.45);
  for (let row = 1; row < photo.rows; row++) pen.fillRect(0, row * side - 0.5, width, 1);
  for (let column = 1; column < photo.columns; column++)
    pen.fillRect(column * side - 0.5, 0, 1, height);
}

/** @type {(pen: Pen, left: number, middle: number) => void} */
function paintClassToken(pen, left, middle) {
  pen.fillStyle = colour("attention");
  pen.beginPath();
  pen.roundRect(left, middle - TILE / 2, TILE, TILE, 7);
  pen.fill();
  Object.assign(pen, { font: `13px ${FONT}`, textAlign: "center", fillStyle: colour("ink") });
  for (const [line, word] of ["class", "token"].entries())
    pen.fillText(word, left + TILE / 2, middle + TILE / 2 + 16 + 14 * line);
}

/** @type {(pen: Pen, photo: Photo, side: number, edges: Edge[]) => void} */
export function paintImageRoute(pen, photo, side, edges) {
  const [right, middle] = [photo.columns * side, (photo.rows * side) / 2];
  const end = right + CLASS_ROOM - TILE - 2;
  paintPatches(pen, photo, side);
  pen.lineCap = pen.lineJoin = "round";
  // Each has a pale edge, so that it shows on any photograph.
  const coats = [
    { strokeStyle: colour("card", 0.7), extra: 2 },
    { strokeStyle: colour("attention", 0.9), extra: 0 },
  ];
  for (const { strokeStyle, extra } of coats) {
    pen.strokeStyle = strokeStyle;
    for (const { position, share } of edges) {
      const { left, top } = patchBox(photo, position, side);
      const [x, y] = [left + side, top + side / 2];
      const bend = Math.max((end - x) / 2, 16);
      pen.lineWidth =
        extra + 1.25 + ((THICKEST * share) / edges[0].share) * (12 / (edges.length + 12));
      pen.beginPath();
      pen.moveTo(x, y);
      pen.bezierCurveTo(x + bend, y, end - bend, middle, end, middle);
      pen.stroke();
      pen.lineWidth = extra + 2;
      pen.strokeRect(left + 1, top + 1, side - 2, side - 2);
    }
  }
  paintClassToken(pen, end, middle);
}
