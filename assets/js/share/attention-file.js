// The attention view as one HTML file, which holds the very modules and styles that draw the page.

import { el } from "../dom.js";
import { ask } from "./ask.js";
import { asAddress, embeddedFonts, fetched } from "./files.js";

const SCRIPTS = new URL("..", import.meta.url);
const START = "share/saved-attention.js";
const IMPORT = /^((?:import|\}).* from )"(\.[^"]+)"/gm;
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; font-src data:";

/**
 * A module and all that it imports, each as an address that holds its text.
 * @type {(name: string, found: Record<string, string>) => Promise<Record<string, string>>}
 */
async function modules(name, found) {
  if (name in found) return found;
  found[name] = "";
  const address = new URL(name, SCRIPTS);
  /** @type {Promise<unknown>[]} */
  const imports = [];
  const source = (await (await fetched(address)).text()).replace(IMPORT, (_, start, path) => {
    const imported = new URL(path, address).href.slice(SCRIPTS.href.length);
    imports.push(modules(imported, found));
    return `${start}"${imported}"`;
  });
  await Promise.all(imports);
  found[name] = await asAddress(new Blob([source], { type: "text/javascript" }));
  return found;
}

/** @type {(attributes: object, text: string) => HTMLElement} No JSON of this kind can end its tag. */
const script = (attributes, text) => el("script", attributes, text.replaceAll("<", "\\u003c"));

export async function attentionFile() {
  const { packed, note, title } = await ask("attention_file");
  const ours = await (await fetch(new URL("../../glassformer.css", import.meta.url))).text();
  const fonts = await embeddedFonts('"Source Sans"');
  const page = document.implementation.createHTMLDocument(title);
  page.documentElement.lang = "en";
  page.head.prepend(el("meta", { charset: "utf-8" }));
  page.head.append(
    el("meta", { "http-equiv": "Content-Security-Policy", content: POLICY }),
    el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    el("style", {}, fonts, ours),
    script({ type: "importmap" }, JSON.stringify({ imports: await modules(START, {}) })),
  );
  const check = document.querySelectorAll("#browser-check > :is(style, #browser-too-old, script)");
  page.body.className = "stApp gf-saved";
  page.body.append(
    el("noscript", {}, "This file needs JavaScript to draw its pictures."),
    el("div", { id: "browser-check" }, ...[...check].map((part) => part.cloneNode(true))),
    script({ type: "text/plain", id: "packed" }, await asAddress(new Blob([packed]))),
    script({ type: "module" }, `import "${START}";`),
  );
  const html = `<!doctype html>\n${page.documentElement.outerHTML}`;
  return { file: new Blob([html], { type: "text/html" }), note };
}
