// The cards that the Glossary page and the search show, and how one is opened.

import { parameters } from "./address.js";
import { el } from "./dom.js";

/** @type {Record<string, string>} */
/** @type {(kind: string, place?: string) => string} */
function whereItLeads(kind, place) {
  if (kind === "lesson") return "Open this lesson →";
  if (kind === "page") return "Open this page →";
  return `${kind === "tab" ? "Open this tab of" : "See it on"} the “${place}” page →`;
}
const KEPT_IN_A_LESSON = ["projector", "course"];

/** @param {Card} card A lesson opens as a link does, so it is told what else should go on. */
function addressOf({ address, event }) {
  const kept = Object.entries(parameters).filter(([name]) => KEPT_IN_A_LESSON.includes(name));
  return event || !kept.length ? address : `${address}&${new URLSearchParams(kept)}`;
}

/**
 * A card that has a view is a real link, so that it can be opened in a new tab.
 * @param {Card} card
 * @param {Host} host
 * @param {() => StandIns} standIns
 * @param {Record<string, any>} attributes
 */
export function cardElement(card, { send }, standIns, attributes = {}) {
  const { kind, title, answer, place, event, needs = "", shows = "" } = card;
  const onclick = (/** @type {MouseEvent} */ click) => {
    if (!event || click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    const model = standIns()[needs];
    send({ ...event, set: { ...(model && { model }), ...event.set }, opens: shows });
  };
  const link = card.address && { href: addressOf(card), onclick, "data-focus": title };
  const onward = link ? whereItLeads(kind, place) : "Glassformer has no view of this yet.";
  return el(
    link ? "a" : "div",
    { class: "gf-card gf-entry", "data-kind": kind, ...link, ...attributes },
    el("b", {}, title),
    el("span", {}, answer),
    el("small", {}, onward),
  );
}

/**
 * Fetches the library and the index, which no page needs until somebody searches.
 * @returns {Promise<(query: string) => {cards: Card[], status: string}>}
 */
export async function startSearch() {
  try {
    const ranking = await (await import("./search/fetching.js")).fetchRanking();
    return (query) => {
      const cards = ranking.find(query);
      if (cards.length)
        return { cards, status: cards.length === 1 ? "1 result" : `${cards.length} results` };
      const keyword = ranking.keyword(query);
      const advice = keyword ? `Try fewer words, such as “${keyword}”.` : "Try other words.";
      return { cards, status: `Nothing here answers that. ${advice}` };
    };
  } catch {
    const status = "The search could not be fetched from the server. Reload the page to try again.";
    return () => ({ cards: [], status });
  }
}
