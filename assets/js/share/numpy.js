// NumPy's files: .npy for one array, and .npz, a zip of those, for several.

/** @typedef {{name: string, shape: number[], values: Float32Array | Float64Array}} NamedArray */

const encoded = (/** @type {string} */ text) => new TextEncoder().encode(text);
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Uint8Array} bytes */
const crc32 = (bytes) =>
  ~bytes.reduce((crc, byte) => (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 255], ~0) >>> 0;

/** @type {(size: number, ...numbers: number[]) => number[]} Little-endian, `size` bytes each. */
const bytesOf = (size, ...numbers) =>
  numbers.flatMap((number) => Array.from({ length: size }, (_, at) => (number >>> (8 * at)) & 255));

/** @param {NamedArray} array */
function npy({ shape, values }) {
  const about = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${shape},)}`;
  const header = `${about.padEnd(64 * Math.ceil((about.length + 11) / 64) - 11)}\n`;
  const start = [0x93, ...encoded("NUMPY"), 1, 0, ...bytesOf(2, header.length), ...encoded(header)];
  const file = new Uint8Array(start.length + values.byteLength);
  file.set(start);
  file.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), start.length);
  return file;
}

/** @param {NamedArray[]} arrays */
function npz(arrays) {
  const [VERSION, UTF8_NAMES, STORED, FIRST_DAY] = [20, 0x800, 0, 33];
  const [files, listing, taken] = [
    /** @type {BlobPart[]} */ ([]),
    /** @type {number[]} */ ([]),
    new Set(),
  ];
  let offset = 0;
  for (const [at, array] of arrays.entries()) {
    const wanted = array.name.replace(/[/\\]/g, "_");
    const [name, file] = [
      encoded(`${taken.has(wanted) ? `${wanted} ${at}` : wanted}.npy`),
      npy(array),
    ];
    taken.add(wanted);
    const about = [
      ...bytesOf(2, VERSION, UTF8_NAMES, STORED, 0, FIRST_DAY),
      ...bytesOf(4, crc32(file), file.length, file.length),
      ...bytesOf(2, name.length, 0),
    ];
    const header = new Uint8Array([...bytesOf(4, 0x04034b50), ...about, ...name]);
    files.push(header, file);
    listing.push(...bytesOf(4, 0x02014b50), ...bytesOf(2, VERSION), ...about);
    listing.push(...bytesOf(2, 0, 0, 0), ...bytesOf(4, 0, offset), ...name);
    offset += header.length + file.length;
  }
  const end = [
    ...bytesOf(4, 0x06054b50, 0),
    ...bytesOf(2, arrays.length, arrays.length),
    ...bytesOf(4, listing.length, offset),
    ...bytesOf(2, 0),
  ];
  return new Blob([...files, new Uint8Array([...listing, ...end])]);
}

/** @type {(arrays: NamedArray[]) => [string, Blob]} The file's ending, and the file. */
export const numpyOf = (arrays) =>
  arrays.length === 1 ? ["npy", new Blob([npy(arrays[0])])] : ["npz", npz(arrays)];
