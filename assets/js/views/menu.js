// The way between pages.

import { el, pageLink } from "../dom.js";
import { dropdown } from "../dropdown.js";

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

/** @type {(data: {groups: [string, PageLink[]][], current: string}, stage: Stage) => void} */
export function menu({ groups, current }, { root }) {
  const mark = el("i", {}, ...Array.from({ length: 9 }, () => el("i")));
  root.replaceChildren(
    el("span", { class: "gf-brand" }, mark, "Glassformer"),
    el(
      "nav",
      { "aria-label": "Pages" },
      ...groups.map(([title, pages]) => group(title, pages, current)),
    ),
  );
}

/** @type {(data: {previous: PageLink[], next: PageLink[]}, stage: Stage) => void} */
export function footer({ previous, next }, { root }) {
  root.replaceChildren(
    ...previous.map((page) => pageLink(page, { rel: "prev" }, `← ${page.title}`)),
    ...next.map((page) => pageLink(page, { rel: "next" }, `${page.title} →`)),
  );
}
