// The one Streamlit component. It unpacks a description and hands it to the view that it names.

import { bus } from "./bus.js";
import { onThemeChange } from "./colours.js";
import { controls } from "./controls.js";
import { el } from "./dom.js";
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

/** @typedef {(data: any, stage: import("./types.js").Stage) => void} View */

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

/**
 * The other half of `pack` in transformer/ui/bridge.py.
 * @param {Uint8Array} bytes
 */
function unpack(bytes) {
  const end = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(4, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(8, end)), (_, value) => {
    if (!value?.$array) return value;
    const aligned = new Uint8Array(bytes.subarray(end + value.at, end + value.at + value.bytes));
    return value.$array === "f32" ? new Float32Array(aligned.buffer) : aligned;
  });
}

class Mounted {
  root = el("div", { class: "gf" });
  drawing = new AbortController();
  memory = {};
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
  }

  repaint() {
    if (this.data.view in PAINTED) this.draw();
  }

  draw() {
    const { root, data, memory } = this;
    const focused = root.contains(document.activeElement) ? document.activeElement : null;
    const focusName = focused?.getAttribute("data-focus");
    this.drawing.abort();
    this.drawing = new AbortController();
    root.dataset.view = data.view;
    VIEWS[data.view](data, { root, memory, signal: this.drawing.signal });
    this.size = this.measure();
    // A redraw must not throw a keyboard user back to the top of the page.
    if (focusName && !focused?.isConnected) {
      const twin = root.querySelector(`[data-focus="${CSS.escape(focusName)}"]`);
      if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
    }
  }
}

/** @type {Map<HTMLElement, Mounted>} */
const mounted = new Map();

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
  view.draw();
}
