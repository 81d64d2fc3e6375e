// The line under a saved picture, from transformer/views/components/provenance.py.

import { mounted } from "../mounted.js";

/** @param {Provenance[]} parts A layer or a head is named only if each of them has one. */
export function captionOf(parts) {
  const heading = [...mounted.values()].find(
    ({ root, data }) => root.isConnected && data.view === "heading",
  );
  /** @param {(string | undefined)[]} names */
  const listed = (names) => [...new Set(names.filter(Boolean))].join(" and ");
  const inAll = (/** @type {"layer" | "head"} */ key) =>
    parts.every((part) => part[key]) && listed(parts.map((part) => part[key]));
  const models = listed(parts.map(({ model }) => model ?? heading?.data.model));
  return [models, inAll("layer"), inAll("head")].filter(Boolean).join(" · ");
}
