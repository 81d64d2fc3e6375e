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

// Not st.query_params, which would add a step to the browser's history for every key press.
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

// Streamlit adds a history entry for clearing the query, then another for the new page. Only a new
// page deserves one, or Back would have to be pressed twice.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, address) => {
  if (new URL(address ?? "", location.href).pathname === location.pathname) return;
  clearTimeout(pushTimer);
  try {
    pushState(state, title, address);
  } catch {
    // After a long drag on a slider Safari refuses this too, and the page must still open.
    pushTimer = setTimeout(() => {
      history.pushState(state, title, address);
      show();
    }, RETRY_MS);
  }
};
