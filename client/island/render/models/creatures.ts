import {
  around,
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
  shifted,
  spike,
} from './kit.ts';
import { paint } from './paint.ts';

/** Enemies show some of their own colour, so that they read on the darkest night. */
const hide = { tinted: true, glow: 0.45 } as const;
const SHADE = 0xbdb0b0;
const EYE = 0xfff7c2;
const thorn = prism(3, 0);

const eye = (x: number, y: number, z: number, size: number, sway = 0): Model => [
  gem(EYE, [x, y, z], size, { glow: 1.3, sway }),
  gem(paint.ink, [x + size * 0.26, y + size * 0.12, z], size * 0.55, { sway }),
];

export const crab: Model = [
  drum(SHADE, [0, 0.18, 0], [0.54, 0.12, 0.7], hide),
  prism(8, 0.55)(paint.white, [0, 0.31, 0], [0.6, 0.16, 0.76], hide),
  ...bothSides((side) => [
    ...eye(0.22, 0.48, side * 0.13, 0.2),
    ball(paint.white, [0.38, 0.28, side * 0.38], [0.32, 0.26, 0.28], { ...hide, stride: side * 0.05 }),
    ...[0.43, 0.28].map((z) =>
      thorn(paint.white, [0.6, 0.3, side * z], [0.15, 0.26, 0.17], {
        ...hide,
        turn: [0, 0, -QUARTER],
        stride: side * 0.05,
      }),
    ),
    ...[-1, 0, 1].map((leg) =>
      thorn(SHADE, [leg * 0.17 - 0.06, 0.13, side * 0.44], [0.12, 0.36, 0.12], {
        ...hide,
        turn: [side * 2.1, 0, -leg * 0.4],
        stride: (leg ? side : -side) * 0.09,
      }),
    ),
  ]),
];

export const eel: Model = [
  ...[0, 1, 2, 3].flatMap((joint) => {
    const [x, y, sway] = [0.1 - joint * 0.24, joint ? 0.15 : 0.3, 0.07 + joint * 0.025];
    return [
      ball(joint % 2 ? SHADE : paint.white, [x, y, 0], [0.42, 0.34 - joint * 0.05, 0.3 - joint * 0.045], {
        ...hide,
        sway,
      }),
      thorn(0xfff05a, [x - 0.06, y + 0.22 - joint * 0.025, 0], [0.26, 0.24, 0.06], { glow: 1, sway }),
    ];
  }),
  ball(paint.white, [0.3, 0.56, 0], [0.5, 0.32, 0.34], { ...hide, sway: 0.03 }),
  gem(paint.cloth, [0.42, 0.42, 0], [0.4, 0.1, 0.24], { glow: 0.3, turn: [0, 0, -0.35], sway: 0.03 }),
  ...bothSides((side) => eye(0.36, 0.7, side * 0.12, 0.16, 0.03)),
];

export const starfish: Model = [
  ball(paint.white, [0, 0.2, 0], [0.46, 0.3, 0.46], hide),
  ...around(5, (arm) => [
    spike(paint.white, [0.38, 0.17, 0], [0.26, 0.54, 0.4], {
      ...hide,
      turn: [0, 0, -1.5],
      stride: arm % 2 ? 0.03 : -0.03,
    }),
    gem(paint.cloth, [0.32, 0.27, 0], 0.11, { glow: 0.8 }),
  ]),
  ...eye(0, 0.4, 0, 0.3),
];

export const boss: Model = [
  orb(paint.white, [-0.15, 1.35, 0], [1.5, 1.7, 1.4], { ...hide, turn: [0, 0, 0.25], sway: 0.03 }),
  orb(SHADE, [0.05, 0.65, 0], [1.3, 0.8, 1.3], hide),
  ...bothSides((side) => [
    orb(EYE, [0.52, 1.12, side * 0.33], 0.42, { glow: 1.3 }),
    gem(0xc21030, [0.7, 1.15, side * 0.36], [0.14, 0.32, 0.14], { glow: 0.6 }),
    box(paint.ink, [0.6, 1.36, side * 0.33], [0.2, 0.1, 0.48], { turn: [-side * 0.45, 0, 0] }),
    spike(paint.cloth, [0.68, 0.62, side * 0.15], [0.14, 0.3, 0.14], { turn: [Math.PI, 0, 0], glow: 0.4 }),
  ]),
  ...around(
    8,
    (arm) => {
      const stride = arm % 2 ? 0.08 : -0.08;
      return [
        ball(paint.white, [0.72, 0.26, 0], [0.72, 0.42, 0.4], { ...hide, stride }),
        ball(SHADE, [1.14, 0.24, 0], [0.46, 0.3, 0.28], { ...hide, stride: stride * 1.5, sway: 0.06 }),
        cone(0xffa8d9, [1.38, 0.52, 0], [0.22, 0.56, 0.22], {
          glow: 0.6,
          turn: [0, 0, -0.3],
          stride: stride * 2,
          sway: 0.1,
        }),
      ];
    },
    Math.PI / 8,
  ),
  ...shifted(
    [
      drum(paint.gold, [0, 0, 0], [0.74, 0.2, 0.74], { glow: 0.5 }),
      ...around(6, () => [spike(paint.gold, [0.3, 0.24, 0], [0.2, 0.32, 0.2], { glow: 0.5 })]),
    ],
    [-0.28, 2.2, 0],
  ),
];

/** Worn once for each tier past the first, so that strength does not show by colour alone. */
export const crest: Model = [spike(0x5a2a8c, [0, 0.12, 0], [0.2, 0.3, 0.2], { glow: 0.5 })];
