// How far a token's information travels: along one chain in an LSTM, and straight across in attention.

import { el, refill, svg } from "../../dom.js";
import { counted, shortened } from "../../format.js";

const [WIDTH, HEIGHT] = [330, 226];

/** @type {View<{title: string, labels: string[]}>} */
export function paths({ title, labels }, { root }) {
  const last = labels.length - 1;
  const xOf = (/** @type {number} */ at) => ((at + 0.5) * WIDTH) / labels.length;
  /** @type {(y: number, name: string) => SVGElement[]} */
  const row = (y, name) => [
    ...labels.flatMap((label, at) => [
      svg("circle", { cx: xOf(at), cy: y, r: 5 }),
      svg("text", { x: xOf(at), y: y + 19 }, shortened(label, 6)),
    ]),
    svg("text", { class: "gf-name", x: WIDTH / 2, y: y + 38 }, name),
  ];
  const arcs = labels.flatMap((_, to) =>
    labels.slice(0, to).map((_, from) =>
      svg("path", {
        class: from === 0 && to === last && "gf-longest",
        d: `M${xOf(from)},180Q${xOf((from + to) / 2)},${180 - (200 * (to - from)) / last} ${xOf(to)},180`,
      }),
    ),
  );
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    svg("path", { class: "gf-longest", d: `M${xOf(0)},16H${xOf(last)}` }),
    ...row(16, `An LSTM passes it along, in ${counted(last, "step")}`),
    ...arcs,
    ...row(180, `Attention takes 1 step, for ${counted(arcs.length, "pair")} at once`),
  );
  refill(root, el("h2", {}, title), drawing);
}
