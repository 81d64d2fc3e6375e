// The address bar, which always holds the visitor's choices.

const RETRY_MS = 1000;
const LONGEST_TEXT = 20_000; // encoded; proxies refuse addresses much longer
const KEPT = "glassformer-choices";

/** @type {Record<string, string>} */
export let parameters = {};
let [addressTimer, pushTimer] = [0, 0];

/** @param {string} text As much of it as an address can hold. */
function fitting(text) {
  let kept = [...text];
  while (new URLSearchParams({ v: kept.join("") }).toString().length > LONGEST_TEXT) {
    kept = [...kept.slice(0, kept.length * 0.9), "…"];
  }
  return kept.join("");
}

/**
 * The query for a link that keeps the visitor's text, model and selection.
 * @param {string[]} without
 */
export function query(without = []) {
  const kept = Object.entries(parameters).filter(([name]) => !without.includes(name));
  return `?${new URLSearchParams(kept.map(([name, value]) => [name, fitting(value)]))}`;
}

/** Whether the address holds only the beginning of some text. */
export const isCut = () => Object.values(parameters).some((value) => fitting(value) !== value);

function show() {
  clearTimeout(addressTimer);
  const search = query();
  try {
    if (search !== location.search) history.replaceState(history.state, "", search);
    if (isCut()) sessionStorage.setItem(KEPT, JSON.stringify({ search, parameters }));
  } catch {
    addressTimer = setTimeout(show, RETRY_MS); // Safari refuses over 100 changes in a short while
  }
}

/** @param {Record<string, string>} newest */
export function setParameters(newest) {
  parameters = newest;
  // After the paint: a new address is work for the browser, and can wait a frame.
  requestAnimationFrame(() => setTimeout(show));
}

/** @returns {Record<string, string> | null} After a reload, the whole of what the address had cut. */
export function beforeCutting() {
  if (!location.search.includes(encodeURIComponent("…"))) return null;
  const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}");
  const textOf = (/** @type {string} */ search) => new URLSearchParams(search).get("text");
  return textOf(kept.search) === textOf(location.search) ? kept.parameters : null;
}

/** Every page is one level deep. */
export const pagePath = () => location.pathname.slice(location.pathname.lastIndexOf("/") + 1);

// Streamlit knows only the page that was opened first, and would go back to it on reconnecting.
const pushState = history.pushState.bind(history);
history.pushState = () => {};

/** @type {(path: string, title: string) => void} */
export function showPage(path, title) {
  document.title = `${title} · Glassformer`;
  clearTimeout(pushTimer);
  try {
    if (path !== pagePath()) pushState(null, "", `./${path}${query()}`);
  } catch {
    // After a long drag on a slider Safari refuses this too, and the page must still open.
    pushTimer = setTimeout(() => showPage(path, title), RETRY_MS);
  }
}
