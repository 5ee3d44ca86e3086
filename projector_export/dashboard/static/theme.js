// The canvases' colours, as [red, green, blue]. Those of the items come with their columns.

export const THEMES = {
  light: { ground: [255, 255, 255], faint: [222, 222, 222], ink: [33, 33, 33], accent: [230, 81, 0] },
  dark: { ground: [36, 36, 36], faint: [72, 72, 72], ink: [255, 255, 255], accent: [255, 167, 38] },
};

export const css = (color, opacity = 1) => `rgb(${color.join(" ")} / ${opacity})`;
