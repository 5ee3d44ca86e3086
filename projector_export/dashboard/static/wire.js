// The reverse of wire.py.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  // A reviver would be called for each of a million labels.
  const withArrays = (value) => {
    if (value.$array) return new ARRAYS[value.$array](buffer, 4 + length + value.offset, value.length);
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      if (value[key] && typeof value[key] === "object") value[key] = withArrays(value[key]);
    }
    return value;
  };
  return withArrays(JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))));
}
