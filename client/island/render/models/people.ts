import {
  arc,
  ball,
  bothSides,
  box,
  cone,
  drum,
  gem,
  type Model,
  orb,
  prism,
  QUARTER,
  rod,
  shifted,
  spike,
} from './kit.ts';
import { paint } from './paint.ts';

const dyed = { tinted: true, glow: 0.25 } as const;
const forward = { turn: [0, 0, -QUARTER] } as const;

export const keeper: Model = [
  prism(8, 0.7)(paint.white, [0, 0.42, 0], [0.56, 0.48, 0.58], dyed),
  drum(paint.darkWood, [0, 0.33, 0], [0.54, 0.07, 0.56]),
  box(paint.wood, [-0.27, 0.5, 0], [0.2, 0.32, 0.34]),
  drum(paint.cloth, [-0.28, 0.7, 0], [0.15, 0.42, 0.15], { turn: [QUARTER, 0, 0] }),
  orb(paint.skin, [0.02, 0.88, 0], 0.54, { glow: 0.25 }),
  ...bothSides((side) => [
    ball(paint.ink, [0.26, 0.9, side * 0.1], [0.06, 0.11, 0.07]),
    box(paint.darkWood, [0.03, 0.09, side * 0.13], [0.25, 0.18, 0.16], { stride: side * 0.16 }),
  ]),
  ball(paint.skin, [0.05, 0.46, -0.34], 0.16, { stride: 0.1, glow: 0.25 }),
];

export const cap: Model = [
  drum(paint.cloth, [-0.03, 1.05, 0], [0.56, 0.09, 0.56], { turn: [0, 0, 0.25], glow: 0.2 }),
  cone(paint.white, [-0.11, 1.27, 0], [0.52, 0.42, 0.52], { ...dyed, turn: [0, 0, 0.38] }),
  ball(paint.cloth, [-0.2, 1.48, 0], 0.15, { glow: 0.2, sway: 0.02 }),
];

export const helmet: Model = [
  orb(paint.steel, [-0.04, 1.01, 0], [0.6, 0.48, 0.62], { glow: 0.15 }),
  ball(paint.white, [-0.08, 1.3, 0], [0.5, 0.26, 0.12], dyed),
];

export const chestplate: Model = [
  prism(8, 0.8)(paint.steel, [0.02, 0.52, 0], [0.56, 0.28, 0.57], { glow: 0.15 }),
  ...bothSides((side) => [ball(paint.gold, [0, 0.64, side * 0.28], [0.26, 0.17, 0.22])]),
];

export const shield: Model = [
  drum(paint.steel, [0.1, 0.48, -0.42], [0.54, 0.06, 0.54], { turn: [QUARTER, 0, 0.4] }),
  drum(paint.white, [0.11, 0.48, -0.44], [0.4, 0.08, 0.4], { ...dyed, turn: [QUARTER, 0, 0.4] }),
];

/** A weapon points forward from the right hand, and swings about the middle of the body. */
const held = (parts: Model): Model =>
  shifted([ball(paint.skin, [0, 0, 0], 0.17, { glow: 0.25 }), ...parts], [0.2, 0.52, 0.33]);

export const fist = held([]);

export const axe = held([
  rod(paint.wood, [0.24, 0, 0], [0.07, 0.72, 0.07], forward),
  prism(4, 1.9)(paint.steel, [0.5, 0, -0.12], [0.24, 0.3, 0.08], { turn: [-QUARTER, 0, 0], glow: 0.25 }),
]);

export const sword = held([
  box(paint.gold, [0.12, 0, 0], [0.07, 0.08, 0.32], { glow: 0.25 }),
  box(paint.steel, [0.46, 0, 0], [0.62, 0.04, 0.14], { glow: 0.35 }),
  gem(paint.steel, [0.77, 0, 0], [0.3, 0.04, 0.14], { glow: 0.35 }),
]);

export const bow = held([
  arc(paint.paleWood, [-0.04, 0, -0.18], [0.86, 0.6, 0.9], { turn: [QUARTER, 0, -QUARTER], glow: 0.2 }),
  box(paint.cloth, [-0.04, 0, -0.18], [0.02, 0.02, 0.84], { glow: 0.4 }),
]);

export const trident = held([
  rod(paint.gold, [0.25, 0, 0], [0.06, 1.1, 0.06], { ...forward, glow: 0.3 }),
  box(paint.gold, [0.78, 0, 0], [0.07, 0.06, 0.38], { glow: 0.3 }),
  ...[-0.16, 0, 0.16].map((z) =>
    spike(paint.crystal, [z ? 0.95 : 1, 0, z], [0.11, z ? 0.32 : 0.44, 0.11], { ...forward, glow: 0.9 }),
  ),
]);

export const arrow: Model = [
  box(paint.cloth, [0, 0, 0], [0.56, 0.04, 0.04], { glow: 0.6 }),
  spike(paint.steel, [0.33, 0, 0], [0.13, 0.18, 0.13], { ...forward, glow: 0.6 }),
  gem(paint.red, [-0.25, 0, 0], [0.22, 0.04, 0.18], { glow: 0.6 }),
];
