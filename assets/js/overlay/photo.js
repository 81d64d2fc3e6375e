// The photograph that a model reads, and where its patches are. See transformer/views/components/overlay.py.

import { clamp, imageOf } from "../dom.js";

/** @typedef {{pixels: Uint8Array, width: number, rows: number, columns: number, patch: number, stack: string, first: number}} Photo */
/** @typedef {{x: number, y: number}} Spot A patch or a pixel. The class token is at (-1, -1). */

export const CLASS_SPOT = { x: -1, y: -1 };

/** @type {WeakMap<Uint8Array, Record<string, OffscreenCanvas>>} */
const images = new WeakMap();

/** @type {(photo: Pick<Photo, "pixels" | "width">, look?: "colour" | "grey") => OffscreenCanvas} */
export function imageOfPhoto({ pixels, width }, look = "colour") {
  const made = images.get(pixels) ?? {};
  images.set(pixels, made);
  if (made[look]) return made[look];
  const image = new ImageData(width, pixels.length / 3 / width);
  const { data } = image;
  for (let from = 0, to = 0; from < pixels.length; from += 3, to += 4) {
    const grey = 0.3 * pixels[from] + 0.59 * pixels[from + 1] + 0.11 * pixels[from + 2];
    for (let channel = 0; channel < 3; channel++)
      data[to + channel] = look === "grey" ? grey : pixels[from + channel];
    data[to + 3] = 255;
  }
  made[look] = imageOf(image);
  return made[look];
}

/**
 * Pixels at the right or the bottom that fill no patch are left out, as the model leaves them out.
 * @type {(context: Pen, photo: Photo, box: Box, look?: "colour" | "grey") => void}
 */
export function drawPhoto(context, photo, { left, top, width, height }, look) {
  const [across, down] = [photo.columns, photo.rows].map((count) => count * photo.patch);
  context.save();
  Object.assign(context, { imageSmoothingEnabled: true, imageSmoothingQuality: "high" });
  context.drawImage(imageOfPhoto(photo, look), 0, 0, across, down, left, top, width, height);
  context.restore();
}

/** @type {(context: Pen, photo: Photo, position: number, box: Box) => void} */
export function drawPatch(context, photo, position, { left, top, width, height }) {
  const [{ x, y }, { patch }] = [spotOf(photo, position), photo];
  const image = imageOfPhoto(photo);
  context.drawImage(image, x * patch, y * patch, patch, patch, left, top, width, height);
}

/** @type {(photo: Photo, spot: Spot) => number} */
export const positionAt = ({ first, columns }, { x, y }) => (x < 0 ? 0 : first + y * columns + x);

/** @type {(photo: Photo, position: number) => Spot} */
export const spotOf = ({ first, columns }, position) =>
  position < first
    ? CLASS_SPOT
    : { x: (position - first) % columns, y: Math.floor((position - first) / columns) };

/** @type {(photo: Photo, position: number) => string} As it reads in a sentence. */
export function nameOf(photo, position) {
  const { x, y } = spotOf(photo, position);
  return x < 0 ? "the class token" : `the patch in row ${y}, column ${x}`;
}

/** @type {(across: number, down: number) => string} Both are from 0 to 1. */
export function regionAt(across, down) {
  const third = (/** @type {number} */ share) => clamp(Math.floor(3 * share), 0, 2);
  const [level, side] = [["top", "", "bottom"][third(down)], ["left", "", "right"][third(across)]];
  return level || side ? `at the ${[level, side].filter(Boolean).join(" ")}` : "in the middle";
}

/** @type {(photo: Photo, position: number) => string} With where in the photograph that is. */
export function placedName(photo, position) {
  const { x, y } = spotOf(photo, position);
  const region = x >= 0 && regionAt((x + 0.5) / photo.columns, (y + 0.5) / photo.rows);
  return [nameOf(photo, position), region].filter(Boolean).join(", ");
}
