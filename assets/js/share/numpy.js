// NumPy's files: .npy for one array, and .npz, a zip of those, for several.

import { downloadZip } from "../vendor/client-zip.js";

/** @typedef {{name: string, shape: number[], values: Float32Array | Float64Array}} NamedArray */

const encoded = (/** @type {string} */ text) => new TextEncoder().encode(text);

/** @param {NamedArray} array */
function npy({ shape, values }) {
  const about = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${shape},)}`;
  const header = `${about.padEnd(64 * Math.ceil((about.length + 11) / 64) - 11)}\n`;
  const start = [0x93, ...encoded("NUMPY"), 1, 0, header.length, 0, ...encoded(header)];
  const file = new Uint8Array(start.length + values.byteLength);
  file.set(start);
  file.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), start.length);
  return file;
}

/** @param {NamedArray[]} arrays */
function npz(arrays) {
  const names = arrays.map(({ name }) => name.replace(/[/\\]/g, "_"));
  const files = names.map((name, at) => ({
    name: `${names.indexOf(name) < at ? `${name} ${at}` : name}.npy`,
    input: npy(arrays[at]),
  }));
  return downloadZip(files).blob();
}

/** @type {(arrays: NamedArray[]) => Promise<[string, Blob]>} The file's ending, and the file. */
export const numpyOf = async (arrays) =>
  arrays.length === 1 ? ["npy", new Blob([npy(arrays[0])])] : ["npz", await npz(arrays)];
