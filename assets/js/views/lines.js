// An attention pattern as lines from each query to the keys that it reads.

import { labelWidth, textsOf } from "../axes.js";
import { cellName } from "../cells.js";
import { el, svg } from "../dom.js";
import { fitted } from "../fit.js";
import { exact, short } from "../format.js";
import { hoverable, hovered } from "../hover.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/** @typedef {import("../types.js").Side & {ticks: number[]}} End `ticks` holds each one's first token. */
/** @typedef {{values: Float32Array, queries: End, keys: End, titles: string[], name: string, index: (number | string)[], height: number}} Lines */

const FAINTEST = 0.01;
const VALUE_ROOM = 36;

/** @type {(data: Lines, stage: import("../types.js").Stage) => void} */
export function lines(data, { root, signal, send }) {
  const { queries, keys, values } = data;
  const plot = el("div", { class: "gf-plot" });
  const isPart = queries.places.length < queries.size || keys.places.length < keys.size;
  const figure = el(
    "figure",
    { class: "gf-figure gf-lines" },
    el(
      "figcaption",
      {},
      el("b", { class: "gf-role-query" }, data.titles[0]),
      el("b", { class: "gf-role-key" }, data.titles[1]),
    ),
    plot,
    el(
      "div",
      { class: "gf-legend" },
      isPart ? "nearby queries, and the keys they read most" : "thicker line: more attention",
    ),
  );
  figure.style.height = fitted(data.height);
  root.replaceChildren(figure);

  const [from, to] = [
    labelWidth(queries) + 8,
    plot.clientWidth - labelWidth(keys) - VALUE_ROOM - 8,
  ];
  const tall = Math.min(
    plot.clientHeight,
    44 * Math.max(queries.places.length, keys.places.length),
  );
  const yOf = (/** @type {End} */ end, /** @type {number} */ at) =>
    ((at + 0.5) * tall) / end.places.length;
  const weightOf = (/** @type {number} */ row, /** @type {number} */ column) =>
    values[row * keys.places.length + column];
  const [queryTexts, keyTexts] = [textsOf(queries), textsOf(keys)];

  /** @type {(row: number, column: number) => SVGElement | false} */
  function line(row, column) {
    const [weight, start, end, middle] = [
      weightOf(row, column),
      yOf(queries, row),
      yOf(keys, column),
      (from + to) / 2,
    ];
    const describe = (/** @type {PointerEvent} */ event) =>
      showTooltip(
        event,
        el("strong", {}, exact(weight)),
        `${queryTexts[row]} reads ${keyTexts[column]}`,
      );
    return (
      weight >= FAINTEST &&
      svg("path", {
        d: `M${from},${start} C${middle},${start} ${middle},${end} ${to},${end}`,
        "stroke-width": 0.8 + weight * Math.min(12, (0.6 * tall) / queries.places.length),
        "stroke-opacity": 0.2 + 0.7 * weight ** 0.7,
        onpointermove: describe,
        onpointerleave: hideTooltip,
        onclick: () =>
          send({ set: { explain: cellName(data, queries.places[row], keys.places[column]) } }),
      })
    );
  }

  const fans = queries.places.map((_, row) =>
    svg("g", {}, ...keys.places.map((_, column) => line(row, column))),
  );
  const readers = queryTexts.map((text, row) => {
    const token = queries.ticks[row];
    const place = { x: from - 6, y: yOf(queries, row) + 4, "text-anchor": "end" };
    return svg(
      "text",
      {
        class: "gf-label gf-reader",
        ...place,
        ...hoverable(queries.stack, token),
        onclick: () => send({ set: { token } }),
      },
      text,
    );
  });
  const read = keyTexts.map((text, at) =>
    svg("text", { class: "gf-label", x: to + 6, y: yOf(keys, at) + 4 }, text),
  );
  const shares = keyTexts.map((_, at) =>
    svg("text", {
      class: "gf-tick",
      x: plot.clientWidth,
      y: yOf(keys, at) + 4,
      "text-anchor": "end",
    }),
  );
  const drawing = svg("svg", { role: "img" });
  plot.append(drawing);
  drawing.append(...fans, ...readers, ...read, ...shares);

  hovered.follow((token) => {
    const under =
      token?.stack === queries.stack
        ? queries.ticks.findLastIndex((first) => first <= token.position)
        : -1;
    const isShown =
      under >= 0 &&
      (under < queries.ticks.length - 1 || !isPart || token?.position === queries.ticks[under]);
    const row = isShown ? under : queries.places.indexOf(queries.chosen ?? -1);
    fans.forEach((fan, at) => {
      fan.classList.toggle("gf-dim", row >= 0 && at !== row);
      readers[at].classList.toggle("gf-chosen", at === row);
    });
    const weights = keyTexts.map((_, column) => (row < 0 ? 0 : weightOf(row, column)));
    const most = weights.indexOf(Math.max(...weights));
    const finding = row < 0 ? "" : ` ${queryTexts[row]} reads ${keyTexts[most]} most.`;
    drawing.ariaLabel = `Lines from each query to the keys that it reads.${finding}`;
    shares.forEach((share, column) => {
      const weight = weights[column];
      share.textContent = weight >= FAINTEST ? short(weight.toFixed(3)) : "";
      read[column].classList.toggle("gf-chosen", weight > 0.3);
    });
  }, signal);
}
