// A picture on the page, as something to save.

import { withDensity } from "../dom.js";
import { pictureIn } from "../figure.js";
import { viewAround } from "../mounted.js";
import { CARD, cardsIn, PLOT } from "./saveable.js";

export const DENSITY = 3; // pixels of a saved picture for each one of the layout

/** @type {Record<string, string>} Of the pictures that print none. */
const TITLES = {
  overview: "The forward pass",
  layers: "The forward pass",
  architecture: "The architecture",
};

/** A redraw replaces a picture's elements, so it is known by its view and its place in that. */
export class Card {
  /** @param {Element} element */
  constructor(element) {
    this.view = viewAround(element);
    this.root = this.view?.root ?? element;
    this.at = cardsIn(this.root).indexOf(element);
  }

  static all() {
    return [...document.querySelectorAll(CARD)]
      .filter((element) => element.getClientRects().length > 0)
      .map((element) => new Card(element));
  }

  get element() {
    const element = this.root.isConnected && cardsIn(this.root)[this.at];
    if (!element) throw new Error("This picture is no longer on the page.");
    return /** @type {HTMLElement} */ (element);
  }

  /** What Python said about the whole view. */
  get data() {
    return this.view?.data;
  }

  get picture() {
    return pictureIn.get(this.element);
  }

  /** @returns {string} */
  get kind() {
    if (this.picture) return "picture";
    return this.element.matches(PLOT) ? "chart" : this.data?.view;
  }

  get title() {
    if (this.kind in TITLES) return this.data.title ?? TITLES[this.kind];
    if (this.kind === "lines") return `${this.data.titles.join(" to ")}, as lines`;
    return this.element.querySelector("figcaption b, h2, .gtitle, b")?.textContent || "Picture";
  }

  /** @param {string} ending */
  fileName(ending) {
    const words = this.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["picture"];
    return `${[...words.join("-")].slice(0, 60).join("")}.${ending}`;
  }

  /**
   * Look at it as it is saved: redrawn sharper, with nothing cut off or scrolled out of sight.
   * It is put back before the screen is next painted.
   * @template Result
   * @param {(element: HTMLElement) => Result} look
   */
  whole(look) {
    const boxes = [this.root, ...this.root.querySelectorAll(".gf-scroll, .gf-chips")];
    const scrolled = boxes.map((box) => [box.scrollLeft, box.scrollTop]);
    this.root.classList.add("gf-saving");
    try {
      withDensity(DENSITY, () => this.view?.repaint());
      return look(this.element);
    } finally {
      this.root.classList.remove("gf-saving");
      this.view?.repaint();
      for (const [at, box] of boxes.entries()) box.scrollTo(scrolled[at][0], scrolled[at][1]);
    }
  }
}
