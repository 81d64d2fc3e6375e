// The numbers behind each kind of picture, read from the description that drew it.

import { chartSeries } from "../charts.js";
import { parsePatches } from "../overlay/painting.js";
import { ask } from "./ask.js";
import {
  countedSide,
  distinct,
  isText,
  matrices,
  matrix,
  numberOrNaN,
  stacked,
  tabular,
} from "./sheets.js";

/** @typedef {import("./cards.js").Card} Card */
/** @typedef {import("./csv.js").Field} Field */
/** @typedef {import("./sheets.js").Sheet} Sheet */
/** @typedef {[string, Field][]} Fields See transformer/views/components/tables.py. */

/** @param {Picture} picture Masked attention is saved as 0, and a slot that is not filled yet as NaN. */
function cellsOf({ values, hidden, hidden_as }) {
  if (!hidden || hidden_as.startsWith("masked")) return values;
  return values.map((value, at) => (!hidden[at] ? value : hidden_as === "−∞" ? -Infinity : NaN));
}

/** @type {(picture: Picture, name?: string) => Sheet} */
const ofPicture = (picture, name = picture.title) =>
  matrix(name, picture.rows, picture.columns, cellsOf(picture));

/** @type {(content: Content) => Field} */
function fieldOf(content) {
  if (typeof content === "string") {
    const isNumber = /^(0|[1-9]\d{0,2}(,?\d{3})*|[1-9]\d*)$/.test(content);
    return isNumber ? Number(content.replaceAll(",", "")) : content;
  }
  if (content.kind === "number" || content.kind === "amount") return Number(content.value);
  if (content.kind === "excerpt") return content.texts.join("");
  if (content.kind === "tags") return content.texts.join(", ");
  return content.kind === "token" ? content.text : fieldOf(content.label);
}

/** @type {(fields: Fields) => Record<string, Field>} JSON has no NaN or infinity, so those arrive as text. */
function restored(fields) {
  const isNumber = (/** @type {Field} */ field) => /^(NaN|-?Infinity)$/.test(String(field));
  return Object.fromEntries(
    fields.map(([name, field]) => [name, isNumber(field) ? Number(field) : field]),
  );
}

/**
 * A title can hold a result, such as a total. Then each record gets it as a last column.
 * @type {(title: string, records: Record<string, Field>[], headers: string[]) => Sheet}
 */
function withTitle(title, records, headers) {
  const hasNumber = /\d/.test(title.replace(/“.*?”/g, ""));
  if (!hasNumber) return tabular(title, records, headers);
  const titled = records.map((record) => ({ ...record, title }));
  return tabular(title, titled, [...headers, ...records.flatMap(Object.keys)]);
}

/** @type {(prediction: import("../overview/candidates.js").Prediction | null, token: string, number: string) => Sheet[]} */
function ofPrediction(prediction, token, number) {
  if (!prediction) return [];
  const records = prediction.candidates.map(({ label, probability }) => ({
    [token]: label,
    [number]: fieldOf(probability),
  }));
  return [tabular(prediction.title, records)];
}

/** @type {(guesses: import("../views/layers.js").Guess[]) => Sheet[]} */
function ofGuesses(guesses) {
  const records = guesses.map(({ layer, label, probability }) => ({
    layer,
    "best guess": label,
    probability: fieldOf(probability),
  }));
  return guesses.length ? [tabular("Its best guess so far", records)] : [];
}

/** @type {(route: import("../overview/route.js").Route) => Sheet[]} */
function ofRoute({ edges, steps, note }) {
  const tables = {
    "Route of information": edges.map(({ layer, source, reader, share }) => ({
      "edge's layer": layer,
      ...{ "from stack": source.stack, "from position": source.position, from: source.label },
      ...{ "to stack": reader.stack, "to position": reader.position, to: reader.label },
      "edge's share": fieldOf(share),
    })),
    "The heads on each edge": edges.flatMap(({ heads }, edge) =>
      heads.map(({ name, share }) => ({ edge, head: name, "head's share": share })),
    ),
    "The note beside a curve": note
      ? [{ "noted edge": note.edge, "noted head": note.head, "its attention": note.attention }]
      : [],
    "Large feed-forward steps": steps.map(({ layer, token, share }) => ({
      "step's layer": layer,
      ...{ "in stack": token.stack, "at position": token.position, at: token.label },
      "step's share": fieldOf(share),
    })),
  };
  const filled = Object.entries(tables).filter(([, records]) => records.length);
  return filled.map(([name, records]) => tabular(name, records));
}

/** @type {(card: Card) => import("../views/equations.js").Equation["items"]} */
const termsOf = ({ data, id }) =>
  data.equations.find((/** @type {any} */ each) => each.id === id).items;

/** @type {(card: Card) => Picture[]} */
export function picturesOf(card) {
  const { kind, picture, data } = card;
  /** @type {(parts: any[]) => Picture[]} */
  const within = (parts) => parts.flatMap((part) => part.picture ?? []);
  if (kind === "overview")
    return within(data.bands.flatMap((/** @type {any} */ band) => band.columns));
  if (kind === "equations") return within(termsOf(card));
  return picture ? [picture] : [];
}

/** @type {Record<string, (card: Card) => Sheet>} Every kind of card has one, but for the heads. */
export const READERS = {
  picture: (card) => ofPicture(picturesOf(card)[0]),
  lines: ({ data }) => matrix("attention", data.queries, data.keys, data.values),

  /** A photograph with no numbers over it is saved as its pixels. */
  overlay({ data: { photo, painting } }) {
    const [height, width] = [photo.pixels.length / 3 / photo.width, photo.width];
    const [rows, columns] = [countedSide("pixel row", height), countedSide("pixel column", width)];
    const channels = ["red", "green", "blue"].map((name, channel) => {
      const levels = new Float32Array(height * width);
      for (const at of levels.keys()) levels[at] = photo.pixels[3 * at + channel];
      return matrix(name, rows, columns, levels);
    });
    const covered = [...parsePatches(painting?.covered ?? "")].map((at) => ({ covered: at }));
    return stacked([...channels, ...(covered.length ? [tabular("Patches", covered)] : [])]);
  },

  image: (card) => READERS.overlay(card),

  equations(card) {
    // Its signs can hold numbers too, as in "÷ 30 =".
    const terms = termsOf(card).map((term) =>
      typeof term === "string" ? term : term.picture.title,
    );
    const parts = picturesOf(card).map((picture) => ofPicture(picture));
    return stacked([...parts, tabular("Written out", [{ equation: terms.join(" ") }])]);
  },

  shares({ data, title }) {
    /** @type {[string, Sendable][]} */
    const parts = data.parts;
    const records = parts.map(([part, share]) => ({ part, share: Number(share) }));
    return tabular(title, records);
  },

  facts({ data, title }) {
    /** @type {[Content, string][]} */
    const facts = data.facts;
    const records = facts.map(([value, words]) => ({ "what it is": words, value: fieldOf(value) }));
    return tabular(title, records);
  },

  overview(card) {
    const { prediction, is_backward: isBackward } = card.data;
    const stages = picturesOf(card).map((picture) =>
      ofPicture(picture, picture.name.replace("{column}", picture.columns.places.join("+"))),
    );
    const ending = ofPrediction(prediction, "token", isBackward ? "gradient" : "probability");
    return stacked([...stages, ...ending]);
  },

  image_layers({ data }) {
    /** @type {Picture[]} */
    const shares = data.shares;
    return stacked([
      ...ofGuesses(data.guesses),
      ...ofPrediction(data.prediction, "candidate", "candidate probability"),
      ...shares.map((picture) => ofPicture(picture)),
    ]);
  },

  layers({ data }) {
    /** @type {import("../overview/panes.js").Band[]} */
    const bands = data.bands;
    return stacked([
      ...ofGuesses(data.guesses),
      ...ofPrediction(data.prediction, "candidate", "candidate probability"),
      ...ofRoute(data.route),
      ...bands.map(({ stack, vectors }) => ofPicture(vectors, `${stack} vectors`)),
    ]);
  },

  table({ data, title }) {
    /** @type {{rows: (import("../views/table.js").Row & {fields: Fields})[], headers: string[]}} */
    const { rows, headers } = data;
    const isButtons = (/** @type {number} */ at) =>
      !headers[at] && rows.some(({ cells }) => Object(cells[at]).kind === "action");
    const columns = [...headers.keys()].filter((at) => !isButtons(at));
    const names = distinct(columns.map((at) => (data.saved_as ?? headers)[at] || "remark"));
    const records = rows.map(({ cells, fields }) => ({
      ...Object.fromEntries(columns.map((at, place) => [names[place], fieldOf(cells[at] ?? "")])),
      ...restored(fields),
    }));
    return withTitle(title, records, names);
  },

  chips({ data, title }) {
    /** @type {{rows: {label: string, fields: Fields, is_saved: boolean}[][], names: string[], saved_as: string[]}} */
    const { rows, names, saved_as: headers } = data;
    const records = rows.flatMap((chips, row) =>
      chips
        .filter(({ is_saved }) => is_saved)
        .map(({ label, fields }, at) => ({
          ...{ [headers[0]]: names[row] ?? row, [headers[1]]: at, [headers[2]]: label },
          ...restored(fields),
        })),
    );
    return withTitle(title, records, headers);
  },

  beams({ data, title }) {
    /** @type {import("../views/beams.js").Beam[][]} */
    const steps = data.steps;
    const records = steps.flatMap((beams, step) =>
      beams.map(({ label, parent, probability, whole_text, wins, is_greedy }, beam) => ({
        ...{ step, beam, "continues beam": parent, token: label },
        [data.number.replace(/^its /, "")]: fieldOf(probability),
        ...{ "in the winner": Number(wins), "in greedy's text": Number(is_greedy) },
        "probability of the whole text": fieldOf(whole_text),
      })),
    );
    return tabular(title, records);
  },

  paths({ data, title }) {
    const count = data.labels.length;
    const ways = [
      { model: "LSTM", "steps from first to last": count - 1, links: count - 1 },
      { model: "Attention", "steps from first to last": 1, links: (count * (count - 1)) / 2 },
    ];
    const tokens = data.labels.map((/** @type {string} */ token) => ({ token }));
    return stacked([tabular(title, ways), tabular("Tokens", tokens)]);
  },

  stages({ data, title }) {
    /** @type {import("../views/train/stages.js").TrainingStage[]} */
    const stages = [...data.first, ...data.branches.flat()];
    const records = stages.map(({ title: stage, learns_from, does, opens }) => ({
      ...{ stage, "learns from": learns_from, "what happens": does },
      "runs here as": opens ?? "",
    }));
    return tabular(title, records);
  },

  architecture({ data }) {
    /** @type {{towers: Record<string, import("../views/architecture.js").Tower>, sizes: [string, number, string][]}} */
    const { towers, sizes } = data;
    const stacks = Object.entries(towers);
    const boxes = stacks.flatMap(([stack, tower]) => tower.boxes.map((box) => ({ stack, ...box })));
    const corners = boxes.flatMap(({ stack, step, corner }) => {
      if (!corner) return [];
      const rows = countedSide("row of the corner", corner.values.length / corner.width);
      return matrix(`${stack} ${step}`, rows, countedSide("cell", corner.width), corner.values);
    });
    const tables = {
      Sizes: sizes.map(([size, paper, own]) => ({
        ...{ size, "the paper": paper },
        "this model": fieldOf(own),
        "the paper's model": "the 2017 original",
      })),
      Stacks: stacks.map(([stack, { depth, text }]) => ({ stack, layers: depth, reads: text })),
      Boxes: boxes.map(({ stack, name, tensor = "", shape = "", differs }) => ({
        ...{ box: `${stack}: ${name}`, tensor, shape },
        "unlike the paper": differs,
      })),
      Prediction: data.likeliest ? [restored(data.likeliest)] : [],
    };
    const filled = Object.entries(tables).filter(([, records]) => records.length);
    return stacked([...filled.map(([name, records]) => tabular(name, records)), ...corners]);
  },

  chart({ element, data, title }) {
    const { series: drawn, across, up } = chartSeries(element);
    const series = drawn.filter(({ isSaved }) => isSaved);
    const names = distinct(series.map(({ name }) => name));
    /** @type {{name: string, y0: number}[]} A level line is saved if it has a name. */
    const levels = (data.layout.shapes ?? []).filter((/** @type {any} */ { name }) => name);
    const hasLabels = series.some(({ points }) => points.some(({ label }) => label));
    const body = series.flatMap(({ points }, at) =>
      points.map(({ x, y, label }) => [names[at], x, y, ...(hasLabels ? [label] : [])]),
    );
    const arrays = series.flatMap(({ points }, at) => {
      const [name, shape] = [names[at], [points.length]];
      const numbers = points.flatMap(({ x, y }) => [x, y].map(numberOrNaN));
      const labels = points.map(({ x, y, label }) => [x, y, label].filter(isText).join(" "));
      return [
        { name, shape: [...shape, 2], values: Float64Array.from(numbers) },
        ...(labels.some(Boolean) ? [{ name: `${name} (labels)`, shape, values: labels }] : []),
      ];
    });
    return {
      name: title,
      rows: () => [
        ["series", across, up, ...(hasLabels ? ["label"] : [])],
        ...body,
        ...levels.map(({ name, y0 }) => [name, null, y0]),
      ],
      arrays: [
        ...arrays,
        ...levels.map(({ name, y0 }) => ({ name, shape: [1], values: Float64Array.of(y0) })),
      ],
    };
  },
};

/** @typedef {{values: Float32Array, layers: number[], heads: number[], picture: Picture, note: string}} Patterns */

/** @type {() => Promise<Sheet>} The thumbnails are only shades, so the server is asked for the numbers. */
export async function allHeads() {
  /** @type {Patterns} */
  const { values, layers, heads, picture, note } = await ask("attention");
  const outer = { layer: layers, head: heads };
  return { ...matrices("pattern", outer, picture.rows, picture.columns, values), note };
}
