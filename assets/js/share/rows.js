// Pictures that are read together, as something to save: a row of steps, with the signs between.

import { viewAround } from "../mounted.js";
import { Card, whole } from "./cards.js";

/** @typedef {import("../mounted.js").Mounted} Mounted */

export class Row {
  /** @param {Mounted[]} views */
  constructor(views) {
    this.views = views;
  }

  /** A view that begins with a sign carries on from the one before it. */
  static all() {
    /** @type {Mounted[][]} */
    const rows = [];
    for (const root of document.querySelectorAll('[data-view="pictures"]')) {
      const view = viewAround(root);
      if (view && typeof view.data.items[0] === "string") rows.at(-1)?.push(view);
      else if (view) rows.push([view]);
    }
    return rows.map((views) => new Row(views)).filter(({ cards }) => cards.length > 1);
  }

  get cards() {
    return this.views.flatMap(({ root }) =>
      [...root.querySelectorAll(".gf-figure")].map((figure) => new Card(figure)),
    );
  }

  get title() {
    /** @type {(Picture | string)[]} */
    const items = this.views.flatMap(({ data }) => data.items);
    const words = items.map((item, at) => {
      if (typeof item === "string") return ` ${item} `;
      return typeof items[at - 1] === "object" ? `, ${item.title}` : item.title;
    });
    return words.join("");
  }

  get provenance() {
    return this.cards.flatMap(({ provenance }) => provenance);
  }

  /** @type {<Result>(look: (elements: HTMLElement[]) => Result) => Result} */
  whole(look) {
    const roots = this.views.map(({ root }) => root);
    if (!roots.every(({ isConnected }) => isConnected))
      throw new Error("These pictures are no longer on the page.");
    return whole(this.views, () => look(roots));
  }
}
