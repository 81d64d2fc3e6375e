// The 2017 paper's figure, described by transformer/views/architecture.py. All of it is vector SVG.

import { shader } from "../colours.js";
import { classes, el, svg } from "../dom.js";
import { LEVELS } from "../figure-one.js";
import { fitted } from "../fit.js";
import { shortened } from "../format.js";

/** @typedef {import("../types.js").Stage} Stage */
/** @typedef {{values: Float32Array, width: number, scale: import("../types.js").Scale}} Corner */
/** @typedef {{step: string, name: string, role: string, here: boolean, differs: string, link: import("../types.js").PageLink, tensor?: string, shape?: string, corner?: Corner}} Box */
/** @typedef {{depth: number, text: string, boxes: Box[]}} Tower */

const [WIDTH, HEIGHT, BOX, TALL, CELL] = [1300, 566, 290, 32, 6.4];
/** @type {Record<string, {x: number, out: number}>} A tower's middle, and which way its outside is. */
const TOWERS = { encoder: { x: 468, out: -1 }, decoder: { x: 832, out: 1 } };
const GUTTER = 650;

/** @type {(x: number, y: number, words: string, look?: string, anchor?: string) => SVGElement} */
const text = (x, y, words, look = "", anchor = "start") =>
  svg("text", { x, y, class: look, "text-anchor": anchor }, words);

/** @type {(points: number[][], isHere: boolean) => SVGElement} It ends in an arrowhead. */
function wire(points, isHere) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const [across, down] = [4 * Math.sign(x - fromX), 4 * Math.sign(y - fromY)];
  const head = `M${x - across - down},${y - down - across}L${x},${y}L${x - across + down},${y - down + across}`;
  const look = classes({ "gf-wire": true, "gf-lacking": !isHere });
  return svg("path", { class: look, d: `M${points.join("L")}${head}` });
}

/** @type {(link: import("../types.js").PageLink, stage: Stage) => object} */
const leadingTo = ({ event }, { send }) => ({
  role: "link",
  tabindex: 0,
  onclick: () => send(event),
  onkeydown: (/** @type {KeyboardEvent} */ { key }) => key === "Enter" && send(event),
});

/** @type {(corner: Corner, role: string, right: number, y: number) => SVGElement[]} */
function cells({ values, width, scale }, role, right, y) {
  const [shade, rows] = [shader(scale, role), values.length / width];
  const height = Math.min(12, (TALL - 7) / rows);
  return Array.from(values, (value, at) =>
    svg("rect", {
      x: right - (width - (at % width)) * CELL,
      y: y + (Math.floor(at / width) - rows / 2) * height,
      ...{ width: CELL - 0.7, height: height - 0.7, fill: `rgb(${shade(value)})` },
    }),
  );
}

/** @type {(box: Box, stack: string, stage: Stage) => (SVGElement | false)[]} */
function boxOf({ step, name, role, here, differs, link, tensor, shape, corner }, stack, stage) {
  const [{ x, out }, y] = [TOWERS[stack], LEVELS[stack][step]];
  const left = x - BOX / 2;
  const looks = { "gf-box": true, [`gf-role-${role}`]: true, "gf-lacking": !here };
  const title = step === "cross" ? `${name} (cross)` : name;
  const hint = `${tensor ?? `${title}: not in this model`}. Opens ${link.title}`;
  const side = x + out * (BOX / 2 + 44);
  return [
    svg(
      "g",
      { class: classes(looks), "data-box": `${stack}.${step}`, ...leadingTo(link, stage) },
      svg("rect", {
        class: "gf-backing",
        x: left,
        y: y - TALL / 2,
        width: BOX,
        height: TALL,
        rx: 7,
      }),
      svg("rect", { class: "gf-face", x: left, y: y - TALL / 2, width: BOX, height: TALL, rx: 7 }),
      text(left + 10, y + (here ? -1 : 5), title, "gf-name"),
      here && text(left + 10, y + 11.5, shape ?? "", "gf-shape"),
      ...(corner ? cells(corner, role, left + BOX - 6, y) : []),
      svg("title", {}, hint),
    ),
    Boolean(differs) &&
      svg(
        "g",
        { class: "gf-differs" },
        svg("circle", { cx: x + (out * BOX) / 2, cy: y - TALL / 2 + 2, r: 5 }),
        text(side, y + 4, differs, "", out < 0 ? "end" : "start"),
      ),
  ];
}

/** @type {(stack: string, tower: Tower, hasResidual: boolean) => SVGElement[]} */
function wiresOf(stack, { boxes, depth }, hasResidual) {
  const [{ x, out }, levels] = [TOWERS[stack], LEVELS[stack]];
  return boxes.flatMap(({ step, here }, at) => {
    const [y, below] = [levels[step], levels[boxes[at - 1]?.step ?? "text"]];
    const [start, end] = [below - (at ? TALL / 2 : 12), y + TALL / 2];
    const isCarried = depth > 0 || (step === "softmax" && here);
    if (step.endsWith("_norm")) {
      const [fork, side] = [below + TALL / 2 + 17, x + out * (BOX / 2 + 13)];
      const skip = wire(
        [
          [x, fork],
          [side, fork],
          [side, y],
          [x + (out * BOX) / 2, y],
        ],
        here && hasResidual,
      );
      return [
        svg("path", { class: `gf-wire ${depth ? "" : "gf-lacking"}`, d: `M${x},${start}V${end}` }),
        skip,
      ];
    }
    const main = wire(
      [
        [x, start],
        [x, end],
      ],
      isCarried,
    );
    if (step !== "attn") return [main];
    const fork = (/** @type {number} */ to) =>
      wire(
        [
          [x, end + 11],
          [to, end + 11],
          [to, end],
        ],
        here,
      );
    const names = ["query", "key", "value"].map((role, place) =>
      text(
        x + 70 * (place - 1) + (place ? 7 : -15),
        end + 8.5,
        role[0].toUpperCase(),
        `gf-letter gf-role-${role} ${here ? "" : "gf-lacking"}`,
      ),
    );
    return [main, fork(x - 70), fork(x + 70), ...names];
  });
}

/** @type {(towers: Record<string, Tower>) => SVGElement[]} What leaves the top of the encoder. */
function handOver({ encoder, decoder }) {
  const [from, to] = [TOWERS.encoder.x, TOWERS.decoder.x];
  const [top, entry] = [LEVELS.encoder.mlp_norm - TALL / 2, LEVELS.decoder.cross + TALL / 2];
  const isCross = encoder.depth > 0 && decoder.depth > 0;
  const start = [
    [from, top],
    [from, top - 22],
    [GUTTER, top - 22],
  ];
  const into = (/** @type {number} */ x) =>
    wire([...start, [GUTTER, entry + 10], [x, entry + 10], [x, entry]], isCross);
  const letter = (/** @type {string} */ role, /** @type {number} */ x) =>
    text(
      x + 7,
      entry + 9,
      role[0].toUpperCase(),
      `gf-letter gf-role-${role} ${isCross ? "" : "gf-lacking"}`,
    );
  const predicts = decoder.boxes.some(({ step, here }) => step === "linear" && here);
  const y = LEVELS.decoder.linear;
  return [
    ...[
      into(to - 110),
      into(to - 55),
      letter("key", to - 110),
      letter("value", to - 55),
      letter("query", to),
    ],
    ...(predicts && !decoder.depth ? [wire([...start, [GUTTER, y], [to - BOX / 2, y]], true)] : []),
  ];
}

/** @type {(model: string, sizes: [string, number, string][]) => SVGElement} */
function key(model, sizes) {
  const rows = [["", "the paper", shortened(model, 16)], ...sizes].flatMap(
    ([name, paper, own], at) => {
      const y = 26 + 21 * at;
      const look = at ? "" : "gf-shape";
      return [
        text(16, y, String(name)),
        text(150, y, String(paper), look, "end"),
        text(250, y, String(own), at ? "gf-name" : look, "end"),
      ];
    },
  );
  return svg(
    "g",
    {},
    ...rows,
    svg(
      "g",
      { class: "gf-differs" },
      svg("circle", { cx: 330, cy: 43, r: 5 }),
      text(344, 47, "differs from the paper"),
    ),
    svg(
      "g",
      { class: "gf-box gf-lacking" },
      svg("rect", { class: "gf-face", x: 323, y: 58, width: 14, height: 12, rx: 3 }),
    ),
    text(344, 68, "not in this model"),
    text(323, 89, "[…] is a tensor’s shape, and the cells are"),
    text(323, 107, "a corner of it: a row for each token"),
  );
}

/** @type {(data: {model: string, towers: Record<string, Tower>, has_residual: boolean, sizes: [string, number, string][], best: string, tokens_link: import("../types.js").PageLink}, stage: Stage) => void} */
export function architecture({ model, towers, has_residual, sizes, best, tokens_link }, stage) {
  const parts = Object.entries(towers).flatMap(([stack, tower]) => {
    const [{ x, out }, levels] = [TOWERS[stack], LEVELS[stack]];
    const [top, bottom] = [levels.mlp_norm - TALL / 2 - 11, levels.attn + TALL / 2 + 23];
    const look = classes({ "gf-tower": true, "gf-lacking": !tower.depth });
    const name = stack === "encoder" ? "Inputs" : "Outputs (shifted right)";
    const count = tower.depth ? `N = ${tower.depth} ×` : "none";
    const corner = [x + out * (BOX / 2 + 30), top + 2];
    return [
      svg("rect", {
        class: look,
        x: x - BOX / 2 - 22,
        y: top,
        width: BOX + 44,
        height: bottom - top,
        rx: 14,
      }),
      text(corner[0], corner[1], `${stack}: ${count}`, "gf-name", out < 0 ? "end" : "start"),
      ...wiresOf(stack, tower, has_residual),
      ...tower.boxes.flatMap((box) => boxOf(box, stack, stage)),
      svg(
        "g",
        {
          class: classes({ "gf-box": true, "gf-lacking": !tower.depth }),
          ...leadingTo(tokens_link, stage),
        },
        text(x, levels.text, shortened(tower.text, 46), "gf-name", "middle"),
        text(x, levels.text + (tower.text ? 14 : 2), name, "gf-shape", "middle"),
      ),
    ];
  });
  const [x, top] = [TOWERS.decoder.x, LEVELS.decoder.softmax - TALL / 2];
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "group",
      "aria-label": `The architecture of ${model}`,
    },
    key(model, sizes),
    ...parts,
    ...handOver(towers),
    wire(
      [
        [x, top],
        [x, top - 12],
      ],
      Boolean(best),
    ),
    text(x, 13, "Output Probabilities", "gf-shape", "middle"),
    text(x, 32, best, "gf-best", "middle"),
  );
  stage.root.style.height = fitted(572);
  const pan = el("div", { class: "gf-pan" }, drawing);
  const panned = stage.root.firstElementChild?.scrollLeft;
  stage.root.replaceChildren(pan);
  // A narrow screen opens on a tower that the model has.
  const middle = TOWERS[towers.decoder.depth ? "decoder" : "encoder"].x / WIDTH;
  pan.scrollLeft = panned ?? middle * pan.scrollWidth - pan.clientWidth / 2;
}
