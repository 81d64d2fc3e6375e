// Two sentences, one above the other, token against token.

import { arrowsAmong, classes, el, refill, reveal } from "../../dom.js";
import { counted } from "../../format.js";

/** @typedef {{first: string | null, second: string | null, differs: boolean, chosen: boolean, event: AppEvent | null}} Column */

/** @type {(label: string | null) => HTMLElement} */
const token = (label) =>
  el("span", { class: label === null ? "gf-token gf-gap" : "gf-token" }, label ?? " ");

/** @type {View<{columns: Column[], counts: number[]}>} */
export function aligned({ columns, counts }, { root, send }) {
  const nodes = columns.map(({ first, second, differs, chosen, event }, at) => {
    const looks = { class: classes({ "gf-differs": differs, "gf-chosen": chosen }) };
    const onclick = () => event && send(event);
    const press = event && { onclick, "data-focus": `pair-${at}`, "aria-pressed": String(chosen) };
    return el(event ? "button" : "div", { ...looks, ...press }, token(first), token(second));
  });
  const names = ["first", "second"].map((name, at) =>
    el("small", {}, `${name}: ${counted(counts[at].toLocaleString("en"), "token")}`),
  );
  const box = el(
    "div",
    { class: "gf-pairs", role: "group", "aria-label": "Both sentences" },
    ...nodes,
  );
  refill(root, el("div", { class: "gf-names" }, ...names), box);
  arrowsAmong(nodes.filter((node) => node.matches("button")));
  reveal(box, box.querySelector(".gf-chosen"));
}
