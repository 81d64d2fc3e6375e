// The points of Plotly's charts, as plain data.

import { withoutGaps } from "./chart-thumbnails.js";

/** @typedef {{x: number | string | null, y: number | string | null, label: string, cell: unknown}} Point */

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", "#37": "%", "#36": "$" };

/** @param {unknown} text The opposite of `escaped` in transformer/views/components/charts.py. */
const plain = (text) =>
  withoutGaps(String(text ?? ""))
    .replace(/<[^>]*>/g, " ")
    .replace(/&(amp|lt|gt|#37|#36);/g, (_, name) => ENTITIES[name]);

/** @type {(bins: {p: number, s: number}[]) => Point[]} Each bar's middle, and what Plotly has counted in it. */
const binsOf = (bins) =>
  bins.filter(({ s }) => s).map(({ p, s }) => ({ x: p, y: s, label: "", cell: undefined }));

/** @param {any} plot Until Plotly has drawn in it, it has no series. */
export function chartSeries(plot) {
  const place = (/** @type {any} */ value) => (typeof value === "string" ? plain(value) : value);
  /** @type {(trace: any, at: number) => Point[]} */
  const pointsOf = (trace, at) => {
    if (trace.type === "histogram") return binsOf(plot.calcdata?.[at] ?? []);
    return Array.from(trace.x ?? [], (x, point) => ({
      x: place(x),
      y: place(trace.y?.[point] ?? null),
      label: plain([trace.hovertext, trace.text].find(Array.isArray)?.[point]),
      cell: trace.customdata?.[point],
    }));
  };
  /** @type {{name: string, points: Point[], isSaved: boolean}[]} */
  const series = (plot._fullData ?? []).map(
    (/** @type {any} */ trace, /** @type {number} */ at) => ({
      name: plain(trace.name),
      points: pointsOf(trace, at),
      isSaved: trace.meta !== "not saved",
    }),
  );
  const [across, up] = ["xaxis", "yaxis"].map((axis) => plain(plot.layout?.[axis]?.title?.text));
  return { series: series.filter(({ points }) => points.length), across, up };
}
