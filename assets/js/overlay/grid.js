// Where a photograph's patches or pixels lie on a canvas, with the class token above them.

import { FONT } from "../axes.js";
import { colour } from "../colours.js";
import { clamp } from "../dom.js";
import { CLASS_SPOT } from "./photo.js";

/** @typedef {import("./photo.js").Photo} Photo */
/** @typedef {import("./photo.js").Spot} Spot */

const [CLASS_ROOM, CLASS_TILE] = [31, 24];
const CLASS_NAME = 80; // a click on the name counts too
const EDGE = 3; // so that a frame round an outer patch is not cut off
const [ROW_NUMBERS, COLUMN_NUMBERS, NUMBER_PITCH] = [24, 17, 18]; // the room that each needs
const SMALLEST_LINED = 12; // between smaller patches, lines would hide the photograph

export class Grid {
  /**
   * @param {Photo} photo
   * @param {{width: number, height: number}} room
   * @param {{hasClass?: boolean, isOfPixels?: boolean}} kind
   */
  constructor(photo, room, { hasClass = false, isOfPixels = false }) {
    const top = EDGE + (hasClass ? CLASS_ROOM : 0);
    const fitting = [
      (room.width - EDGE - ROW_NUMBERS) / photo.columns,
      (room.height - top - COLUMN_NUMBERS) / photo.rows,
    ];
    // With a whole number of pixels to each, the patches are all of one size and have sharp edges.
    this.side = Math.max(1, Math.floor(Math.min(...fitting)));
    const [width, height] = [this.side * photo.columns, this.side * photo.rows];
    const perPatch = isOfPixels ? photo.patch : 1;
    this.photo = photo;
    this.hasClass = hasClass;
    this.across = photo.columns * perPatch;
    this.down = photo.rows * perPatch;
    this.pitch = this.side / perPatch;
    /** @type {Box} */
    this.image = { left: EDGE, top, width, height };
    this.width = EDGE + width + ROW_NUMBERS;
    this.height = top + height + COLUMN_NUMBERS;
  }

  /** @type {(spot: Spot) => Box} */
  box({ x, y }) {
    const { image, pitch } = this;
    if (x < 0) return { left: EDGE, top: EDGE, width: CLASS_TILE, height: CLASS_TILE };
    return {
      left: image.left + x * pitch,
      top: image.top + y * pitch,
      width: pitch,
      height: pitch,
    };
  }

  /** @type {(left: number, top: number) => Spot | null} */
  at(left, top) {
    const { image, pitch } = this;
    const [x, y] = [left - image.left, top - image.top].map((far) => Math.floor(far / pitch));
    if (y < 0) return this.hasClass && left < CLASS_TILE + CLASS_NAME ? CLASS_SPOT : null;
    return x >= 0 && x < this.across && y < this.down ? { x, y } : null;
  }

  /** @type {(from: Spot, down: number, across: number) => Spot} Above any column is the class token. */
  moved({ x, y }, down, across) {
    if (this.hasClass && y + down < 0 && (x >= 0 || across <= 0)) return CLASS_SPOT;
    return { x: clamp(x + across, 0, this.across - 1), y: clamp(y + down, 0, this.down - 1) };
  }

  /** @param {Pen} context */
  drawLines(context, opacity = 0.35) {
    const { photo, image, side } = this;
    if (side < SMALLEST_LINED) return;
    context.fillStyle = colour("card", opacity);
    for (let row = 1; row < photo.rows; row++)
      context.fillRect(image.left, image.top + row * side - 0.5, image.width, 1);
    for (let column = 1; column < photo.columns; column++)
      context.fillRect(image.left + column * side - 0.5, image.top, 1, image.height);
  }

  /** @param {Pen} context Numbers the rows at the right and the columns at the bottom. */
  drawNumbers(context) {
    const { image, side, pitch, photo } = this;
    const [right, bottom] = [image.left + image.width, image.top + image.height];
    const step =
      Math.ceil((NUMBER_PITCH * (pitch < side ? 2 : 1)) / side) * (this.across / photo.columns);
    Object.assign(context, { font: `12px ${FONT}`, fillStyle: colour("muted"), textAlign: "left" });
    for (let y = 0; y < this.down; y += step)
      context.fillText(String(y), right + 4, Math.max(image.top + (y + 0.5) * pitch + 4, 11));
    context.textAlign = "center";
    for (let x = 0; x < this.across; x += step)
      context.fillText(String(x), image.left + (x + 0.5) * pitch, bottom + 14);
  }

  /** @type {(context: Pen, fill: string, number?: string) => void} */
  drawClassToken(context, fill, number = "") {
    const { left, top, width, height } = this.box(CLASS_SPOT);
    context.fillStyle = fill;
    context.fillRect(left, top, width, height);
    Object.assign(context, { strokeStyle: colour("line"), lineWidth: 1 });
    context.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
    Object.assign(context, { font: `13px ${FONT}`, textAlign: "left", fillStyle: colour("muted") });
    const name = number
      ? `class token: ${number}`
      : "class token (it stands for the whole picture)";
    context.fillText(name, left + width + 8, top + height / 2 + 4, this.width - left - width - 8);
  }

  /** @type {(context: Pen, spot: Spot, role?: string) => void} In two colours, so that it shows on any photograph. */
  drawFrame(context, spot, role = "query") {
    const { left, top, width, height } = this.box(spot);
    for (const [strokeStyle, lineWidth] of [
      [colour("card"), 5],
      [colour(role), 2.5],
    ]) {
      Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" });
      context.strokeRect(left, top, width, height);
    }
  }
}
