// Finding the number under the pointer, or under the arrow keys, in the overview.

import { describeCell, explaining, findCell } from "../cells.js";
import { clamp } from "../dom.js";
import { hovered } from "../hover.js";
import { stripOf } from "./lanes.js";
import { cellsOf } from "./layout.js";
import { eased, FAINTEST, weightOf } from "./paint.js";

/** @typedef {import("./layout.js").PlacedColumn} Column */
/** @typedef {{order: number, row: number, column: number}} Place */

/** @param {Column} column */
const isRibbons = (column) => column.keyLanes.length > 0;

/**
 * The strongest ribbon that passes through a point.
 * @type {(column: Column, x: number, y: number) => {row: number, column: number} | null}
 */
function ribbonAt(column, x, y) {
  const [before, after] = column.inset;
  const along = eased(clamp((x - column.left - before) / (column.width - before - after), 0, 1));
  let [best, bestWeight] = [/** @type {{row: number, column: number} | null} */ (null), FAINTEST];
  for (const [row, query] of column.lanes.entries()) {
    for (const [at, key] of column.keyLanes.entries()) {
      const weight = weightOf(column, row, at);
      const distance = Math.abs(query.middle + (key.middle - query.middle) * along - y);
      if (weight > bestWeight && distance < 3 + (weight * stripOf(query).height) / 2) {
        [best, bestWeight] = [{ row, column: at }, weight];
      }
    }
  }
  return best;
}

/**
 * @param {import("./paint.js").Painter} painter
 * @param {Send} send
 * @returns {Surface<Place>}
 */
export function surfaceOf(painter, send) {
  const columns = painter.bands.flatMap((band) => band.columns);
  const columnOf = (/** @type {Place} */ { order }) =>
    columns[clamp(order - 1, 0, columns.length - 1)];
  const countIn = (/** @type {Column} */ column) => column.picture.columns.places.length;
  return {
    at(x, y) {
      const column = columns.find(
        ({ left, width, top, bottom }) =>
          left - 3 <= x && x < left + width + 3 && top <= y && y < bottom,
      );
      if (!column) return null;
      if (isRibbons(column)) {
        const ribbon = ribbonAt(column, x, y);
        return ribbon && { order: column.order, ...ribbon };
      }
      const row = column.lanes.findIndex(({ top, height }) => top <= y && y < top + height);
      const { left, width } = cellsOf(column);
      if (x < left - 3) return null;
      const place = painter.strips
        .get(column)
        ?.raster.at((x - left) / width, (row + 0.5) / column.lanes.length);
      return row < 0 || !place ? null : { order: column.order, ...place };
    },
    moved(from, down, across) {
      const start = from ?? { order: 1, row: painter.bands[0].chosen, column: 0 };
      let [column, at] = [columnOf(start), start.column + across];
      // Past either end of a strip, or with Shift, the cursor goes on to the next stage.
      if (at < 0 || at >= countIn(column) || Math.abs(across) > 1) {
        column = columnOf({ ...start, order: start.order + Math.sign(across) });
        at = across === -1 ? countIn(column) - 1 : 0;
      }
      return {
        order: column.order,
        row: clamp(start.row + down, 0, column.lanes.length - 1),
        column: at,
      };
    },
    box(place) {
      const column = columnOf(place);
      const { top, height } = stripOf(column.lanes[place.row]);
      if (isRibbons(column)) return { left: column.left + column.inset[0], top, width: 4, height };
      const cells = cellsOf(column);
      const width = cells.width / countIn(column);
      return { left: cells.left + place.column * width, top, width, height };
    },
    describe: (place) => describeCell(columnOf(place).picture, place),
    press: (place) => send(explaining(columnOf(place).picture, place)),
    find(cell) {
      for (const { picture, order } of columns) {
        const place = findCell(picture, cell);
        if (place) return { order, ...place };
      }
      return null;
    },
    visit(place) {
      const rows = place && columnOf(place).picture.rows;
      hovered.publish(place && rows && { stack: rows.stack, position: rows.places[place.row] });
    },
  };
}
