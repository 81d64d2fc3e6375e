// Have the server make a page, a lesson or a course into one HTML file: see transformer/ui/export/.

import { download, fetched } from "./files.js";

/**
 * Resolves to a note, if the file lacks something.
 * @type {(name: string, address: string, parameters: Record<string, string>) => Promise<string>}
 */
export async function savePage(name, address, parameters) {
  const request = { method: "POST", body: new URLSearchParams(parameters) };
  const response = await fetched(address, request);
  download(`${name}.html`, new Blob([await response.blob()], { type: "text/html" }));
  return decodeURIComponent(response.headers.get("x-note") ?? "");
}
