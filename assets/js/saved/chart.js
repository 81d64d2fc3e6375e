// A chart in a saved file, where there is no Streamlit to hand it to Plotly.

import { FONT } from "../axes.js";
import { colour } from "../colours.js";
import { el } from "../dom.js";
import { fitted } from "../fit.js";
import { framePart } from "../streamlit.js";

/** @type {(chart: {data: object[], layout: object, height: number, alt: string}, stage: import("../types.js").Stage) => void} */
export function chart({ data, layout, height, alt }, { root, signal, send }) {
  const { Plotly } = /** @type {any} */ (window);
  const plot = /** @type {any} */ (el("div"));
  root.style.height = fitted(height);
  root.replaceChildren(framePart("PlotlyChart", { role: "img", "aria-label": alt }, plot));
  const hoverlabel = { bgcolor: colour("card"), bordercolor: colour("line") };
  const template = {
    layout: {
      font: { family: FONT },
      title: { font: { weight: 650 } },
      xaxis: { showgrid: false },
      hoverlabel,
    },
  };
  const size = { width: root.clientWidth, height: root.clientHeight };
  // Copies, as Plotly writes into what it is given.
  const figure = structuredClone([data, { ...layout, ...size, template }]);
  Plotly.newPlot(plot, ...figure, { displayModeBar: false });
  plot.on("plotly_click", (/** @type {{points: {customdata?: string}[]}} */ { points }) => {
    if (points[0]?.customdata) send({ set: { explain: points[0].customdata } });
  });
  signal.addEventListener("abort", () => Plotly.purge(plot));
}
