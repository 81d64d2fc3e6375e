// A patch of an image has a label like any token's, such as "row 3, column 5". Wherever one is
// written, the patch's own pixels are drawn with it: dom.js does that for words, axes.js for axes,
// and chart-thumbnails.js for Plotly's charts.

/** @typedef {{pixels: Uint8Array, width: number, side: number, columns: number, labels: string[]}} Patches See transformer/views/frame/images.py. */

const ENLARGED = 4; // so that a saved picture, or any browser, shows the pixels as squares
const MENTION = /(“[^“”]*”|[Tt]he patch in row \d+, column \d+)/;
const AROUND_A_LABEL = /^“|”$|^[Tt]he patch in /g;

/** @type {Patches | undefined} Those of the image on the screen. */
let shown;
/** @type {Map<string, number>} */
let places = new Map();
/** @type {Map<number, string>} A thumbnail is made when it is first needed. */
const sources = new Map();
const canvas = document.createElement("canvas"); // one for all, as a new one is slow to set up
canvas.width = 0;

/** @type {(one?: Patches, other?: Patches) => boolean} */
const areSame = (one, other) =>
  one?.pixels === other?.pixels ||
  (one?.side === other?.side &&
    one?.pixels.length === other?.pixels.length &&
    Boolean(one?.pixels.every((value, at) => value === other?.pixels[at])));

/** @param {Patches} [patches] Returns whether they differ from the last, so that all must be redrawn. */
export function usePatches(patches) {
  const isNew = !areSame(shown, patches);
  shown = patches;
  if (isNew) {
    places = new Map(patches?.labels.map((label, at) => [label, at]));
    sources.clear();
  }
  return isNew;
}

/** @param {string} label */
export const isPatch = (label) => places.has(label);

/** @type {(patches: Patches, at: number, scale: number) => string} */
function drawn({ pixels, width, side, columns }, at, scale) {
  const [left, top] = [(at % columns) * side, Math.floor(at / columns) * side];
  const square = new ImageData(side * scale, side * scale);
  const { data, width: size } = square;
  for (let y = 0, to = 0; y < size; y++) {
    for (let x = 0; x < size; x++, to += 4) {
      const from = 3 * ((top + Math.floor(y / scale)) * width + left + Math.floor(x / scale));
      for (let colour = 0; colour < 3; colour++) data[to + colour] = pixels[from + colour];
      data[to + 3] = 255;
    }
  }
  if (canvas.width !== square.width) canvas.width = canvas.height = square.width;
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(square, 0, 0);
  return canvas.toDataURL();
}

/** @param {string} label The address of its thumbnail, if it is a patch's label. */
export function thumbnailOf(label) {
  const at = places.get(label);
  if (!shown || at === undefined) return undefined;
  if (!sources.has(at)) sources.set(at, drawn(shown, at, ENLARGED));
  return sources.get(at);
}

/** @type {(label: string, words: string) => Node | string} */
function withThumbnail(label, words) {
  const src = thumbnailOf(label);
  if (!src) return words;
  const [both, name] = [document.createElement("span"), document.createElement("span")];
  both.className = "gf-patch";
  // In a row of tokens the style sheet hides a label's words, so there the image has the name.
  const isAlone = words === label;
  const image = Object.assign(new Image(), { src, alt: isAlone ? label : "", title: label });
  both.append(image, Object.assign(name, { textContent: words, ariaHidden: String(isAlone) }));
  return both;
}

/**
 * A patch's thumbnail alone, which is blank until `load` is called. A row of tokens has hundreds,
 * and making them all would take longer than drawing the rest of the page.
 * @param {string} label
 */
export function blankThumbnail(label) {
  const image = Object.assign(new Image(), { alt: label, title: label });
  const element = Object.assign(document.createElement("span"), { className: "gf-patch" });
  element.append(image);
  /** @type {typeof places | undefined} It is made anew for each image. */
  let loadedFor;
  const load = () => {
    const at = places.get(label);
    if (shown && at !== undefined && loadedFor !== places) image.src = drawn(shown, at, 1);
    loadedFor = places;
  };
  const forgetIfOld = () => {
    if (loadedFor !== places) image.removeAttribute("src");
  };
  return { element, load, forgetIfOld };
}

/**
 * A text that is a patch's label, or that mentions some, with a thumbnail before each.
 * @type {(text: string) => (Node | string)[]}
 */
export function withThumbnails(text) {
  if (!shown) return [text];
  return text.split(MENTION).map((part) => withThumbnail(part.replace(AROUND_A_LABEL, ""), part));
}
