// What this browser keeps from one visit to the next. In some frames and files it may keep nothing.

/** @type {(key: string) => any} */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`glassformer-${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @type {(key: string, value: unknown) => void} */
export function remember(key, value) {
  try {
    localStorage.setItem(`glassformer-${key}`, JSON.stringify(value));
  } catch {
    // It lasts until the page is closed.
  }
}
