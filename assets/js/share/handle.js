// One Save button, which sits on whichever picture is pointed at. So drawing a picture costs no
// more for being exportable, and the code that exports is only fetched when it is wanted.

import { PLOT } from "../charts.js";
import { el } from "../dom.js";
import { dropdown } from "../dropdown.js";

/** Whatever can be saved by itself. */
export const CARD = [
  PLOT,
  ".gf-figure",
  '[data-view="equations"] .gf-equation',
  '.gf:is([data-view="table"], [data-view="chips"], [data-view="overview"], [data-view="shares"])',
].join();

const { opener, list } = dropdown(el("button", { class: "gf-action", tabindex: -1 }, "Save"));
const handle = el("div", { class: "gf gf-handle", hidden: true }, opener, list);
/** @type {Element | null} */
let card = null;

// It reports once when it starts, and again when the explanation panel squeezes the picture.
const follower = new ResizeObserver(() => {
  if (!card?.isConnected) return;
  const { right, top } = card.getBoundingClientRect();
  Object.assign(handle.style, { left: `${right - 10}px`, top: `${Math.max(top, 16)}px` });
});

/** @param {Element | null} next */
function moveTo(next) {
  if (next === card || list.matches(":popover-open")) return;
  card = next;
  handle.hidden = !card;
  follower.disconnect();
  if (!card) return;
  if (!handle.isConnected) document.querySelector(".stApp")?.append(handle);
  follower.observe(card);
}

addEventListener("pointerover", ({ target }) => {
  if (target instanceof Element && !handle.contains(target)) moveTo(target.closest(CARD));
});
addEventListener("click", ({ target }) => {
  if (target instanceof Node && !handle.contains(target)) moveTo(null); // the page may now move
});
addEventListener("keydown", () => moveTo(null));
addEventListener("scroll", () => moveTo(null), true);

opener.onclick = async (event) => {
  if (list.matches(":popover-open")) return;
  event.preventDefault(); // the list is placed by its size, so it must be filled first
  const { left, bottom } = opener.getBoundingClientRect();
  // The picture may have been redrawn since it was pointed at.
  const under = card?.isConnected ? card : document.elementFromPoint(left, bottom + 4);
  const pointed = under?.closest(CARD);
  if (!pointed) return;
  (await import("./dialog.js")).fillSaveMenu(list, pointed);
  list.showPopover();
};
