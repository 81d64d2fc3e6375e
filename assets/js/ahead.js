// The page for other heads and layers, held so that a slider need not wait. See transformer/ui/ahead.py.

/** @typedef {import("./types.js").AppEvent} AppEvent */
/** @typedef {import("./frame.js").Description} Description */

/** @param {AppEvent} event The one slider that it moves, if it is Head or Layer. */
export function scrubbed({ set = {}, action }) {
  const name = Object.keys(set).join();
  return !action && (name === "head" || name === "layer") ? name : null;
}

export class Ahead {
  /** @type {Map<string, {outline: string, items: Description[]}>} By layer and head, as in "4.3". */
  pages = new Map();
  /** @type {Map<string, any>} Kept, so that an answer with the same parts redraws nothing. */
  parts = new Map();
  chosen = { layer: "", head: "" };
  isOffered = false;

  /**
   * All is forgotten unless the server's own page is the one that is held for its head.
   * @type {(report: any, outline: unknown) => void}
   */
  compare({ parameters: { layer, head }, looks_ahead }, outline) {
    Object.assign(this, { chosen: { layer, head }, isOffered: looks_ahead });
    if (this.pages.get(`${layer}.${head}`)?.outline === JSON.stringify(outline)) return;
    this.pages.clear();
    this.parts.clear();
  }

  /** @type {(key: string, outline: unknown, items: Description[], parts: Map<string, any>) => void} */
  hold(key, outline, items, parts) {
    this.pages.set(key, { outline: JSON.stringify(outline), items });
    for (const [name, part] of parts) this.parts.set(name, part);
  }

  /** @param {"head" | "layer"} along Whether the pages along that slider are still to be fetched. */
  lacks(along) {
    const beside = (/** @type {number} */ step) => {
      const other = { ...this.chosen, [along]: Number(this.chosen[along]) + step };
      return this.pages.has(`${other.layer}.${other.head}`);
    };
    return this.isOffered && !beside(-1) && !beside(1);
  }

  /** @param {AppEvent[]} unanswered The page that they will lead to, if it is held. */
  pageAfter(unanswered) {
    const moves = unanswered.filter(({ action }) => action !== "look_ahead" && action !== "go_on");
    if (!moves.length || !moves.every(scrubbed)) return undefined;
    const { layer, head } = Object.assign({}, this.chosen, ...moves.map(({ set }) => set));
    return this.pages.get(`${layer}.${head}`)?.items;
  }
}
