// An attention pattern as lines from each query to the keys that it reads.

import { labelled, labelWidth, shrunk, textsOf, tokenLabel } from "../axes.js";
import { cellName } from "../cells.js";
import { classes, el, patch, svg } from "../dom.js";
import { exact, short } from "../format.js";
import { hovered } from "../hover.js";
import { selecting } from "../selecting.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/** @typedef {Side & {ticks: number[]}} End `ticks` holds each one's first token. */
/** @typedef {{values: Float32Array, queries: End, keys: End, titles: string[], name: string, index: (number | string)[]}} Lines */

const [FAINTEST, FAINTEST_DIMMED] = [0.01, 0.05]; // weights whose lines can still be seen
const [VALUE_ROOM, LABEL_HEIGHT] = [36, 12];

/** @type {(data: Lines, row: number, column: number) => number} */
const weightOf = ({ values, keys }, row, column) => values[row * keys.places.length + column];

/** @type {(end: End) => boolean} */
const isCut = ({ places, size }) => places.length < size;

/** @type {(data: Lines, token: import("../hover.js").Hovered) => number} The query whose lines are highlighted. */
function rowOf({ queries }, token) {
  const position = token?.stack === queries.stack ? token.position : -1;
  const under = queries.ticks.findLastIndex((first) => first <= position);
  const isBeyond = isCut(queries) && position > queries.ticks[queries.ticks.length - 1];
  return under < 0 || isBeyond ? queries.places.indexOf(queries.chosen ?? -1) : under;
}

/** @type {(data: Lines, lit: number, width: number, height: number) => SVGElement} */
function drawing(data, lit, width, height) {
  const { queries, keys } = data;
  const [from, to] = [labelWidth(queries) + 8, width - labelWidth(keys) - VALUE_ROOM - 8];
  const tall = Math.min(height, 44 * Math.max(queries.places.length, keys.places.length));
  /** @type {(end: End, at: number) => number} */
  const yOf = (end, at) => Math.round(((at + 0.5) * tall) / end.places.length);
  const thickest = Math.min(12, (0.6 * tall) / queries.places.length);
  const [queryTexts, keyTexts] = [textsOf(queries), textsOf(keys)];

  /** @type {(row: number, column: number) => SVGElement | false} */
  function line(row, column) {
    const weight = weightOf(data, row, column);
    const [start, end, middle] = [yOf(queries, row), yOf(keys, column), (from + to) / 2];
    if (weight < (lit < 0 || row === lit ? FAINTEST : FAINTEST_DIMMED)) return false;
    return svg("path", {
      d: `M${from},${start} C${middle},${start} ${middle},${end} ${to},${end}`,
      "stroke-width": (0.8 + weight * thickest).toFixed(1),
      "stroke-opacity": (0.2 + 0.7 * weight ** 0.7).toFixed(2),
      "data-place": [row, column],
    });
  }

  const weights = keyTexts.map((_, column) => (lit < 0 ? 0 : weightOf(data, lit, column)));
  const fan = (/** @type {number} */ row) => keyTexts.map((_, column) => line(row, column));
  // The highlighted query comes last, so that it is on top for the eye and for the pointer.
  const fans = queryTexts.map((_, row) =>
    svg("g", { class: lit >= 0 && "gf-dim" }, ...(row === lit ? [] : fan(row))),
  );
  // Its group is there even when it is empty, or a hover would replace the label under the pointer.
  fans.push(svg("g", {}, ...(lit < 0 ? [] : fan(lit))));
  /** @type {(end: End, always: number) => {places: number[], style: string | false, pitch: number}} The labels that have room. */
  function labelsOf(end, always) {
    const [side, pitch] = [{ ...end, chosen: end.places[always] }, tall / end.places.length];
    return { places: labelled(side, pitch, LABEL_HEIGHT), style: shrunk(side, pitch), pitch };
  }
  const left = labelsOf(queries, lit);
  const right = labelsOf(keys, weights.indexOf(Math.max(...weights)));
  const readers = left.places.map((row) => {
    const text = queryTexts[row];
    const looks = classes({ "gf-label gf-reader": true, "gf-chosen": row === lit });
    const place = {
      x: from - 6,
      y: yOf(queries, row) + 4,
      "text-anchor": "end",
      style: left.style,
    };
    return tokenLabel(
      text,
      { class: looks, ...place, "data-token": queries.ticks[row] },
      left.pitch,
    );
  });
  const read = right.places.flatMap((column) => {
    const [weight, y, { style }] = [weights[column], yOf(keys, column) + 4, right];
    const looks = classes({ "gf-label": true, "gf-chosen": weight > 0.3 });
    const share = weight >= FAINTEST && short(weight.toFixed(3));
    return [
      tokenLabel(keyTexts[column], { class: looks, x: to + 6, y, style }, right.pitch),
      svg("text", { class: "gf-tick", x: width, y, style, "text-anchor": "end" }, share),
    ];
  });
  const strongest = keyTexts[weights.indexOf(Math.max(...weights))];
  const finding = lit < 0 ? "" : ` ${queryTexts[lit]} reads ${strongest} most.`;
  const label = `Lines from each query to the keys that it reads.${finding}`;
  return svg("svg", { role: "img", "aria-label": label }, ...fans, ...readers, ...read);
}

/** @type {(plot: HTMLElement, data: Lines, send: Send) => void} */
function listen(plot, data, send) {
  const { queries, keys } = data;
  const under = (/** @type {Event} */ { target }) => /** @type {SVGElement} */ (target).dataset;
  plot.onpointermove = (event) => {
    const [row, column] = under(event).place?.split(",").map(Number) ?? [];
    if (row === undefined) return;
    const words = `${textsOf(queries)[row]} reads ${textsOf(keys)[column]}`;
    showTooltip(event, el("strong", {}, exact(weightOf(data, row, column))), words);
  };
  plot.onpointerover = (event) => {
    const { token } = under(event);
    if (token) hovered.publish({ stack: queries.stack, position: Number(token) });
  };
  plot.onpointerout = (event) => (under(event).token ? hovered.publish(null) : hideTooltip());
  plot.onclick = (event) => {
    const { token, place } = under(event);
    const [row, column] = place?.split(",").map(Number) ?? [];
    if (token) send({ set: selecting(queries.stack, Number(token), queries) });
    if (place) send({ set: { explain: cellName(data, queries.places[row], keys.places[column]) } });
  };
}

/** @type {View<Lines>} */
export function lines(data, { root, signal, send }) {
  if (!root.firstChild) {
    const parts = [el("figcaption"), el("div", { class: "gf-plot" }, svg("svg")), el("div")];
    root.append(el("figure", { class: "gf-figure gf-lines" }, ...parts));
  }
  const figure = /** @type {HTMLElement} */ (root.firstChild);
  const [caption, plot, legend] = /** @type {HTMLElement[]} */ ([...figure.children]);
  const titles = ["query", "key"].map((role, at) =>
    el("b", { class: `gf-role-${role}` }, data.titles[at]),
  );
  const isPart = isCut(data.queries) || isCut(data.keys);
  const key = isPart
    ? "only nearby tokens, and those that they read most"
    : "thicker line: more attention";
  caption.replaceChildren(...titles);
  patch(legend, el("div", { class: "gf-legend" }, key));
  listen(plot, data, send);
  const { clientWidth, clientHeight } = plot;
  let lit = NaN;
  hovered.follow((token) => {
    if (lit === rowOf(data, token)) return;
    lit = rowOf(data, token);
    patch(plot.children[0], drawing(data, lit, clientWidth, clientHeight));
  }, signal);
}
