// The overview's canvas: lanes, strips and ribbons.

import { FONT, textsOf } from "../axes.js";
import { Raster, valueAt } from "../cells.js";
import { colour, hatching } from "../colours.js";
import { density } from "../dom.js";
import { groupsOf, shortcutsOf, stripOf } from "./layout.js";

/** @typedef {import("./layout.js").PlacedBand} Band */
/** @typedef {import("./layout.js").PlacedColumn} Column */
/** @typedef {import("./layout.js").Lane} Lane */
/** @typedef {{band: Band, row: number} | null} Focus */

export const FAINTEST = 0.015;
const DIMMED = 0.2;

/** @type {(column: Column, row: number, key: number) => number} */
export const weightOf = (column, row, key) => valueAt(column.picture, { row, column: key }) || 0;

/** @param {number} along From 0 to 1. How far a ribbon has moved from one lane to the other. */
export const eased = (along) => along * along * (3 - 2 * along);

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Band[]} bands
   * @param {{x: number, y: number, probability: number}[]} candidates
   */
  constructor(pen, bands, candidates) {
    Object.assign(pen, { font: `12px ${FONT}`, textAlign: "center", lineCap: "butt" });
    this.pen = pen;
    this.bands = bands;
    this.candidates = candidates;
    const columns = bands.flatMap((band) => band.columns);
    /** @type {Map<Column, {raster: Raster, image: OffscreenCanvas}>} */
    this.strips = new Map(
      columns.map((column) => {
        const raster = new Raster(column.picture, column.width * density(), Infinity);
        return [column, { raster, image: raster.image() }];
      }),
    );
  }

  /**
   * @param {Focus} focus The hovered lane.
   * @param {number} reached How many columns the data has passed through; a fraction is part of one.
   */
  paint(focus, reached) {
    const { pen } = this;
    pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
    for (const band of this.bands) {
      this.backdrop(band);
      for (const [at, column] of band.columns.entries()) {
        const arrived = 0.1 + 0.9 * Math.max(0, Math.min(1, reached - column.order + 1));
        this.links(band.columns[at - 1], column, focus, arrived);
        if (column.kind === "attention" && !column.open) this.ribbons(column, focus, arrived);
        else this.cells(column, focus, arrived);
      }
      pen.globalAlpha = 1;
      for (const { from, to } of shortcutsOf(band)) this.shortcut(from, to);
    }
    if (this.bands.length > 1) this.handOver();
    const last = this.bands[this.bands.length - 1];
    if (reached > last.columns[last.columns.length - 1].order) this.fan(last);
  }

  /**
   * How brightly a lane shows in a column: the hovered one fully, and up to attention, those it reads.
   * @type {(column: Column, row: number, focus: Focus) => number}
   */
  brightness(column, row, focus) {
    if (!focus) return 1;
    const stack = column.picture.rows.stack;
    if (stack === focus.band.stack && row === focus.row) return 1;
    const reader = focus.band.columns.find(
      (other) => other.kind === "attention" && other.picture.columns.stack === stack,
    );
    if (!reader || column.order > reader.order) return DIMMED;
    return Math.min(1, DIMMED + 1.1 * weightOf(reader, focus.row, row) ** 0.6);
  }

  /** @param {Band} band */
  backdrop(band) {
    const { pen } = this;
    const [top, height] = [band.lanesTop - 3, band.bottom - band.lanesTop + 6];
    /** @type {(left: number, top: number, width: number, height: number, fill: string, edge?: string) => void} */
    const card = (left, top, width, height, fill, edge) => {
      pen.beginPath();
      pen.roundRect(left, top, width, height, 7);
      pen.fillStyle = fill;
      pen.fill();
      Object.assign(pen, { strokeStyle: edge ?? "transparent", lineWidth: 1 });
      pen.stroke();
    };
    for (const { left, right, members } of groupsOf(band)) {
      if (members.some((column) => column.adds))
        card(
          left - 7,
          band.top + 1,
          right - left + 14,
          band.bottom - band.top + 21,
          colour("ink", 0.035),
        );
    }
    for (const { kind, left, width, picture } of band.columns) {
      if (kind === "attention") {
        // The other heads, stacked behind this one like cards.
        for (const depth of [2, 1, 0])
          card(
            left + 2.5 * depth - 1,
            top + 2.5 * depth,
            width,
            height - 3,
            colour("card"),
            colour("attention", 0.5 - 0.15 * depth),
          );
      } else if (["query", "key", "value"].includes(picture.role)) {
        card(left - 3, top, width + 6, height, colour(picture.role, 0.15));
      }
    }
  }

  /** @type {(from: number, start: number, to: number, end: number) => void} */
  curve(from, start, to, end) {
    const third = (to - from) / 3;
    this.pen.beginPath();
    this.pen.moveTo(from, start);
    this.pen.bezierCurveTo(from + third, start, to - third, end, to, end);
    this.pen.stroke();
  }

  /** @type {(before: Column | undefined, column: Column, focus: Focus, arrived: number) => void} */
  links(before, column, focus, arrived) {
    const lanes = column.kind === "attention" ? column.keyLanes : column.lanes;
    const { stack } = column.kind === "attention" ? column.picture.columns : column.picture.rows;
    if (before && before.picture.rows.stack !== stack) return; // the other stack's tokens
    const from = before ? before.left + before.width : column.left - 8;
    const source = before ?? column;
    this.pen.fillStyle = colour(source.kind === "blocks" ? "residual" : source.picture.role, 0.45);
    lanes.forEach(({ middle, height }, row) => {
      const thick = Math.min(3, height / 4);
      this.pen.globalAlpha =
        arrived * this.brightness(source.kind === "attention" ? column : source, row, focus);
      this.pen.fillRect(from, middle - thick / 2, column.left - from, thick);
    });
  }

  /** @type {(column: Column, focus: Focus, arrived: number) => void} */
  cells(column, focus, arrived) {
    const { pen } = this;
    const image = /** @type {OffscreenCanvas} */ (this.strips.get(column)?.image);
    const [stripes, pitch] = [column.picture.hidden && hatching(pen), column.width / image.width];
    column.lanes.forEach((lane, row) => {
      const { top, height } = stripOf(lane);
      pen.globalAlpha = arrived * this.brightness(column, row, focus);
      pen.save();
      pen.beginPath();
      pen.roundRect(column.left, top, column.width, height, height > 8 ? 3 : 0);
      pen.clip();
      if (stripes) {
        pen.fillStyle = stripes;
        pen.fill();
      }
      pen.drawImage(image, 0, row, image.width, 1, column.left, top, column.width, height);
      pen.fillStyle = colour("card");
      for (let at = 1; pitch > 6.5 && at < image.width; at++)
        pen.fillRect(Math.round(column.left + at * pitch), top, 1, height);
      pen.restore();
    });
    if (column.kind !== "attention" || pitch < 14) return;
    Object.assign(pen, { globalAlpha: arrived, fillStyle: colour("ink") });
    textsOf(column.picture.columns).forEach((key, at) => {
      pen.fillText(key, column.left + (at + 0.5) * pitch, column.band.lanesTop - 6, pitch - 2);
    });
  }

  /** @type {(column: Column, focus: Focus, arrived: number) => void} */
  ribbons(column, focus, arrived) {
    const { pen } = this;
    pen.strokeStyle = colour("attention");
    column.lanes.forEach((query, row) => {
      const isFocus = focus?.band === column.band && focus.row === row;
      const emphasis = isFocus
        ? 1.7
        : focus
          ? 0.1
          : column.lanes.length > 30 && row !== column.band.chosen
            ? 0.5
            : 1;
      column.keyLanes.forEach((key, at) => {
        const weight = weightOf(column, row, at);
        if (weight < FAINTEST) return;
        pen.globalAlpha = Math.min(1, arrived * emphasis * (0.06 + 0.45 * weight ** 0.8));
        pen.lineWidth = 0.6 + weight * Math.max(stripOf(query).height * 0.55, isFocus ? 6 : 0);
        this.curve(column.left, key.middle, column.left + column.width - 1, query.middle);
      });
    });
  }

  /**
   * A labelled arrow that runs under some columns.
   * @type {(from: number, to: number, y: number, rise: number, label: string) => void}
   */
  detour(from, to, y, rise, label) {
    const { pen } = this;
    Object.assign(pen, {
      strokeStyle: colour("residual", 0.8),
      fillStyle: colour("residual"),
      lineWidth: 1.5,
    });
    const [middle, half] = [(from + to) / 2, pen.measureText(label).width / 2 + 6];
    pen.beginPath();
    pen.moveTo(from, y - rise);
    pen.arcTo(from, y, to, y, 7);
    pen.lineTo(middle - half, y);
    pen.moveTo(middle + half, y);
    pen.arcTo(to, y, to, y - rise, 7);
    pen.lineTo(to, y - rise);
    pen.moveTo(to - 4, y - rise + 4);
    pen.lineTo(to, y - rise);
    pen.lineTo(to + 4, y - rise + 4);
    pen.stroke();
    pen.fillText(label, middle, y + 4);
  }

  /** @type {(from: Column, to: Column) => void} */
  shortcut(from, to) {
    const [start, end] = [from.left + from.width * 0.7, to.left + to.width * 0.35];
    this.detour(
      start,
      end,
      to.band.bottom + 13,
      11,
      end - start > 130 ? "residual stream" : "residual",
    );
  }

  /** The encoder's output is where cross-attention's keys and values come from. */
  handOver() {
    const { pen } = this;
    const [encoder, decoder] = this.bands;
    const output = encoder.columns[encoder.columns.length - 1];
    const readers = decoder.columns.filter((column) => column.picture.rows.stack === encoder.stack);
    const [x, y] = [output.left + output.width / 2, decoder.top - 1];
    pen.setLineDash([4, 3]);
    for (const { left, width, picture } of readers) {
      Object.assign(pen, { strokeStyle: colour(picture.role), lineWidth: 1.5 });
      pen.beginPath();
      pen.moveTo(x, encoder.bottom + 2);
      pen.arcTo(x, y, left, y, 8);
      pen.lineTo(left + width / 2, y);
      pen.lineTo(left + width / 2, y + 7);
      pen.stroke();
    }
    pen.setLineDash([]);
  }

  /** @param {Band} band From the chosen token's final vector to each candidate. */
  fan(band) {
    const { pen } = this;
    pen.strokeStyle = colour("output");
    for (const { x, y, probability } of this.candidates) {
      pen.globalAlpha = 0.3 + 0.5 * (probability || 0) ** 0.5;
      pen.lineWidth = 1 + 14 * (probability || 0);
      this.curve(band.right, band.lanes[band.chosen].middle, x, y);
    }
    pen.globalAlpha = 1;
  }
}
