import {
  around,
  ball,
  bothSides,
  boulder,
  box,
  cone,
  drum,
  gem,
  hoop,
  type Model,
  orb,
  prism,
  QUARTER,
  rod,
  shifted,
  spike,
  tilted,
} from './kit.ts';
import { paint } from './paint.ts';

const trunk = prism(6, 0.65);

export const pine: Model = [
  trunk(paint.darkWood, [0, 0.3, 0], [0.32, 0.6, 0.32]),
  cone(paint.darkLeaf, [0, 0.95, 0], [1.4, 1, 1.4], { sway: 0.015 }),
  cone(0x33984f, [0, 1.45, 0], [1.1, 0.9, 1.1], { sway: 0.035, turn: [0, 0.4, 0] }),
  cone(0x4fb356, [0, 1.92, 0], [0.74, 0.78, 0.74], { sway: 0.06 }),
];

export const oak: Model = [
  trunk(paint.darkWood, [0, 0.45, 0], [0.36, 0.9, 0.36]),
  boulder(0x55b445, [0, 1.35, 0], [1.25, 1.05, 1.25], { sway: 0.035 }),
  ball(paint.paleLeaf, [0.22, 1.78, 0.12], 0.72, { sway: 0.06 }),
  ball(paint.leaf, [-0.42, 1.08, 0.25], 0.68, { sway: 0.03 }),
  ...around(4, (index) => [ball(paint.red, [0.58, 1.25 + (index % 2) * 0.3, 0], 0.15, { sway: 0.035 })]),
];

export const palm: Model = [
  ...[0, 1, 2, 3].map((step) =>
    prism(6, 1.25)(
      step % 2 ? paint.wood : 0x9c6637,
      [step * step * 0.03, 0.22 + step * 0.42, 0],
      [0.22, 0.46, 0.22],
      {
        turn: [0, 0, -step * 0.12],
        sway: step * 0.012,
      },
    ),
  ),
  ...shifted(
    around(7, (index) => [
      gem(index % 2 ? paint.paleLeaf : 0x55b445, [0.36, 0.1, 0], [0.9, 0.1, 0.4], {
        turn: [0, 0, 0.25],
        sway: 0.05,
      }),
      gem(paint.leaf, [0.78, 0.02, 0], [0.7, 0.08, 0.32], { turn: [0, 0, -0.6], sway: 0.08 }),
    ]),
    [0.33, 1.72, 0],
  ),
  ...shifted(
    around(3, () => [ball(paint.darkWood, [0.14, 0, 0], 0.19, { sway: 0.04 })]),
    [0.33, 1.62, 0],
  ),
];

export const rock: Model = [
  boulder(0x9fa3b5, [-0.04, 0.28, 0], [0.92, 0.82, 0.84], { turn: [0.3, 0.2, 0.1] }),
  boulder(paint.darkStone, [0.34, 0.1, 0.26], 0.42, { turn: [1, 0, 0.4] }),
  ball(paint.stone, [-0.32, 0.06, 0.36], 0.26),
];

export const pillar: Model = [
  box(paint.stone, [0, 0.09, 0], [0.82, 0.18, 0.82]),
  drum(paint.paleStone, [0, 0.24, 0], [0.7, 0.14, 0.7]),
  drum(paint.paleStone, [0, 0.75, 0], [0.52, 1, 0.52]),
  drum(0xd3cbbb, [0.03, 1.36, 0], [0.52, 0.3, 0.52], { turn: [0.1, 0.3, 0.16] }),
  ball(paint.leaf, [0.2, 0.3, 0.22], [0.36, 0.26, 0.36]),
  ball(paint.paleLeaf, [-0.08, 1.52, 0.08], [0.34, 0.12, 0.3]),
];

const scallop = (colour: number, rib: number): Model => [
  orb(colour, [0.3, 0, 0], [0.62, 0.14, 0.66]),
  box(colour, [0.02, 0, 0], [0.14, 0.08, 0.32]),
  ...[-2, -1, 0, 1, 2].flatMap((index) =>
    tilted([ball(rib, [0.36, 0, 0], [0.56, 0.13, 0.2])], [0, index * 0.29, 0]),
  ),
];

export const shell: Model = [
  ...shifted(scallop(0xf7c9d4, 0xe98fb0), [-0.28, 0.07, 0]),
  ...shifted(tilted(scallop(0xc77fd6, 0xb267c9), [0, 0, 1.5]), [-0.28, 0.1, 0]),
  orb(0xfff2c4, [0.04, 0.24, 0], 0.27, { glow: 0.7 }),
];

const hull = (length: number): Model => [
  box(paint.darkWood, [0, 0.08, 0], [length, 0.16, 0.6]),
  ...bothSides((side) =>
    [0, 1, 2].map((plank) =>
      box(
        plank % 2 ? paint.wood : 0x96602f,
        [plank * 0.04, 0.2 + plank * 0.19, side * (0.32 + plank * 0.06)],
        [length - plank * 0.1, 0.18, 0.08],
        { turn: [side * 0.3, 0, 0] },
      ),
    ),
  ),
];

export const wreckBow: Model = tilted(
  [
    ...shifted(hull(0.7), [-0.15, 0, 0]),
    ...bothSides((side) => [
      box(0x96602f, [0.42, 0.42, side * 0.21], [0.68, 0.52, 0.08], { turn: [0, side * 0.7, 0] }),
    ]),
    rod(paint.paleWood, [0.8, 0.78, 0], [0.09, 0.7, 0.09], { turn: [0, 0, -1.1] }),
    box(paint.paleWood, [0.05, 0.42, 0], [0.5, 0.05, 0.66]),
  ],
  [0.18, 0, 0.2],
);

export const wreckStern: Model = tilted(
  [
    ...hull(0.95),
    box(0x96602f, [-0.42, 0.42, 0], [0.12, 0.8, 0.86]),
    box(paint.paleWood, [-0.2, 0.62, 0], [0.5, 0.06, 0.8]),
    rod(paint.darkWood, [0.12, 0.95, 0], [0.11, 1.7, 0.11]),
    rod(paint.darkWood, [0.12, 1.58, 0], [0.06, 1, 0.06], { turn: [QUARTER, 0, 0] }),
    box(paint.cloth, [0.17, 1.3, 0.18], [0.03, 0.56, 0.5], { sway: 0.04 }),
    box(paint.cloth, [0.17, 1.42, -0.25], [0.03, 0.32, 0.34], { sway: 0.04 }),
  ],
  [-0.16, 0, -0.1],
);

export const fence: Model = [
  ...[-0.38, 0, 0.38].map((x) =>
    box(paint.paleWood, [x, 0.34, 0], [0.16, 0.7 - x * 0.15, 0.1], { turn: [0, 0, x * 0.2] }),
  ),
  box(paint.wood, [0, 0.5, 0.07], [1, 0.1, 0.06], { turn: [0, 0, 0.06] }),
  box(paint.wood, [0, 0.22, 0.07], [1, 0.1, 0.06], { turn: [0, 0, -0.05] }),
];

export const vine: Model = around(5, (index) => [
  hoop(0x1f6b45, [0.24, 0.03, 0], [0.42, 0.7, 0.42], { turn: [1.1, index, 0] }),
  gem(index % 2 ? paint.darkLeaf : 0x2f9a63, [0.38, 0.12, 0.12], [0.36, 0.08, 0.24], {
    turn: [0.2, 0, 0.4],
    sway: 0.02,
  }),
]);

export const spikyBush: Model = [
  boulder(0x63386e, [0, 0.28, 0], [0.72, 0.62, 0.72]),
  ...around(7, () => [spike(0xffd9e8, [0.44, 0.3, 0], [0.13, 0.34, 0.13], { turn: [0, 0, -1.35] })]),
  ...around(4, () => [
    spike(0xff7fa8, [0.22, 0.62, 0], [0.13, 0.36, 0.13], { turn: [0, 0, -0.55], glow: 0.3 }),
  ]),
];

export const geyser: Model = [
  prism(7, 0.5)(0x6e6270, [0, 0.17, 0], [1, 0.34, 1]),
  drum(0xff8a3c, [0, 0.33, 0], [0.36, 0.04, 0.36], { glow: 1 }),
  ...around(5, (index) => [ball(0x8a7a80, [0.27, 0.33, 0], 0.18 + (index % 2) * 0.06)]),
];

export const chalice: Model = [
  drum(paint.paleStone, [0, 0.06, 0], [0.7, 0.12, 0.7]),
  cone(paint.gold, [0, 0.26, 0], [0.4, 0.28, 0.4], { glow: 0.2 }),
  rod(paint.gold, [0, 0.42, 0], [0.1, 0.3, 0.1], { glow: 0.2 }),
  prism(8, 2.2)(paint.gold, [0, 0.68, 0], [0.24, 0.3, 0.24], { glow: 0.25 }),
  drum(0x7dffd9, [0, 0.83, 0], [0.43, 0.02, 0.43], { glow: 1 }),
];

export const tuft: Model = around(3, (index) => [
  prism(3, 0)(0x7ccb52, [0.06, 0.1, 0], [0.09, 0.22 + index * 0.05, 0.09], {
    turn: [0, 0, -0.35],
    sway: 0.02,
  }),
]);

export const flowers: Model = around(3, (index) => [
  gem(paint.white, [0.1 + index * 0.05, 0.1 + index * 0.02, 0], [0.15, 0.08, 0.15], {
    tinted: true,
    sway: 0.02,
    glow: 0.12,
  }),
]);

export const gull: Model = [
  gem(paint.white, [0, 0, 0], [0.5, 0.14, 0.16]),
  ...bothSides((side) => [
    gem(paint.white, [0, 0.05, side * 0.26], [0.22, 0.03, 0.56], { turn: [-side * 0.3, -side * 0.2, 0] }),
    gem(paint.darkStone, [-0.08, 0.1, side * 0.54], [0.13, 0.03, 0.3], {
      turn: [side * 0.3, -side * 0.5, 0],
    }),
  ]),
];
