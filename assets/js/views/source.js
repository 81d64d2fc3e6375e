// A step's formulas and its code, described by transformer/views/common/source.py.

import { el, refill } from "../dom.js";

/** @type {(tree: any[]) => Element} From transformer/views/components/formulas.py. */
export function typeset([tag, attributes, ...children]) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children.map((child) => (typeof child === "string" ? child : typeset(child))));
  return node;
}

/** @type {View<{mathml: any[]}>} */
export function formula({ mathml }, { root }) {
  root.tabIndex = 0; // a long one scrolls
  refill(root, typeset(mathml.with(1, { display: "block" })));
}

/** @type {View<{pieces: [string, string][][], wraps?: boolean}>} */
export function code({ pieces, wraps }, { root }) {
  const written = pieces.flatMap((each) => [
    ...each.map(([kind, text]) => el("span", { "data-kind": kind }, text)),
    "\n",
  ]);
  refill(root, el("pre", { tabindex: 0, class: wraps && "gf-wraps" }, ...written));
}
