// The way between pages.

import { el, pageLink } from "../dom.js";

/** @typedef {import("../types.js").Stage} Stage */
/** @typedef {import("../types.js").PageLink} PageLink */

/** @type {(data: {groups: [string, PageLink[]][], current: string}, stage: Stage) => void} */
export function menu({ groups, current }, { root }) {
  const link = (/** @type {PageLink} */ page) =>
    pageLink(page, { "aria-current": page.path === current && "page" }, page.title);
  const mark = el("i", {}, ...Array.from({ length: 9 }, () => el("i")));
  root.replaceChildren(
    el("span", { class: "gf-brand" }, mark, "Glassformer"),
    el(
      "nav",
      { "aria-label": "Pages" },
      ...groups.map(([title, pages]) => el("div", {}, el("small", {}, title), ...pages.map(link))),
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
