// The whole forward pass in one picture. Its parts are in ../overview/.

import { textsOf, widest } from "../axes.js";
import { addCursor } from "../cursor.js";
import { arrowsAmong, canvasOf, classes, el, pageLink, prefersStillness, reveal } from "../dom.js";
import { fitted } from "../fit.js";
import { magnification, rectOf } from "../geometry.js";
import { hoverable, hovered, lamp } from "../hover.js";
import { colourBar, pooling } from "../legend.js";
import { groupsOf, layOut, SMALLEST_LABEL } from "../overview/layout.js";
import { Painter, weightOf } from "../overview/paint.js";
import { Player } from "../overview/player.js";
import { surfaceOf } from "../overview/surface.js";
import { app } from "../streamlit.js";
import { render } from "./table.js";

/** @typedef {import("../types.js").Stage} Stage */
/** @typedef {import("../overview/layout.js").PlacedBand} Band */
/** @typedef {import("../overview/layout.js").PlacedColumn} Column */
/** @typedef {import("../overview/layout.js").Told} Told */
/** @typedef {{label: string, probability: import("../types.js").Figure, add: import("../types.js").Action, chosen: boolean}} Candidate */
/** @typedef {Told & {title: string, about: string, ending: string, candidates: Candidate[]}} Prediction */

const [HEIGHT, BAR] = [572, 55];
const [NARROW, TWO_BARS] = [680, 104]; // there, the caption goes under the buttons
const [LEAST_WIDTH, ENDING, FAN] = [860, 200, 38];
const FLIGHT_MS = 700;

/** @type {<E extends HTMLElement>(node: E, left: number, top: number, width?: number) => E} */
function put(node, left, top, width) {
  Object.assign(node.style, {
    left: `${left}px`,
    top: `${top}px`,
    width: width ? `${width}px` : "",
  });
  return node;
}

/** @type {(band: Band, named: boolean, tell: (told: Told | null) => void, stage: Stage) => HTMLElement[]} */
function headers(band, named, tell, { send }) {
  // With too little room side by side, the names take turns on two lines and the sizes give way.
  const isCramped = band.columns.some(
    ({ title, left }, at) =>
      left + widest([title], 13.5) - 2 > (band.columns[at + 1]?.left ?? Infinity),
  );
  const groups = groupsOf(band).map(({ title, left, right }) => {
    const text = right - left < 6.5 * title.length ? title.split(" · ").at(-1) : title;
    if (title.startsWith("Layer") && widest([text ?? ""], 12) > right - left + 6) return el("span");
    return put(
      el("b", { class: classes({ "gf-group": true, "gf-narrow": isCramped }) }, text),
      left - 12,
      band.top + 3,
      right - left + 24,
    );
  });
  const titles = band.columns.map((column, at) => {
    const attributes = {
      class: classes({
        "gf-stage": true,
        [`gf-role-${column.picture.role}`]: true,
        "gf-narrow": isCramped,
      }),
      "aria-expanded": String(column.open),
      "aria-label": `${column.group}: ${column.title} ${column.size}`,
      "data-focus": column.stage,
      onclick: () => send({ set: { stage: column.open ? "" : column.stage } }),
      onpointerenter: () => tell(column),
      onfocus: () => tell(column),
      onpointerleave: () => tell(null),
    };
    const button = el(
      "button",
      attributes,
      el("b", {}, column.open ? `${column.title} ×` : column.title),
      " ",
      !isCramped && !(column.open && column.kind === "attention") && el("small", {}, column.size),
    );
    const width = Math.max(column.width + 8, widest([column.title]) + 6);
    const top = band.top + (isCramped && at % 2 && !column.open ? 35 : 20);
    return put(button, column.left + (column.width - width) / 2, top, width);
  });
  arrowsAmong(
    titles,
    band.columns.findIndex((column) => column.open),
  );
  const { places, size } = band.tokens;
  const count = places.length < size ? `${places[0]}–${places.at(-1)} of ${size}` : String(size);
  const corner = el(
    "span",
    { class: "gf-stage" },
    el("b", {}, named ? band.stack : "text"),
    el("small", {}, count),
  );
  return [put(corner, 0, band.top + 20, band.left - 10), ...groups, ...titles];
}

/** @type {(band: Band, named: boolean, stage: Stage) => HTMLElement[]} */
function laneLabels(band, named, { send }) {
  const labels = textsOf(band.tokens).map((text, row) => {
    const [token, lane] = [band.tokens.places[row], band.lanes[row]];
    const attributes = {
      class: classes({
        "gf-lane": true,
        "gf-chosen": row === band.chosen,
        "gf-thin": lane.height < SMALLEST_LABEL,
        "gf-small": lane.height < 20,
        "gf-tiny": lane.height < 13,
      }),
      "data-focus": `${band.stack}-${token}`,
      onclick: () => send({ set: named ? { part: band.stack, token } : { token } }),
      ...hoverable(band.stack, token),
    };
    const label = put(el("button", attributes, el("span", {}, text)), 0, lane.top, band.left - 9);
    label.style.height = `${lane.height}px`;
    return label;
  });
  arrowsAmong(labels, band.chosen);
  return labels;
}

/** @type {(prediction: Prediction, stage: Stage) => HTMLElement} */
function candidateList({ title, about, candidates, link }, stage) {
  const tallest = Number(candidates[0].probability.value) || 1;
  const rows = candidates.map(({ label, probability, add, chosen }) => {
    const row = el(
      "li",
      { class: chosen && "gf-chosen" },
      el("span", { title: label }, label),
      render({ ...probability, bar: null }, stage),
      render({ ...add, label: "+" }, stage),
    );
    row.style.setProperty("--share", `${(100 * Number(probability.value)) / tallest}%`);
    return row;
  });
  return el(
    "div",
    { class: "gf-prediction" },
    pageLink(link, stage, {}, el("b", {}, title), el("small", {}, about)),
    el("ol", {}, ...rows),
  );
}

/**
 * The chosen token leaves the list and lands in the text.
 * @type {(list: HTMLElement, candidate: Candidate, stage: Stage) => void}
 */
function join(list, { label, add: { event } }, { send }) {
  const [row, prompt] = [
    list.querySelector(".gf-chosen"),
    document.querySelector('[data-view="strip"] .gf-tokens:last-of-type'),
  ];
  if (!event) return;
  if (!row || !prompt?.lastElementChild || prefersStillness()) return send(event);
  const [from, to] = [rectOf(row), rectOf(prompt.lastElementChild)];
  const token = el("span", { class: "gf-token gf-chosen gf-flying" }, label);
  app().append(token);
  const path = [
    { translate: `${from.left}px ${from.top}px` },
    { translate: `${to.right + 4}px ${to.top}px` },
  ];
  token.animate(path, { duration: FLIGHT_MS, easing: "ease-in-out" }).finished.then(() => {
    token.remove();
    send(event);
  });
}

/** @param {Column | undefined} column Each stage has its own scale, so the legend follows the one told about. */
function scaleOf(column) {
  const generic = colourBar({ range: "signed", limit: 1, largest: 1 }, "residual", ["−", "+"]);
  if (!column) return [generic, "scaled per stage; extremes clipped"];
  const { scale, role } = column.picture;
  const notes = [scale.largest > scale.limit && "clipped", pooling(column.picture, column.width)];
  return [colourBar(scale, role), notes.filter(Boolean).join(" · ")];
}

/** @type {(data: {bands: import("../overview/layout.js").Band[], prediction: Prediction | null, tokens_link: import("../types.js").PageLink}, stage: import("../types.js").Stage) => void} */
export function overview({ bands: described, prediction, tokens_link }, stage) {
  const { root, memory, signal } = stage;
  root.style.height = fitted(HEIGHT);
  const isNarrow = root.clientWidth < NARROW;
  const height = root.clientHeight - (isNarrow ? TWO_BARS : BAR);
  const width = Math.max(LEAST_WIDTH, root.clientWidth - 26);
  const bands = layOut(described, width, height, prediction ? ENDING : 8);
  const columns = bands.flatMap((band) => band.columns);
  const named = bands.length > 1;

  const { canvas, context } = canvasOf(width, height, {
    role: "img",
    "aria-label": `The forward pass from left to right, a lane per token: ${bands
      .flatMap(groupsOf)
      .map(({ title }) => title)
      .join(", ")}. Arrow keys move among the cells, Shift skips a stage, and Enter explains one.`,
    "data-focus": "canvas",
  });
  const [caption, key] = [
    el("p", { class: "gf-caption", "aria-live": "polite" }),
    el("div", { class: "gf-legend" }),
  ];
  /** @type {Told[]} */
  const story = [
    { caption: "The text is cut into tokens, and each gets a lane.", shape: "", link: tokens_link },
    ...columns,
  ];
  if (prediction) story.push(prediction, { ...prediction, caption: prediction.ending, shape: "" });
  /** @type {Told | null | undefined} */
  let told;
  const tell = (/** @type {Told | null} */ pointed) => {
    const wanted =
      pointed ?? story[memory.step ?? -1] ?? columns.find((column) => column.open) ?? null;
    if (wanted === told) return;
    told = wanted;
    key.replaceChildren(...scaleOf(columns.find((column) => column === wanted)));
    if (!wanted)
      return caption.replaceChildren(
        "A strip is a few numbers of a real vector, and a grey cell is a vector’s norm (length). Click a stage’s name to open it.",
      );
    caption.replaceChildren(
      wanted.caption,
      " ",
      el("code", {}, wanted.shape),
      " ",
      pageLink(wanted.link, stage, {}, `${wanted.link.title} page →`),
    );
  };

  const labels = bands.map((band) => laneLabels(band, named, stage));
  const list =
    prediction && put(candidateList(prediction, stage), width - ENDING + FAN, 3, ENDING - FAN);
  const sheet = el(
    "div",
    { class: "gf-sheet" },
    ...bands.flatMap((band) => headers(band, named, tell, stage)),
    ...labels.flat(),
    canvas,
    list,
  );
  Object.assign(sheet.style, { width: `${width}px`, height: `${height}px` });
  const bar = el(
    "div",
    { class: classes({ "gf-player": true, "gf-narrow": isNarrow }) },
    caption,
    key,
  );
  const [pan, panned] = [el("div", { class: "gf-pan" }, sheet), memory.panned];
  pan.onscroll = () => Object.assign(memory, { panned: pan.scrollLeft });
  root.replaceChildren(pan, bar);
  if (panned) pan.scrollLeft = panned;
  if (list)
    list.style.top = `${Math.max(3, named ? height - list.offsetHeight - 16 : (height - list.offsetHeight) / 2)}px`;

  const [origin, scale] = [rectOf(sheet), magnification(sheet)];
  const ends = [...(list?.querySelectorAll("li") ?? [])].map((row, at) => {
    const { left, top, height: tall } = rectOf(row);
    return {
      x: (left - origin.left) / scale,
      y: (top - origin.top + tall / 2) / scale,
      probability: Number(prediction?.candidates[at].probability.value),
    };
  });
  const painter = new Painter(context, bands, ends);
  memory.cursor ??= {};
  addCursor(canvas, surfaceOf(painter, stage.send), memory.cursor, signal);

  /** @type {import("../overview/paint.js").Focus} */
  let focus = null;
  let reached = Infinity;
  const shine = lamp(signal);
  hovered.listen((token) => {
    const band = bands.find(({ stack }) => stack === token?.stack);
    const row = band?.tokens.places.indexOf(token?.position ?? -1) ?? -1;
    if (band === focus?.band && row === focus?.row) return;
    focus = band && row >= 0 ? { band, row } : null;
    painter.paint(focus, reached);
    const reader = focus?.band.columns.findLast((column) => column.kind === "attention");
    const keys = reader?.picture.columns;
    const share = (/** @type {number} */ at) =>
      reader && keys && at >= 0 && at < keys.places.length ? weightOf(reader, row, at) : 0;
    shine(
      keys ? { stack: keys.stack, weightOf: (position) => share(position - keys.places[0]) } : null,
    );
    bands.forEach((each, which) => {
      labels[which].forEach((label, at) => {
        const weight = each.stack === keys?.stack ? share(at) : 0;
        label.style.setProperty("--shade", String(weight ** 0.7));
        label.classList.toggle("gf-deep", weight > 0.5);
        label.classList.toggle("gf-lit", weight > 0.12);
        label.classList.toggle("gf-hovered", each === band && at === row);
      });
    });
  }, signal);

  /** @type {(through: number, step: number | null) => void} */
  const show = (through, step) => {
    reached = through;
    painter.paint(focus, reached);
    list?.classList.toggle("gf-unreached", reached <= columns.length);
    list?.classList.toggle("gf-choosing", step === story.length - 1);
    sheet.querySelectorAll("button.gf-stage").forEach((title, at) => {
      title.classList.toggle("gf-current", at + 1 === step);
    });
    if (step !== null)
      reveal(pan, sheet.querySelector(".gf-current") ?? (step ? list : labels[0][0]));
    tell(null);
  };
  const chosen = prediction?.candidates.find((candidate) => candidate.chosen);
  const player = new Player(
    memory,
    story.length - 1,
    show,
    () => list && chosen && join(list, chosen, stage),
    signal,
  );
  bar.prepend(...player.buttons);
}
