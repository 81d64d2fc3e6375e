// The one Streamlit component. It unpacks a description and hands it to the view that it names.

import { bus } from "./bus.js";
import { onThemeChange } from "./colours.js";
import { controls } from "./controls.js";
import { el } from "./dom.js";
import { Drawn } from "./drawn.js";
import "./share/handle.js";
import { unpack } from "./unpack.js";
import { chips, spans } from "./views/chips.js";
import { equations } from "./views/equations.js";
import { explanation } from "./views/explanation.js";
import { heads } from "./views/heads.js";
import * as investigate from "./views/investigate/index.js";
import * as lessons from "./views/lessons/index.js";
import { lines } from "./views/lines.js";
import { footer, menu } from "./views/menu.js";
import { overview } from "./views/overview.js";
import { pictures } from "./views/pictures.js";
import { prompt } from "./views/prompt.js";
import { strip } from "./views/strip.js";
import { facts, shares, table } from "./views/table.js";
import { heading, message, note, notices, step } from "./views/text.js";
import * as train from "./views/train/index.js";
import { worksheet } from "./views/worksheet.js";

/** @typedef {import("./drawn.js").View} View */

/** @type {Record<string, View>} These measure and paint, so size and theme make them redraw. */
const PAINTED = {
  ...{ explanation, heads, lines, overview, pictures },
  ...investigate.PAINTED,
  ...lessons.PAINTED,
  ...train.PAINTED,
};
/** @type {Record<string, View>} */
const VIEWS = {
  ...PAINTED,
  ...investigate.VIEWS,
  ...lessons.VIEWS,
  ...train.VIEWS,
  ...{ chips, controls, facts, footer, heading, menu, message, note, notices },
  ...{ equations, finding: note, worksheet, prompt, shares, spans, step, strip, table },
};

// After Streamlit's own styles, so that ours win a tie, and before anything measures itself.
await new Promise((done) => {
  const href = new URL("../glassformer.css", import.meta.url);
  document.body.append(el("link", { rel: "stylesheet", href, onload: done, onerror: done }));
});

class Mounted extends Drawn {
  checksum = -1;
  size = "";
  /** @type {any} */
  data = null;
  resizes = new ResizeObserver(() => {
    if (!this.root.isConnected) this.remove();
    else if (this.measure() !== this.size) this.repaint();
  });

  /** @param {HTMLElement} parent */
  constructor(parent) {
    super();
    this.parent = parent;
    parent.append(this.root);
    this.resizes.observe(this.root);
  }

  measure() {
    return `${this.root.clientWidth} ${this.root.clientHeight}`;
  }

  remove() {
    this.drawing.abort();
    this.resizes.disconnect();
    mounted.delete(this.parent);
    listViews();
  }

  repaint() {
    if (this.data.view in PAINTED) this.draw();
  }

  draw() {
    this.show(VIEWS[this.data.view], this.data);
    if (this.data.view in PAINTED) this.size = this.measure(); // measuring forces a layout
  }
}

/** @type {Map<HTMLElement, Mounted>} */
const mounted = new Map();

/** For the CSS. Asking with :has() instead would restyle the whole page at every change. */
function listViews() {
  const names = [...new Set([...mounted.values()].map(({ data }) => data.view))].join(" ");
  const { dataset } = document.documentElement;
  if (dataset.showing !== names) dataset.showing = names;
}

/** @param {Element} element */
export const viewAround = (element) =>
  [...mounted.values()].find(({ root }) => root.contains(element));

onThemeChange(() => {
  for (const view of mounted.values()) if (view.root.isConnected) view.repaint();
});

/** @param {{data: Uint8Array, parentElement: HTMLElement, setStateValue: (name: string, value: unknown) => void}} component */
export function mount({ data: bytes, parentElement, setStateValue }) {
  const checksum = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  let view = mounted.get(parentElement);
  if (view?.checksum === checksum && view.root.isConnected) return;
  const data = unpack(bytes);
  for (const old of mounted.values()) if (!old.root.isConnected) old.remove();
  if (data.view === "bus") return bus.heard(data, (batch) => setStateValue("batch", batch));
  view = mounted.get(parentElement) ?? new Mounted(parentElement);
  mounted.set(parentElement, view);
  Object.assign(view, { checksum, data });
  listViews();
  view.draw();
}
