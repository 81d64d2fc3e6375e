// The canvas of an open layer: lanes, strips and ribbons.

import { FONT, textsOf, widest } from "../axes.js";
import { Raster, valueAt } from "../cells.js";
import { colour, hatching } from "../colours.js";
import { clamp, density } from "../dom.js";
import { drawPatch } from "../overlay/photo.js";
import { stripOf } from "./lanes.js";
import { cellsOf, groupsOf, sourcesOf } from "./layout.js";
import { curve, nameTrunk, paintFan, paintHandOver, paintTrunk, paintWires } from "./wires.js";

/** @typedef {import("./layout.js").PlacedBand} Band */
/** @typedef {import("./layout.js").PlacedColumn} Column */
/** @typedef {{band: Band, row: number} | null} Focus */

export const FAINTEST = 0.015;
const DIMMED = 0.2;
const LINE = 11; // the least room that a label needs
const [SLANTED_HEIGHT, CLEAR_OF_WIRE] = [36, 20];

/** @type {(column: Column, row: number, key: number) => number} */
export const weightOf = (column, row, key) => valueAt(column.picture, { row, column: key }) || 0;

/** @param {number} along From 0 to 1. How far a ribbon has moved from one lane to the other. */
export const eased = (along) => along * along * (3 - 2 * along);

/** @type {(pen: Pen, box: number[], fill: string, edge?: string) => void} */
export function card(pen, [left, top, width, height], fill, edge = "transparent") {
  Object.assign(pen, { fillStyle: fill, strokeStyle: edge, lineWidth: 1 });
  pen.beginPath();
  pen.roundRect(left, top, width, height, 7);
  pen.fill();
  pen.stroke();
}

/**
 * One row of a picture, as a strip in its lane.
 * @type {(pen: Pen, image: OffscreenCanvas, row: number, lane: Lane, left: number, width: number, stripes?: CanvasPattern | null) => void}
 */
export function paintStrip(pen, image, row, lane, left, width, stripes) {
  const [{ top, height }, pitch] = [stripOf(lane), width / image.width];
  pen.save();
  pen.beginPath();
  pen.roundRect(left, top, width, height, height > 8 ? 3 : 0);
  pen.clip();
  if (stripes) {
    pen.fillStyle = stripes;
    pen.fill();
  }
  pen.drawImage(image, 0, row, image.width, 1, left, top, width, height);
  pen.fillStyle = colour("card");
  for (let at = 1; pitch > 6.5 && at < image.width; at++)
    pen.fillRect(Math.round(left + at * pitch), top, 1, height);
  pen.restore();
}

export class Painter {
  /**
   * @param {Pen} pen
   * @param {Band[]} bands
   * @param {{x: number, y: number, probability: number}[]} candidates
   * @param {boolean} isBackward The picture is of gradients, which flow from right to left.
   */
  constructor(pen, bands, candidates, isBackward) {
    this.pen = pen;
    this.bands = bands;
    this.candidates = candidates;
    this.isBackward = isBackward;
    const columns = bands.flatMap((band) => band.columns);
    /** @type {Map<Column, {raster: Raster, image: OffscreenCanvas}>} */
    this.strips = new Map(
      columns.map((column) => {
        const raster = new Raster(column.picture, cellsOf(column).width * density(), Infinity);
        return [column, { raster, image: raster.image() }];
      }),
    );
  }

  /**
   * @param {Focus} focus The hovered lane.
   * @param {number} reached How many columns the data has passed through; a fraction is part of one.
   */
  paint(focus, reached) {
    const { pen, isBackward } = this;
    pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
    for (const band of this.bands) {
      this.backdrop(band);
      for (const column of band.columns) {
        const turn = isBackward ? this.strips.size + 1 - column.order : column.order;
        const arrived = 0.1 + 0.9 * clamp(reached - turn + 1, 0, 1);
        this.lanes(column, focus, arrived);
        pen.globalAlpha = arrived;
        paintWires(pen, column, isBackward);
        if (column.keyLanes.length) this.ribbons(column, focus, arrived);
        else this.cells(column, focus, arrived);
      }
      pen.globalAlpha = 1;
    }
    if (this.bands.length > 1) paintHandOver(pen, this.bands[0], this.bands[1], isBackward);
    const { right, lanes, chosen } = this.bands[this.bands.length - 1];
    const role = isBackward ? "gradient" : "output";
    if (isBackward || reached > this.strips.size)
      paintFan(pen, right, lanes[chosen].middle, this.candidates, role);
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
    if (!reader || this.isBackward) return DIMMED;
    if (column.order > reader.order || column.picture.role === "query") return DIMMED;
    return Math.min(1, DIMMED + 1.1 * Math.abs(weightOf(reader, focus.row, row)) ** 0.6);
  }

  /** @param {Band} band */
  backdrop(band) {
    const { pen } = this;
    for (const { left, right, members } of groupsOf(band)) {
      const branch = members.filter((column) => column.on_branch);
      if (!branch.length) continue;
      const top = band.trunkBottom + 14;
      const role = branch.some(({ kind }) => kind === "attention") ? "attention" : "mlp";
      const from = Math.max(left, branch[0].left - 10);
      card(pen, [from, top, right - from - 6, band.bottom - top + 6], colour(role, 0.06));
    }
    paintTrunk(pen, band);
    Object.assign(pen, { font: `600 12.5px ${FONT}`, textAlign: "center" });
    nameTrunk(pen, band, this.isBackward);
    for (const { kind, left, width, top, bottom } of band.columns) {
      // The other heads, stacked behind this one like cards.
      for (const depth of kind === "attention" ? [2, 1, 0] : []) {
        const box = [left + 2.5 * depth - 1, top - 2 + 2.5 * depth, width, bottom - top + 4];
        card(pen, box, colour("card"), colour("attention", 0.5 - 0.15 * depth));
      }
    }
  }

  /** @type {(column: Column, focus: Focus, arrived: number) => void} A token's way along the stream. */
  lanes(column, focus, arrived) {
    const source = sourcesOf(column).find((each) => !each.on_branch);
    if (column.on_branch || !source) return;
    const from = source.left + source.width;
    this.pen.fillStyle = colour("residual", 0.5);
    column.lanes.forEach(({ middle, height }, row) => {
      const thick = Math.min(3, height / 4);
      this.pen.globalAlpha = arrived * this.brightness(column, row, focus);
      this.pen.fillRect(from, middle - thick / 2, column.left - from, thick);
    });
  }

  /** @type {(column: Column, focus: Focus, arrived: number) => void} */
  cells(column, focus, arrived) {
    const { pen } = this;
    const image = /** @type {OffscreenCanvas} */ (this.strips.get(column)?.image);
    const stripes = column.picture.hidden && hatching(pen);
    const { left, width } = cellsOf(column);
    column.lanes.forEach((lane, row) => {
      pen.globalAlpha = arrived * this.brightness(column, row, focus);
      paintStrip(pen, image, row, lane, left, width, stripes);
    });
    Object.assign(pen, { globalAlpha: arrived, font: `12px ${FONT}` });
    if (column.kind === "attention") {
      this.keyNames(column);
      this.rowNames(column, left - 3, column.inset[0] - 4);
    } else if (this.isBackward && column === column.band.columns.find((each) => each.on_branch)) {
      this.rowNames(column, left - CLEAR_OF_WIRE, left - CLEAR_OF_WIRE);
    }
  }

  /** @type {(column: Column, right: number, room: number) => void} */
  rowNames({ band, lanes, picture: { rows } }, right, room) {
    Object.assign(this.pen, { textAlign: "right", fillStyle: colour("muted") });
    textsOf(rows).forEach((text, row) => {
      const at = { x: right, y: lanes[row].middle + 4 };
      const isShown = lanes[row].height > LINE || row === band.chosen;
      if (isShown) this.name(band, text, rows.places[row], at, LINE, room);
    });
  }

  /** @param {Column} column Under a grid. Labels that are wider than their cells are slanted. */
  keyNames(column) {
    const [{ pen }, { columns }, { left, width }] = [this, column.picture, cellsOf(column)];
    const [keys, pitch] = [textsOf(columns), width / columns.places.length];
    if (pitch < LINE) return;
    const isSlanted = !column.band.photo && widest(keys, 12) > pitch - 2;
    const slant = isSlanted ? Math.max(Math.asin(LINE / pitch), 0.6) : 0;
    const room = isSlanted ? SLANTED_HEIGHT / Math.sin(slant) : pitch - 2;
    Object.assign(pen, { fillStyle: colour("ink"), textAlign: isSlanted ? "right" : "center" });
    keys.forEach((key, at) => {
      pen.save();
      pen.translate(left + (at + 0.5) * pitch, column.bottom + (isSlanted ? 10 : 15));
      pen.rotate(-slant);
      this.name(column.band, key, columns.places[at], { x: 0, y: 4 }, LINE, room);
      pen.restore();
    });
  }

  /**
   * A token's label or a patch's thumbnail, aligned as the pen's text is.
   * @type {(band: Band, text: string, position: number, at: {x: number, y: number}, size: number, room: number) => void}
   */
  name({ photo }, text, position, { x, y }, size, room) {
    const { pen } = this;
    if (!photo || position < photo.first) return pen.fillText(text, x, y, room);
    const back = pen.textAlign === "left" ? 0 : pen.textAlign === "center" ? size / 2 : size;
    const box = { left: x - back, top: y - 0.8 * size, width: size - 1, height: size - 1 };
    drawPatch(pen, photo, position, box);
  }

  /**
   * From each query on the left to the keys that it reads, as on the Attention page.
   * @type {(column: Column, focus: Focus, arrived: number) => void}
   */
  ribbons(column, focus, arrived) {
    const { pen } = this;
    const reader = focus?.band === column.band ? focus.row : column.band.chosen;
    const [from, to] = [
      column.left + column.inset[0],
      column.left + column.width - column.inset[1],
    ];
    pen.strokeStyle = colour("attention");
    column.lanes.forEach((query, row) => {
      const emphasis = row === reader ? 1 : focus ? 0.06 : 0.16;
      column.keyLanes.forEach((key, at) => {
        const weight = weightOf(column, row, at);
        if (weight < FAINTEST) return;
        pen.globalAlpha = arrived * emphasis * (0.25 + 0.7 * weight ** 0.7);
        pen.lineWidth = 0.7 + weight * (row === reader ? 10 : 0.4 * stripOf(query).height);
        curve(pen, from, query.middle, to, key.middle);
      });
    });
    /** @type {(side: Side, lanes: Lane[], x: number, room: number, isLit: (at: number) => boolean) => void} */
    const label = (side, lanes, x, room, isLit) =>
      textsOf(side).forEach((text, at) => {
        const { middle, height } = lanes[at];
        if (height < 7.5 && !isLit(at)) return;
        const size = isLit(at) ? 12.5 : Math.min(12, height + 1);
        pen.font = `${isLit(at) ? 700 : 400} ${size}px ${FONT}`;
        pen.fillStyle = colour(isLit(at) ? "ink" : "muted");
        this.name(column.band, text, side.places[at], { x, y: middle + size / 3 }, size, room - 6);
      });
    Object.assign(pen, { globalAlpha: arrived, textAlign: "right" });
    label(column.picture.rows, column.lanes, from - 3, column.inset[0], (at) => at === reader);
    pen.textAlign = "left";
    const isRead = (/** @type {number} */ at) => weightOf(column, reader, at) > 0.2;
    label(column.picture.columns, column.keyLanes, to + 3, column.inset[1], isRead);
  }
}
