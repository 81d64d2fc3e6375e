// The tokens under the prompt. Clicking one selects it on every page.

import { arrowsAmong, classes, el, refill, reveal } from "../dom.js";
import { glow, hoverable, hovered } from "../hover.js";
import { blankThumbnail, isPatch } from "../thumbnails.js";
import { withTooltip } from "../tooltip.js";

/** @typedef {{stack: string, labels: string[], chosen: number | null, name: string, changes: Record<string, unknown>}} Row */

const AHEAD = 6; // thumbnails beyond each end of the row, so that scrolling shows no gap

/** @type {(box: HTMLElement, thumbnails: ({load: () => void} | null)[], signal: AbortSignal) => void} */
function loadInSight(box, thumbnails, signal) {
  const load = () => {
    const { scrollLeft, scrollWidth } = box;
    const [first, last] = [scrollLeft, scrollLeft + innerWidth].map((x) =>
      Math.round((x / scrollWidth) * thumbnails.length),
    );
    for (const each of thumbnails.slice(Math.max(first - AHEAD, 0), last + AHEAD)) each?.load();
  };
  load();
  box.addEventListener("scroll", load, { signal });
  addEventListener("resize", load, { signal });
}

/** @type {View<{rows: Row[], about: string, details: string[], pass_number: number, patches?: import("../thumbnails.js").Patches}>} */
export function strip({ rows, about, details, pass_number, patches }, { root, signal, send }) {
  const drawn = rows.map(({ stack, labels, chosen, name, changes }) => {
    const startsRow = (/** @type {number} */ token) =>
      patches && (token - 1) % patches.columns === 0;
    const thumbnails = labels.map((label) => (isPatch(label) ? blankThumbnail(label) : null));
    const buttons = labels.map((label, token) =>
      el(
        "button",
        {
          class: classes({
            "gf-token": true,
            "gf-chosen": token === chosen,
            "gf-starts-row": startsRow(token),
          }),
          "aria-pressed": String(token === chosen),
          "data-focus": `${stack}-${token}`,
          onclick: () => send({ set: { ...changes, [name]: token } }),
          ...hoverable(stack, token),
        },
        thumbnails[token]?.element ?? label,
      ),
    );
    arrowsAmong(buttons, chosen ?? 0);
    const box = el(
      "div",
      {
        class: classes({ "gf-tokens": true, "gf-patches": patches }),
        role: "group",
        "aria-label": `${stack} tokens`,
      },
      ...buttons,
    );
    return { stack, buttons, box, chosen, thumbnails };
  });
  refill(
    root,
    ...drawn.flatMap(({ stack, box }) => (rows.length > 1 ? [el("small", {}, stack), box] : [box])),
    el("small", { "data-pass": pass_number, ...withTooltip(() => details) }, about),
  );
  for (const { box, buttons, chosen } of drawn) reveal(box, buttons[chosen ?? -1]);
  for (const { box, thumbnails } of patches ? drawn : []) loadInSight(box, thumbnails, signal);

  glow.follow((light) => {
    for (const { stack, buttons } of drawn) {
      buttons.forEach((button, position) => {
        const weight = light?.stack === stack ? light.weightOf(position) || 0 : 0;
        button.style.setProperty("--shade", weight ? String(weight ** 0.7) : "");
      });
    }
  }, signal);
  hovered.listen((token) => {
    root.querySelector(".gf-hovered")?.classList.remove("gf-hovered");
    const row = drawn.find(({ stack }) => stack === token?.stack);
    row?.buttons[token?.position ?? -1]?.classList.add("gf-hovered");
  }, signal);
}
