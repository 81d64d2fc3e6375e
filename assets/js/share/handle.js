// One Save button, which sits on whichever picture is pointed at or tapped. So drawing a picture
// costs no more for being exportable, and the code that exports is only fetched when it is wanted.

import { el, put } from "../dom.js";
import { dropdown } from "../dropdown.js";
import { rectOf } from "../geometry.js";
import { app } from "../streamlit.js";
import { isTouching } from "../touch.js";
import { CARD, cardsIn } from "./saveable.js";

const { opener, list } = dropdown(el("button", { class: "gf-action", tabindex: -1 }, "Save"));
const handle = el("div", { class: "gf gf-handle", hidden: true }, opener, list);
/** @type {{root: Element, at: number} | null} A redraw replaces a picture, but not its view. */
let pointed = null;
const card = () => (pointed?.root.isConnected ? cardsIn(pointed.root)[pointed.at] : undefined);

function place() {
  const picture = card();
  handle.hidden = !picture;
  if (!picture) return;
  const { right, top } = rectOf(picture);
  const [x, y] = [right - 10, Math.max(top, 16)];
  put(handle, x, y);
  // It straddles the picture's edge, unless it would cover one of the caption's links there.
  const own = rectOf(handle);
  const covered = [...document.querySelectorAll(".gf-opening > button")]
    .map((link) => rectOf(link))
    .findLast(
      (link) =>
        link.left < own.right &&
        link.right > own.left &&
        link.top < own.bottom &&
        link.bottom > own.top,
    );
  if (covered) put(handle, x, y + covered.bottom - own.top + 1);
}
// The explanation panel squeezes a view, which then draws its pictures anew.
const follower = new ResizeObserver(() => requestAnimationFrame(place));

/** @param {EventTarget | null} target */
function moveTo(target) {
  const element = target instanceof Element ? target : null;
  if (handle.contains(element) || list.matches(":popover-open")) return;
  const next = element?.closest(CARD);
  if (next && next === card()) return;
  const root = next?.closest(".gf");
  pointed = next && root ? { root, at: cardsIn(root).indexOf(next) } : null;
  follower.disconnect();
  if (root) follower.observe(root);
  if (root && !handle.isConnected) app().append(handle);
  place();
}

// The button waits for the click. If it appeared as the finger landed, an iPad would take the tap
// for a hover, and drop the click.
addEventListener("pointerover", ({ target }) => isTouching() || moveTo(target));
addEventListener("click", ({ target }) => {
  if (target instanceof Node && handle.contains(target)) return;
  moveTo(isTouching() ? target : null); // under a mouse, the page may now move
});
addEventListener("keydown", () => moveTo(null));
addEventListener("scroll", () => moveTo(null), true);

opener.onclick = async (event) => {
  if (list.matches(":popover-open")) return;
  event.preventDefault(); // the list is placed by its size, so it must be filled first
  const { fillSaveMenu } = await import("./dialog.js");
  const picture = card();
  if (!picture) return;
  fillSaveMenu(list, picture);
  list.showPopover();
};
