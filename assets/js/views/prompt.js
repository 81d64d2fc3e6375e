// The prompt, the examples and the model picker.

import { button, el } from "../dom.js";
import { dropdown } from "../dropdown.js";
import { recall, remember } from "../remembered.js";
import { finishOnEnter, setText, textarea } from "../textarea.js";
import { ImageBox } from "./image-box.js";

/** @typedef {{name: string, group: string, title: string, kind: string, size: string, status: string, event: AppEvent}} Offer */
/** @typedef {{offers: Offer[], current: string, stand_in: string, may_add: boolean}} Picker */

/** What the visitor last typed, and for which model. An example or a link may take its place. */
const own = { text: "", model: "", ...recall("own-text", "sessionStorage") };

/** @param {{text?: string, model: string}} newest */
const keepOwn = (newest) => remember("own-text", Object.assign(own, newest), "sessionStorage");

/** @type {(list: HTMLElement, send: Send) => HTMLElement} */
function addModelForm(list, send) {
  const hint = "Hugging Face id or folder";
  const input = el("input", {
    placeholder: hint,
    "aria-label": hint,
    required: true,
    autocapitalize: "off",
    autocorrect: "off",
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    list.hidePopover();
    send({ action: "add_model", value: input.value });
  };
  const note = el(
    "small",
    {},
    "GPT-2, Llama, Qwen, Pythia, Granite MoE, BERT, RoBERTa, T5, ViT or DINOv2",
  );
  return el("form", { onsubmit }, input, el("button", { class: "gf-button" }, "Add"), note);
}

/** @type {View<{name: string, text: string, max_characters: number, examples: [string, string][], images: import("./image-box.js").Images | null, picker: Picker | null}>} */
export function prompt(
  { name, text, max_characters: maxCharacters, examples, images, picker },
  stage,
) {
  const { root, memory, send, pending } = stage;
  if (!memory.input) {
    const input = textarea({
      id: "prompt",
      "aria-label": "Prompt",
      placeholder: "Type a sentence…",
      dir: "auto",
      enterkeyhint: "done",
      onkeydown: finishOnEnter,
    });
    const examples = dropdown(el("button", { class: "gf-button gf-opener" }, "Examples"));
    const models = dropdown(
      el("button", { "aria-describedby": "model" }, el("small", {}, "Model")),
    );
    const model = el("b", { id: "model" });
    const picker = el("span", { class: "gf-button gf-opener" }, models.opener, model);
    Object.assign(memory, { input, examples, models, model, picker });
    memory.form = addModelForm(models.list, send);
    const onclick = () => send({ set: { ...own } });
    memory.back = button("↩ My text", onclick, { class: "gf-button gf-opener gf-own-text" });
    root.append(input, memory.back, examples.opener, examples.list, picker, models.list);
  }
  if (images && !memory.imageBox) {
    memory.imageBox = new ImageBox(images, stage);
    root.prepend(memory.imageBox.root);
  }
  if (images) memory.imageBox.show(images, stage.signal);
  if (memory.imageBox) memory.imageBox.root.hidden = !images;
  memory.input.hidden = memory.examples.opener.hidden = Boolean(images);
  memory.input.maxLength = maxCharacters; // laying out a pasted book would freeze the page
  memory.input.oninput = () => {
    const typed = memory.input.value.slice(0, maxCharacters);
    if (picker) keepOwn({ text: typed, model: picker.current });
    send({ set: { [name]: typed } });
  };
  const newest = pending(name) ?? text;
  if (memory.input.value.slice(0, maxCharacters) !== newest) setText(memory.input, String(newest));
  memory.back.hidden = !picker || Boolean(images) || String(newest).startsWith(own.text);
  memory.back.title = own.text.slice(0, 200);
  if (picker && !images && memory.back.hidden && own.model !== picker.current)
    keepOwn({ model: picker.current });

  // Rebuilding an open list at every key press or streamed token would swallow clicks on it.
  const signature = JSON.stringify([name, examples, picker]);
  if (signature === memory.signature) return;
  memory.signature = signature;
  memory.examples.list.replaceChildren(
    ...examples.map(([example, why]) =>
      memory.examples.item(
        () => send({ set: { [name]: example } }),
        false,
        el("span", {}, example),
        el("small", {}, why),
      ),
    ),
  );
  memory.picker.hidden = !picker;
  if (!picker) return;
  const offer = (/** @type {Offer} */ { name, title, kind, size, status, event }) =>
    memory.models.item(
      () => send(event),
      name === picker.current,
      el("b", {}, title),
      el("small", {}, [kind, size].filter(Boolean).join(" · ")),
      el("em", { "data-status": status }, status),
    );
  const current = picker.offers.find(({ name }) => name === picker.current);
  const chosen = current?.title ?? "";
  memory.model.textContent = picker.stand_in || chosen;
  if (picker.stand_in) memory.model.append(" ", el("small", {}, `in place of ${chosen}`));
  const groups = [...new Set(picker.offers.map(({ group }) => group))].map((group) => {
    const offers = picker.offers.filter((each) => each.group === group).map(offer);
    return el("div", { role: "group", "aria-label": group }, el("h3", {}, group), ...offers);
  });
  memory.models.list.replaceChildren(
    el("div", { class: "gf-offers" }, ...groups),
    picker.may_add ? memory.form : "",
  );
}
