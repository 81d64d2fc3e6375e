// The prompt of a model that reads images: a photograph, or a picture of the visitor's own.

import { button, classes, el, fileButton, refill } from "../dom.js";
import { addImage, ownImages, recallImages, removeImage, sendImage } from "../own-images.js";

/** @typedef {import("../own-images.js").Choice} Choice */
/** @typedef {{photographs: Choice[], chosen: string, own: Choice | null, is_missing: boolean, address: string, formats: string, max_bytes: number, too_large: string}} Images See transformer/ui/models/image_box.py. */

const ANY_IMAGE = "image/*,.heic,.heif"; // Windows does not count HEIC among its images
const PRIVATE = "Only you can see it.";

export class ImageBox {
  choices = el("div", { class: "gf-image-choices" });
  status = el("small", { role: "status" });
  root = el("div", { class: "gf-image-box", role: "group", "aria-label": "Picture" });
  /** What the status says in place of the picture's credit. */
  said = { text: "", isProblem: false };
  /** Counts the visitor's choices, so that a slow upload cannot replace a later one. */
  turn = 0;
  isSendingAgain = false;
  signature = "";

  /**
   * @param {Images} images
   * @param {Host} host
   */
  constructor(images, host) {
    this.images = images;
    this.host = host;
    const take = (/** @type {File} */ file) => this.take(file);
    const [upload, anyFile] = fileButton("Upload", take, { accept: ANY_IMAGE });
    const [camera, shot] = fileButton("Camera", take, {
      accept: "image/*",
      capture: "environment",
    });
    upload.title = `A ${images.formats} picture. You can also drop one on the page, or paste it.`;
    camera.classList.add("gf-camera");
    this.root.append(this.choices, upload, anyFile, camera, shot, this.status);
    recallImages().then(() => this.draw());
  }

  /** @type {(images: Images, signal: AbortSignal) => void} */
  show(images, signal) {
    this.images = images;
    this.listen(signal);
    this.draw();
    if (images.is_missing) this.sendAgain(images.chosen);
  }

  /** @param {AbortSignal} signal A picture may be dropped or pasted anywhere on the page. */
  listen(signal) {
    /** @type {(event: DragEvent) => void} */
    const ondrag = (event) => {
      const isMeant = event.dataTransfer?.types.some((type) => /^Files$|uri-list/.test(type));
      if (!isMeant || event.defaultPrevented) return;
      event.preventDefault(); // or the browser would leave the app to show the picture
      this.root.classList.toggle("gf-dropping", event.type === "dragover");
      if (event.type !== "drop") return;
      const file = event.dataTransfer?.files[0];
      if (file) this.take(file);
      else this.say("That is only a link. Copy the picture itself, and paste it here.", true);
    };
    /** @type {(event: ClipboardEvent) => void} */
    const onpaste = ({ clipboardData, target }) => {
      const isInField = target instanceof Element && target.matches("input, textarea");
      const isText = isInField && clipboardData?.types.includes("text/plain");
      if (clipboardData?.files[0] && !isText) this.take(clipboardData.files[0]);
      else if (!isInField) this.say("The clipboard holds no picture. Copy one first.", true);
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
      addEventListener(type, ondrag, { signal });
    addEventListener("paste", onpaste, { signal });
  }

  /** @type {(text: string, isProblem?: boolean) => void} */
  say(text, isProblem = false) {
    this.said = { text, isProblem };
    this.draw();
  }

  /** @param {string} image */
  choose(image) {
    this.turn++;
    this.host.send({ set: { image } });
    this.say("");
  }

  /** @param {File} file */
  async take(file) {
    const turn = ++this.turn;
    if (file.size > this.images.max_bytes) return this.say(this.images.too_large, true);
    this.say("Reading your picture…");
    try {
      const name = await addImage(this.images.address, file);
      if (turn === this.turn) this.choose(name);
      else this.draw();
    } catch (error) {
      if (turn === this.turn) this.say(/** @type {Error} */ (error).message, true);
    }
  }

  /** @param {string} name The server has restarted, or has needed the room. */
  async sendAgain(name) {
    if (this.isSendingAgain || this.host.pending("image")) return;
    this.isSendingAgain = true;
    try {
      await recallImages();
      const own = ownImages.get(name);
      if (!own) return;
      this.say("Reading your picture…");
      await sendImage(this.images.address, name, own.file);
      this.choose(this.chosen());
    } catch (error) {
      this.say(/** @type {Error} */ (error).message, true);
    } finally {
      this.isSendingAgain = false;
    }
  }

  /** @param {string} name */
  remove(name) {
    const { address, photographs } = this.images;
    removeImage(address, name);
    if (name === this.chosen()) this.choose(photographs[0].name);
    else this.draw();
  }

  chosen() {
    return String(this.host.pending("image") ?? this.images.chosen);
  }

  /** @type {(choice: Choice) => HTMLElement} */
  thumbnail({ name, title, credit, source }) {
    const isChosen = name === this.chosen();
    const image = el("img", { src: source, alt: title, draggable: "false" });
    const chooser = button(image, () => this.choose(name), {
      class: classes({ "gf-image-choice": true, "gf-chosen": isChosen }),
      title,
      "aria-pressed": String(isChosen),
      "data-focus": `image-${name}`,
    });
    const removing = "Remove your picture from this browser and from the server";
    const about = { class: "gf-image-remover", title: removing, "aria-label": removing };
    return el("span", {}, chooser, !credit && button("×", () => this.remove(name), about));
  }

  draw() {
    const { photographs, own } = this.images;
    const onlyOnServer = own && own.name === this.chosen() && !ownImages.has(own.name) ? [own] : [];
    const all = [...photographs, ...ownImages.values(), ...onlyOnServer];
    const chosen = all.find(({ name }) => name === this.chosen());
    const usual = chosen ? `${chosen.title}. ${chosen.credit ? `${chosen.credit}.` : PRIVATE}` : "";
    const words = this.said.text || `${usual} Choose another, or drop or paste your own.`.trim();
    if (this.status.textContent !== words) this.status.textContent = words;
    this.status.classList.toggle("gf-refused", this.said.isProblem);

    // Rebuilding the buttons at every screen would swallow a click on one.
    const signature = JSON.stringify([chosen?.name, all.map(({ name }) => name)]);
    if (signature === this.signature) return;
    this.signature = signature;
    const hadFocus = this.choices.contains(document.activeElement);
    refill(this.choices, ...all.map((choice) => this.thumbnail(choice)));
    if (hadFocus)
      /** @type {HTMLElement | null} */ (this.root.querySelector(".gf-chosen"))?.focus();
  }
}
