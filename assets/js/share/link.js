// The link to this view, and its QR code.

import { isCut, parameters, query } from "../address.js";
import { button, el, svg } from "../dom.js";
import { recall, remember } from "../remembered.js";
import { ask } from "./ask.js";

/** @typedef {{url: string, label: string}} JoinAddress */

const THIS_COMPUTER = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const QUIET_ZONE = 4;
const CHOSEN_ADDRESS = "join-at";

/**
 * A button that copies a field's text.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
export function copyButton(field) {
  const copy = el("button", { class: "gf-button gf-primary", "aria-live": "polite" }, "Copy");
  copy.onclick = async () => {
    field.select();
    let isCopied = true;
    try {
      await navigator.clipboard.writeText(field.value);
    } catch {
      isCopied = document.execCommand("copy"); // a page on plain http has no navigator.clipboard
    }
    if (isCopied) copy.focus();
    copy.textContent = isCopied ? "Copied" : "Copy it by hand";
  };
  return copy;
}

/** @param {string[]} rows A 1 for each dark square. Dark on white in any theme, for the cameras. */
function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      ({ 0: run, index }) =>
        `M${index + QUIET_ZONE},${y + QUIET_ZONE}h${run.length}v1h-${run.length}z`,
    ),
  );
  return svg(
    "svg",
    { viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "QR code of the link" },
    svg("rect", { width: size, height: size, fill: "#fff" }),
    svg("path", { d: runs.join(""), fill: "#000", "shape-rendering": "crispEdges" }),
  );
}

/**
 * A choice among this computer's networks. The browser remembers it.
 * @type {(choices: JoinAddress[], show: (url: string) => void) => HTMLSelectElement}
 */
function addressPicker(choices, show) {
  const remembered = recall(CHOSEN_ADDRESS);
  const options = choices.map(({ url, label }) =>
    el("option", { value: url, selected: url === remembered }, label),
  );
  const picker = el("select", { "aria-label": "Students join at" }, ...options);
  picker.onchange = () => {
    remember(CHOSEN_ADDRESS, picker.value);
    show(picker.value);
  };
  return picker;
}

/**
 * @param {string} joinAt Where other computers reach the app, if they can.
 * @param {JoinAddress[]} joinChoices All such addresses, with that one first.
 */
export function linkSection(joinAt, joinChoices = []) {
  const isLocal = THIS_COMPUTER.test(location.hostname);
  // A trained model is found by a cookie, which this browser would not send to another address.
  const isForOthers = isLocal && joinAt && parameters.model !== "trained";
  const page = location.pathname.split("/").at(-1);
  const search = query(["projector", "editing"]); // how this screen is set up is no part of the view
  const field = el("input", { readonly: true, "aria-label": "Link" });
  field.onfocus = () => field.select();
  const [code, notes] = [el("div", { class: "gf-qr" }), el("div", { role: "status" })];
  const addNote = (/** @type {string} */ note) => notes.append(el("p", {}, note));
  const show = async (/** @type {string} */ home) => {
    const link = `${home.replace(/\/+$/, "")}/${page}${search}`;
    field.value = link;
    code.replaceChildren();
    notes.replaceChildren();
    if (isLocal && !joinAt)
      addNote(
        "This link opens on this computer only. For a class, start with glassformer --classroom.",
      );
    if (isCut())
      addNote(
        "The text is too long for a link, which holds only its beginning, and says so to " +
          "whoever opens it. Send them the whole text as well.",
      );
    const answer = await ask("link", { link }).catch((error) => addNote(error.message));
    if (!answer || field.value !== link) return; // another address may have been chosen since
    field.value = answer.link;
    code.replaceChildren(answer.qr ? qrCode(answer.qr) : "No QR code");
    answer.notes.forEach(addNote);
  };
  const picker = isForOthers && joinChoices.length > 1 ? addressPicker(joinChoices, show) : null;
  show(isForOthers ? (picker?.value ?? joinAt) : new URL(".", location.href).href);
  const enlarge = button("Enlarge", () => {
    enlarge.textContent = section.classList.toggle("gf-enlarged") ? "Shrink" : "Enlarge";
  });
  const section = el(
    "section",
    { class: "gf-link" },
    el("h3", {}, "A link to this view"),
    code,
    el("div", { class: "gf-copy" }, field, copyButton(field), enlarge),
    picker && el("label", { class: "gf-join" }, "Students join at", picker),
    notes,
  );
  return section;
}
