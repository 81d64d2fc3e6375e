// From the bytes that Python sends to a description.

/**
 * The other half of `pack` in transformer/ui/bridge.py.
 * @param {Uint8Array} bytes
 */
export function unpack(bytes) {
  const end = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(4, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(8, end)), (_, value) => {
    if (!value?.$array) return value;
    const aligned = new Uint8Array(bytes.subarray(end + value.at, end + value.at + value.bytes));
    return value.$array === "f32" ? new Float32Array(aligned.buffer) : aligned;
  });
}
