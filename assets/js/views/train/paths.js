// How far a token's information travels: along one chain in an LSTM, and straight across in attention.

import { el, refill, svg } from "../../dom.js";
import { counted, shortened } from "../../format.js";

const WIDTH = 240;
const [CHAIN_HEIGHT, ARCS_HEIGHT, LABEL_HEIGHT] = [8, 80, 24];

/** @type {View<{title: string, labels: string[]}>} */
export function paths({ title, labels }, { root }) {
  const last = labels.length - 1;
  const xOf = (/** @type {number} */ at) => ((at + 0.5) * WIDTH) / labels.length;

  /** @type {(y: number, lines: SVGElement[], words: string) => Element[]} The tokens are at `y`. */
  function drawing(y, lines, words) {
    const tokens = labels.flatMap((label, at) => [
      svg("circle", { cx: xOf(at), cy: y, r: 4 }),
      svg("text", { x: xOf(at), y: y + 18 }, shortened(label, 5)),
    ]);
    const frame = { viewBox: `0 0 ${WIDTH} ${y + LABEL_HEIGHT}`, role: "img", "aria-label": words };
    return [svg("svg", frame, ...lines, ...tokens), el("p", {}, words)];
  }

  const chain = svg("path", { class: "gf-longest", d: `M${xOf(0)},${CHAIN_HEIGHT}H${xOf(last)}` });
  const arcs = labels.flatMap((_, to) =>
    labels.slice(0, to).map((_, from) => {
      const bend = ARCS_HEIGHT * (1 - (1.9 * (to - from)) / last);
      return svg("path", {
        class: from === 0 && to === last && "gf-longest",
        d: `M${xOf(from)},${ARCS_HEIGHT}Q${xOf((from + to) / 2)},${bend} ${xOf(to)},${ARCS_HEIGHT}`,
      });
    }),
  );
  const [steps, pairs] = [counted(last, "step"), counted(arcs.length, "pair")];
  refill(
    root,
    el("h2", {}, title),
    ...drawing(CHAIN_HEIGHT, [chain], `An LSTM needs ${steps} from the first token to the last.`),
    ...drawing(ARCS_HEIGHT, arcs, `Attention needs one, as it links ${pairs} at once.`),
  );
}
