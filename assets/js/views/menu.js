// The way between pages.

import { choose } from "../bus.js";
import { el, pageLink } from "../dom.js";
import { dropdown } from "../dropdown.js";
import { project } from "../projector.js";
import { hear } from "../share/ask.js";
import { fetchDownload } from "../share/framed.js";

/** @typedef {import("../types.js").Stage} Stage */
/** @typedef {import("../types.js").PageLink} PageLink */

/**
 * A group drops down. Where there is room, CSS lays the current one out in the bar instead.
 * @type {(title: string, pages: PageLink[], current: string) => HTMLElement}
 */
function group(title, pages, current) {
  const links = pages.map((page) =>
    pageLink(page, { "aria-current": page.path === current && "page" }, page.title),
  );
  if (links.length === 1) return links[0];
  const { opener, list } = dropdown(el("button", { class: "gf-opener" }, title));
  list.append(...links);
  list.onclick = () => list.hidePopover();
  const isCurrent = pages.some((page) => page.path === current);
  return el("div", { class: isCurrent && "gf-here" }, el("small", {}, title), opener, list);
}

// Streamlit's own menu does not scroll with ours, and would be left lying on the page.
addEventListener(
  "scroll",
  ({ target }) => {
    if (!(target instanceof Element && target.matches('[data-testid="stMain"]'))) return;
    const header = /** @type {HTMLElement} */ (document.querySelector('[data-testid="stHeader"]'));
    header.style.translate = `0 ${-target.scrollTop}px`;
  },
  true,
);

if (window.top !== window) addEventListener("click", fetchDownload);

function skipToPage() {
  const page = /** @type {HTMLElement | null} */ (document.querySelector(".st-key-page"));
  page?.setAttribute("tabindex", "-1");
  page?.focus({ preventScroll: true });
  page?.addEventListener("blur", () => page.removeAttribute("tabindex"), { once: true });
}

/** @type {(data: {groups: [string, PageLink[]][], current: string, projector: boolean, join_at: string, join_choices: import("../share/link.js").JoinAddress[]}, stage: Stage) => void} */
export function menu({ groups, current, projector, join_at, join_choices }, { root }) {
  project(projector);
  const share = async () => (await import("../share/dialog.js")).openShare(join_at, join_choices);
  /** @type {(name: string, label: string, onclick: () => void) => HTMLElement} */
  const button = (name, label, onclick) =>
    el("button", { class: "gf-button", "data-focus": name, onclick }, label);
  const mark = el("i", {}, ...Array.from({ length: 9 }, () => el("i")));
  root.replaceChildren(
    el("button", { class: "gf-button gf-skip", onclick: skipToPage }, "Skip to the page"),
    el("span", { class: "gf-brand" }, mark, "Glassformer"),
    el(
      "nav",
      { "aria-label": "Pages" },
      ...groups.map(([title, pages]) => group(title, pages, current)),
    ),
    el(
      "div",
      { class: "gf-tools" },
      button("share", "Share", share),
      button("present", projector ? "Stop presenting" : "Present", () =>
        choose({ projector: !projector }),
      ),
    ),
  );
}

/** @type {(data: {previous: PageLink[], next: PageLink[], answers: import("../share/ask.js").Answer[]}, stage: Stage) => void} */
export function footer({ previous, next, answers }, { root }) {
  hear(answers);
  root.replaceChildren(
    ...previous.map((page) => pageLink(page, { rel: "prev" }, `← ${page.title}`)),
    ...next.map((page) => pageLink(page, { rel: "next" }, `${page.title} →`)),
  );
}
