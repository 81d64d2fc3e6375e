// The visitor's own pictures. This browser keeps the newest few, and the server holds a copy only
// in its memory, so one is sent again whenever the server lacks it. See transformer/ui/server/images.py.

/** @typedef {{name: string, title: string, credit: string, source: string}} Choice `source` is its thumbnail. */
/** @typedef {Choice & {file: ArrayBuffer, added: number}} OwnImage */

const [DATABASE, STORE] = ["glassformer-images", "images"];
const MAX_KEPT = 3;
const HEADERS = { "x-glassformer": "upload" };

/** @type {Map<string, OwnImage>} The oldest first. Where storage is blocked, this is all there is. */
export const ownImages = new Map();

/** @type {(request: IDBRequest) => Promise<any>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {(work: (store: IDBObjectStore) => IDBRequest) => Promise<any>} Null if storage is full or blocked. */
async function inStore(work) {
  try {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "name" });
    /** @type {IDBDatabase} */
    const database = await resultOf(opening);
    const request = work(database.transaction(STORE, "readwrite").objectStore(STORE));
    database.close(); // it waits for the work to end
    return await resultOf(request);
  } catch {
    return null;
  }
}

/** Read those that an earlier visit, or another tab, has kept. */
export async function recallImages() {
  /** @type {OwnImage[]} */
  const stored = (await inStore((store) => store.getAll())) ?? [];
  for (const image of stored.sort((a, b) => a.added - b.added)) ownImages.set(image.name, image);
}

/** @type {(address: string, name: string, file: ArrayBuffer) => Promise<Choice>} It rejects with the reason. */
export async function sendImage(address, name, file) {
  const request = { method: "POST", body: file, headers: HEADERS };
  const response = await fetch(`${address}/${name}`, request).catch(() => null);
  if (response?.ok) return response.json();
  // Any other status comes from a proxy, whose answer is a web page.
  if (response?.status === 400) throw new Error(await response.text());
  if (response?.status === 413) throw new Error("This network refuses a file of that size.");
  throw new Error("The picture did not reach the server. Try again.");
}

/** @type {(address: string, name: string) => Promise<unknown>} From this browser and from the server. */
export function removeImage(address, name) {
  ownImages.delete(name);
  const request = fetch(`${address}/${name}`, { method: "DELETE", headers: HEADERS });
  return Promise.allSettled([request, inStore((store) => store.delete(name))]);
}

/** @type {(address: string, chosen: Blob) => Promise<string>} Resolves to its name, which says nothing about it. */
export async function addImage(address, chosen) {
  const random = [...crypto.getRandomValues(new Uint8Array(6))];
  const name = `own-${random.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  const file = await chosen.arrayBuffer().catch(() => {
    throw new Error("This cannot be read as a file. It may be a folder.");
  });
  const image = { ...(await sendImage(address, name, file)), file, added: Date.now() };
  ownImages.set(name, image);
  inStore((store) => store.put(image));
  for (const old of [...ownImages.keys()].slice(0, -MAX_KEPT)) removeImage(address, old);
  return name;
}
