// A colour, as [red, green, blue], for each entry of a legend. They all show on white and on near black.

const hex = (text) => text.split(" ").map((color) => color.match(/../g).map((part) => parseInt(part, 16)));
const CLASSES = hex(
  "3b7dd8 f28c1b 35a853 e03e3e 9467d0 9c6644 ee74c0 1fbfc9 c2bb1f 64748b " +
    "93bdf5 f7c07a 92d68a f59c94 c9adee d1a98a a8326e 12807a 7a8a1c 4a47b8",
);
const RAMP = hex("5b3a9e 3b6fc4 1fa3a8 6cc24a f2c012");
const REST = [160, 160, 160];

export function legendColors({ entries, rest, ordered }) {
  const colors = entries.map((_, index) =>
    ordered ? along(RAMP, index / (entries.length - 1 || 1)) : classColor(index),
  );
  return rest ? [...colors, REST] : colors;
}

export const css = (color, opacity = 1) => `rgb(${color.join(" ")} / ${opacity})`;

/** Past the end of the palette, each round mixes its colours with different partners. */
function classColor(index) {
  const round = Math.floor(index / CLASSES.length);
  return along([CLASSES[index % CLASSES.length], CLASSES[(index + 3 * round) % CLASSES.length]], 0.4);
}

function along(stops, share) {
  const place = share * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  return stops[low].map((value, channel) => Math.round(value + (stops[low + 1][channel] - value) * (place - low)));
}
