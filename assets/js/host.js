// The one Streamlit component. It unpacks a description and hands it to the view that it names.

import { query } from "./address.js";
import { bus } from "./bus.js";
import { onThemeChange } from "./colours.js";
import { controls } from "./controls.js";
import { el } from "./dom.js";
import { listViews, Mounted, mounted } from "./mounted.js";
import { scroller } from "./streamlit.js";
import "./chart-keys.js";
import "./share/handle.js";
import { unpack } from "./unpack.js";
import { architecture } from "./views/architecture.js";
import { beams } from "./views/beams.js";
import { chat, sequence } from "./views/chat.js";
import { chips, spans } from "./views/chips.js";
import { equations } from "./views/equations.js";
import { explanation } from "./views/explanation.js";
import { glossary } from "./views/glossary.js";
import { heads } from "./views/heads.js";
import * as investigate from "./views/investigate/index.js";
import { layers } from "./views/layers.js";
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
  ...{ architecture, beams, explanation, heads, layers, lines, overview, pictures },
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
  ...{ chat, glossary, sequence },
  ...{ chips, controls, facts, footer, heading, menu, message, note, notices },
  ...{ equations, finding: note, worksheet, prompt, shares, spans, step, strip, table },
};

// After Streamlit's own styles, so that ours win a tie, and before anything measures itself.
await new Promise((done) => {
  const href = new URL("../glassformer.css", import.meta.url);
  document.body.append(el("link", { rel: "stylesheet", href, onload: done, onerror: done }));
});

/** @type {import("./types.js").Host} */
const APP = {
  send(event) {
    bus.send(event);
    if (event.action === "go") scroller()?.scrollTo(0, 0);
  },
  pending: (name) => bus.pending(name),
  linkTo: (path) => `./${path}${query(["view", "explain"])}`,
};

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
  view = mounted.get(parentElement) ?? new Mounted(parentElement, APP);
  Object.assign(view, { checksum, data, view: VIEWS[data.view], isPainted: data.view in PAINTED });
  listViews();
  view.draw();
}
