// The address bar, which always holds the visitor's choices.

const RETRY_MS = 1000;
const MAX_TEXT_LENGTH = 20_000; // encoded; proxies refuse addresses much longer

/** @type {Record<string, string>} */
export let parameters = {};
/** @type {Record<string, string>} Shared choices that this page does not show, such as a prompt. */
let unlinked = {};
let addressTimer = 0;

/** @param {string} text As much of it as an address can hold. */
function fitting(text) {
  let kept = [...text];
  while (new URLSearchParams({ v: kept.join("") }).toString().length > MAX_TEXT_LENGTH) {
    kept = kept.slice(0, kept.length * 0.9);
  }
  return kept.join("");
}

/**
 * The query for a link that keeps the visitor's text, model and selection.
 * @param {string[]} without
 * @param {Record<string, string>} more Added only where the address, which is newer, has no value.
 */
export function query(without = [], more = {}) {
  const kept = Object.entries(parameters).filter(([name]) => !without.includes(name));
  kept.push(...Object.entries(more).filter(([name]) => !kept.some(([own]) => own === name)));
  const linked = new URLSearchParams(kept.map(([name, value]) => [name, fitting(value)]));
  // Whoever opens the link is told of these: see transformer/views/objections.py.
  const cut = kept.filter(([, value]) => fitting(value) !== value).map(([name]) => name);
  if (cut.length) linked.set("shortened", cut.join());
  return `?${linked}`;
}

/** Whether the address holds only the beginning of some text. */
export const isCut = () => Object.values(parameters).some((value) => fitting(value) !== value);

export function showAddress() {
  clearTimeout(addressTimer);
  const search = query();
  try {
    // The history entry holds the whole of a text that its address has had to cut.
    const uncut = isCut() ? parameters : undefined;
    const isKept = JSON.stringify(history.state?.unlinked ?? {}) === JSON.stringify(unlinked);
    if (uncut || !isKept || search !== location.search)
      history.replaceState({ ...history.state, uncut, unlinked }, "", search);
  } catch {
    addressTimer = setTimeout(showAddress, RETRY_MS); // Safari refuses over 100 changes in a short while
  }
}

/** @type {(linked: Record<string, string>, others: Record<string, string>) => void} */
export function setParameters(linked, others) {
  [parameters, unlinked] = [linked, others];
  // After the paint: a new address is work for the browser, and can wait a frame.
  requestAnimationFrame(() => setTimeout(showAddress));
}

/** @returns {Record<string, string> | null} After a reload, the whole of what the address had cut. */
export const beforeCutting = () => history.state?.uncut ?? null;

/** Every page is one level deep. */
export const pagePath = () => location.pathname.slice(location.pathname.lastIndexOf("/") + 1);
