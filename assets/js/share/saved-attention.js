// What runs inside a saved attention file. It stands in for Python, and the usual views draw.

import { forgetColours } from "../colours.js";
import { el } from "../dom.js";
import { Drawn } from "../drawn.js";
import { unpack } from "../unpack.js";
import { heads } from "../views/heads.js";
import { lines } from "../views/lines.js";
import { pictures } from "../views/pictures.js";
import { strip } from "../views/strip.js";

/** @typedef {import("../types.js").Picture} Picture */

const base64 = document.getElementById("packed")?.textContent?.split(",")[1] ?? "";
const text = atob(base64);
const saved = unpack(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)));
const { grid, token_rows: tokenRows, height } = saved;
const chosen = { layer: grid.chosen[0], head: grid.chosen[1], token: saved.token };

/** @type {import("../types.js").Host} */
const host = { send, pending() {}, linkTo: () => "" };
const views = [strip, heads, pictures, lines].map((view) => ({ view, drawn: new Drawn(host) }));
const [tokens, ...panels] = views.map(({ drawn }) => drawn.root);
const hint = "Hover a token to light up what it reads, or a cell for its value. Click a head.";
document.body.append(
  el(
    "main",
    { class: "gf" },
    el("h1", {}, saved.title),
    el("p", {}, [hint, ...saved.notes].join(" ")),
    tokens,
    el("div", {}, ...panels),
  ),
);

/** @returns {Picture} */
function pattern() {
  const [{ picture }, { layer, head, token }] = [saved, chosen];
  const at = saved.layers.indexOf(layer) * saved.heads.length + saved.heads.indexOf(head);
  return {
    ...picture,
    title: `Head ${layer}.${head}`,
    values: saved.values.subarray(at * picture.values.length, (at + 1) * picture.values.length),
    rows: { ...picture.rows, chosen: picture.lights.row_of[token] },
  };
}

/** @param {Picture} picture The queries near the chosen one, and the keys that they read most. */
function asLines({ rows, columns, values, name, index }) {
  const { lights } = saved.picture;
  const first = Math.min((rows.chosen ?? 0) - saved.most_lines / 2, rows.size - saved.most_lines);
  const queries = rows.places.slice(Math.max(first, 0)).slice(0, saved.most_lines);
  const weights = (/** @type {number} */ key) =>
    queries.map((at) => values[at * columns.size + key]);
  const interest = columns.places.map((key) => Math.max(...weights(key)));
  const keys = columns.places
    .toSorted((one, other) => interest[other] - interest[one])
    .slice(0, saved.most_lines)
    .sort((one, other) => one - other);
  /** @type {(side: import("../types.js").Side, places: number[], stack: string, placeOf: number[]) => object} */
  const end = (side, places, stack, placeOf) => ({
    ...{ ...side, places, stack },
    labels: places.map((at) => side.labels?.[at]),
    ticks: places.map((at) => placeOf.indexOf(at)),
  });
  return {
    ...{ name, index, height, titles: ["Query", "Key"] },
    values: queries.flatMap((query) => keys.map((key) => values[query * columns.size + key])),
    queries: end(rows, queries, lights.queries, lights.row_of),
    keys: end(columns, keys, lights.keys, lights.column_of),
  };
}

function draw() {
  const picture = pattern();
  const rows = tokenRows.map((/** @type {{stack: string}} */ row) => {
    const isRead = row.stack !== picture.lights?.queries;
    return { ...row, chosen: isRead ? null : chosen.token, name: "token", changes: { isRead } };
  });
  const descriptions = [
    { view: "strip", rows, about: "Made with Glassformer" },
    { view: "heads", ...grid, chosen: [chosen.layer, chosen.head] },
    { view: "pictures", items: [picture], height, stacked: false },
    { view: "lines", ...asLines(picture) },
  ];
  for (const [at, { view, drawn }] of views.entries()) drawn.show(view, descriptions[at]);
}

/** @param {import("../types.js").AppEvent} event */
function send({ set }) {
  const { layer, head, token, isRead } = /** @type {any} */ ({ ...chosen, ...set });
  if (isRead || !saved.layers.includes(layer) || !saved.heads.includes(head)) return;
  Object.assign(chosen, { layer, head, token });
  draw();
}
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  forgetColours();
  draw();
});
draw();
document.fonts.ready.then(draw);
