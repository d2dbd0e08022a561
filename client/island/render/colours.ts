import { Color } from 'three';

const linear = new Map<number, Color>();

/** The linear form of an sRGB number. It is shared, so do not change it. */
export function colourOf(hex: number): Color {
  let colour = linear.get(hex);
  if (!colour) {
    colour = new Color(hex);
    linear.set(hex, colour);
  }
  return colour;
}

export const glslColour = (hex: number): string =>
  `vec3(${colourOf(hex)
    .toArray()
    .map((channel) => channel.toFixed(4))})`;
