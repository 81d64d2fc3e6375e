// What a picture's colours mean.

import { shader } from "./colours.js";
import { density, el } from "./dom.js";
import { short } from "./format.js";

const ROOM_FOR_A_SENTENCE = 420;

const WHY_CUT =
  "A few numbers are far larger than the rest. The scale stops short of them, or all the others would be too small to see.";

/** @param {Picture} picture A note for when its largest numbers lie beyond its scale. */
export function clipping({ scale: { limit, largest }, style }) {
  if (!(largest > limit + 0.001 * Math.abs(limit))) return null;
  const size = short(largest, 3);
  const words =
    style === "cells" ? `some go beyond, to ${size}` : `(cut to fit: the tallest bar is ${size})`;
  return el("span", { title: WHY_CUT }, words);
}

/**
 * @param {Picture} picture
 * @param {number} width
 */
export function pooling({ columns }, width) {
  const cells = Math.ceil(columns.places.length / (width * density()));
  if (cells <= 1) return "";
  return width < ROOM_FOR_A_SENTENCE
    ? `${cells} numbers per stripe`
    : `each stripe shows the largest of ${cells} numbers`;
}

/**
 * @param {Scale} scale
 * @param {string} role
 * @param {[string, string]} [ends] Words for the two ends, in place of their numbers.
 */
export function colourBar(scale, role, ends) {
  const [shade, minimum] = [
    shader(scale, role),
    scale.minimum ?? (scale.range === "signed" ? -scale.limit : 0),
  ];
  const stops = Array.from(
    { length: 17 },
    (_, at) => minimum + ((scale.limit - minimum) * at) / 16,
  );
  const ramp = el("i", { class: "gf-ramp" });
  ramp.style.background = `linear-gradient(90deg,${stops.map((value) => `rgb(${shade(value)})`)})`;
  const [low, high] = ends ?? [short(minimum, 2), short(scale.limit, 2)];
  const [below, above] = scale.ends?.map((meaning) => ` (${meaning})`) ?? ["", ""];
  return el("span", { class: "gf-key" }, low + below, ramp, high + above);
}

/** @type {(look: string, ...words: Child[]) => HTMLElement} A swatch, and what it means. */
export const key = (look, ...words) =>
  el("span", { class: "gf-key" }, el("i", { class: look }), ...words);

/** @param {Picture & {scale: {words?: [string, string] | null}}} picture `words` stand in for the scale's numbers. */
export function legend(picture) {
  return el(
    "div",
    { class: "gf-legend" },
    colourBar(picture.scale, picture.role, picture.scale.words ?? undefined),
    picture.hidden && key("gf-hatch", picture.hidden_as),
    picture.values.some((value) => !Number.isFinite(value)) &&
      key("gf-broken", "not a number (NaN), or ∞"),
    !picture.scale.words && clipping(picture),
  );
}
