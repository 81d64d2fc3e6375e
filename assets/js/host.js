// The one Streamlit component. It unpacks a description and hands it to the view that it names.

import { query } from "./address.js";
import { bus } from "./bus.js";
import { steerCharts } from "./chart-keys.js";
import { onThemeChange } from "./colours.js";
import { el } from "./dom.js";
import { listViews, Mounted, mounted } from "./mounted.js";
import { scroller } from "./streamlit.js";
import "./share/handle.js";
import { unpack } from "./unpack.js";
import { PAINTED, VIEWS } from "./views/index.js";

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

steerCharts(APP.send);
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
