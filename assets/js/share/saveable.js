// Which parts of a page can be saved by themselves.

export const PLOT = ".js-plotly-plot";
export const CARD = [
  PLOT,
  ".gf-figure",
  '[data-view="equations"] .gf-equation',
  '.gf:is([data-view="table"], [data-view="chips"], [data-view="overview"], [data-view="shares"])',
  '.gf:is([data-view="layers"], [data-view="architecture"], [data-view="beams"], [data-view="paths"])',
  '.gf:is([data-view="facts"], [data-view="image_layers"], [data-view="stages"])',
].join();

/** @type {(root: Element) => Element[]} */
export const cardsIn = (root) => (root.matches(CARD) ? [root] : [...root.querySelectorAll(CARD)]);
