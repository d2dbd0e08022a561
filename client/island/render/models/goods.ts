import {
  around,
  ball,
  bothSides,
  boulder,
  box,
  drum,
  type Model,
  orb,
  prism,
  QUARTER,
  rod,
  shifted,
  tilted,
} from './kit.ts';
import { paint } from './paint.ts';

const disc = prism(14);
const upright = { turn: [0, 0, QUARTER] } as const;

export const coin: Model = [
  disc(0xffb81f, [0, 0, 0], [1, 0.16, 1], upright),
  disc(0xffee70, [0, 0, 0], [0.74, 0.2, 0.74], upright),
  box(0xffb81f, [0, 0, 0], [0.24, 0.4, 0.14]),
];

export const logs: Model = [...bothSides((side) => log(0, side * 0.24)), ...log(0.4, 0)];

function log(y: number, z: number): Model {
  return [
    drum(paint.wood, [0, y, z], [0.5, 0.9, 0.5], upright),
    drum(0xf5cf94, [0, y, z], [0.36, 0.93, 0.36], upright),
  ];
}

export const stones: Model = [
  boulder(0xc3c7d6, [0, 0, 0], [0.9, 0.75, 0.9], { turn: [0.3, 0.2, 0.1] }),
  boulder(0x9fa3b5, [0.4, -0.2, -0.2], 0.42),
];

export const potion: Model = [
  orb(0xff4f6d, [0, 0, 0], 0.8),
  drum(0xcdf1ff, [0, 0.45, 0], [0.28, 0.3, 0.28]),
  drum(paint.wood, [0, 0.65, 0], [0.22, 0.16, 0.22]),
  box(paint.white, [0.38, 0.04, 0], [0.06, 0.34, 0.11]),
  box(paint.white, [0.38, 0.04, 0], [0.06, 0.11, 0.34]),
];

export const watch: Model = [
  disc(paint.gold, [0, 0, 0], [1, 0.2, 1], upright),
  disc(paint.white, [0.02, 0, 0], [0.78, 0.2, 0.78], upright),
  box(paint.ink, [0.13, 0.14, 0], [0.02, 0.32, 0.06]),
  box(paint.ink, [0.13, 0, -0.1], [0.02, 0.06, 0.24]),
  ball(paint.gold, [0, 0.58, 0], 0.22),
];

export const bed: Model = [
  box(paint.wood, [0, 0.16, 0], [1.1, 0.12, 0.62]),
  box(paint.wood, [-0.55, 0.32, 0], [0.08, 0.6, 0.66]),
  box(paint.blue, [0.16, 0.3, 0], [0.76, 0.18, 0.64]),
  box(paint.white, [-0.36, 0.32, 0], [0.28, 0.2, 0.5]),
  ...around(2, () => bothSides((side) => [rod(paint.darkWood, [0.5, 0.06, side * 0.27], [0.1, 0.2, 0.1])])),
];

export const chest: Model = [
  box(paint.wood, [0, 0.22, 0], [0.64, 0.44, 0.94]),
  ...shifted(tilted([box(paint.darkWood, [0.3, 0.06, 0], [0.64, 0.14, 0.94])], [0, 0, 1.1]), [-0.3, 0.44, 0]),
  ...bothSides((side) => [box(paint.gold, [0, 0.22, side * 0.32], [0.68, 0.46, 0.1])]),
  boulder(0xffdd55, [0.02, 0.46, 0], [0.54, 0.36, 0.8]),
];

export const visor: Model = [
  drum(paint.steel, [0, 0, 0], [0.8, 0.6, 0.8]),
  orb(paint.steel, [0, 0.3, 0], 0.78),
  box(paint.ink, [0.34, 0.1, 0], [0.1, 0.11, 0.56]),
  box(paint.ink, [0.34, -0.1, 0], [0.1, 0.4, 0.12]),
  drum(paint.gold, [0, 0.26, 0], [0.85, 0.08, 0.85]),
  ball(paint.red, [-0.1, 0.78, 0], [0.7, 0.36, 0.18]),
];

export const cuirass: Model = [
  prism(6, 1.35)(paint.steel, [0, 0, 0], [0.42, 0.75, 0.66]),
  prism(6, 0.8)(paint.darkStone, [0, -0.48, 0], [0.54, 0.22, 0.82]),
  prism(6)(paint.gold, [0, -0.34, 0], [0.48, 0.09, 0.72]),
  drum(paint.ink, [0, 0.38, 0], [0.3, 0.04, 0.34]),
  ball(paint.blue, [0.24, 0.06, 0], [0.12, 0.28, 0.24]),
  ...bothSides((side) => [orb(paint.gold, [0, 0.28, side * 0.48], [0.42, 0.3, 0.36])]),
];
