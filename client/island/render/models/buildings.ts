import {
  arc,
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

const shaft = prism(8, 0.82);
const lying = { turn: [0, 0, QUARTER] } as const;

const masonry = (level: number) =>
  level > 2
    ? { top: 1, face: 0x69708e, coping: 0x9aa2c0 }
    : { top: 0.8, face: 0xa9adc0, coping: paint.paleStone };

const stake = (x: number, height: number, width: number, colour: number): Model => [
  prism(6)(colour, [x, height / 2, 0], [width, height, width]),
  prism(6, 0)(0xf5cf94, [x, height + 0.12, 0], [width, 0.24, width]),
];

export function wallPost(level: number): Model {
  if (level === 1) {
    return [box(paint.stone, [0, 0.16, 0], [0.62, 0.32, 0.62]), ...stake(0, 0.88, 0.42, paint.wood)];
  }
  const { top, face, coping } = masonry(level);
  return [
    box(paint.darkStone, [0, 0.08, 0], [0.74, 0.16, 0.74]),
    box(face, [0, top / 2, 0], [0.62, top, 0.62]),
    box(face, [0, top, 0], [0.7, 0.12, 0.7]),
    ...around(4, () => [box(coping, [0.24, top + 0.13, 0.24], [0.22, 0.16, 0.22])]),
    ...(level > 2 ? [spike(paint.gold, [0, top + 0.3, 0], [0.3, 0.5, 0.3], { glow: 0.2 })] : []),
  ];
}

/** Reaches from a post to the edge of its tile. */
export function wallArm(level: number): Model {
  if (level === 1) {
    return [box(0xa3a3b0, [0.4, 0.13, 0], [0.2, 0.26, 0.52]), ...stake(0.34, 0.7, 0.33, 0x9c6637)];
  }
  const { top, face, coping } = masonry(level);
  return [
    box(face, [0.4, top * 0.4, 0], [0.2, top * 0.8, 0.46]),
    box(coping, [0.4, top * 0.8, 0], [0.2, 0.07, 0.52]),
  ];
}

const windows = (height: number, radius: number): Model =>
  around(4, () => [box(paint.flame, [radius, height, 0], [0.06, 0.22, 0.13], { glow: 1.2 })]);

const battlements = (height: number, radius: number, colour: number): Model => [
  drum(colour, [0, height, 0], [radius * 2.3, 0.16, radius * 2.3]),
  drum(paint.darkWood, [0, height + 0.08, 0], [radius * 1.7, 0.02, radius * 1.7]),
  ...around(8, () => [box(colour, [radius * 0.95, height + 0.15, 0], [0.12, 0.16, 0.2])]),
];

/** One pennant for each level past the first, so that a level can be counted as well as seen. */
const pennants = (level: number, height: number, colour: number): Model =>
  [-1, 1].slice(0, level - 1).flatMap((side) => [
    rod(paint.darkWood, [side * 0.42, height + 0.35, -0.25], [0.04, 0.8, 0.04]),
    spike(colour, [side * 0.62, height + 0.62, -0.25], [0.28, 0.4, 0.04], {
      turn: [0, 0, -side * QUARTER],
      sway: 0.05,
      glow: 0.2,
    }),
  ]);

const trim = (level: number): number => (level > 2 ? paint.gold : paint.paleStone);

/** Where each tower's turning head sits. */
export const deckHeights = {
  archer: (level: number) => 1.1 + level * 0.22,
  cannon: (level: number) => 0.65 + level * 0.22,
  storm: (level: number) => 1.25 + level * 0.22,
};

export function archerTower(level: number): Model {
  const top = deckHeights.archer(level);
  return [
    drum(paint.darkStone, [0, 0.12, 0], [1, 0.24, 1]),
    shaft(level > 1 ? paint.paleStone : paint.paleWood, [0, top / 2, 0], [0.82, top, 0.82]),
    drum(paint.red, [0, top - 0.24, 0], [0.76, 0.18, 0.76]),
    ...windows(top * 0.48, 0.33),
    ...battlements(top - 0.08, 0.44, level > 1 ? trim(level) : paint.wood),
    ...pennants(level, top, paint.red),
  ];
}

export const ballista: Model = [
  rod(paint.iron, [0, 0.1, 0], [0.2, 0.24, 0.2]),
  box(paint.paleWood, [0.04, 0.28, 0], [0.8, 0.1, 0.14]),
  ...shifted(
    tilted(
      [arc(paint.red, [0, 0, 0], [0.95, 0.62, 1.5], { turn: [QUARTER, 0, 0], glow: 0.15 })],
      [0, QUARTER, 0],
    ),
    [0.08, 0.3, 0],
  ),
  box(paint.cloth, [0.08, 0.3, 0], [0.025, 0.025, 0.92]),
  spike(paint.steel, [0.55, 0.34, 0], [0.16, 0.26, 0.16], { turn: [0, 0, -QUARTER] }),
];

export function cannonTower(level: number): Model {
  const top = deckHeights.cannon(level);
  return [
    drum(paint.iron, [0, 0.1, 0], [1.08, 0.2, 1.08]),
    shaft(paint.darkStone, [0, top / 2, 0], [1, top, 1]),
    drum(paint.blue, [0, top - 0.22, 0], [0.92, 0.16, 0.92]),
    ...windows(top * 0.42, 0.41),
    ...battlements(top - 0.08, 0.47, level > 1 ? trim(level) : paint.stone),
    ...pennants(level, top, paint.blue),
  ];
}

export const cannon: Model = [
  box(paint.blue, [0, 0.14, 0], [0.42, 0.24, 0.48]),
  ...shifted(
    tilted(
      [
        orb(paint.iron, [-0.12, 0, 0], 0.46),
        drum(paint.iron, [0.22, 0, 0], [0.32, 0.66, 0.32], lying),
        drum(paint.gold, [0.54, 0, 0], [0.4, 0.09, 0.4], lying),
        drum(paint.ink, [0.58, 0, 0], [0.24, 0.03, 0.24], lying),
      ],
      [0, 0, 0.22],
    ),
    [0, 0.36, 0],
  ),
];

export function stormTower(level: number): Model {
  const top = deckHeights.storm(level);
  return [
    drum(paint.darkStone, [0, 0.12, 0], [1, 0.24, 1]),
    prism(6, 0.5)(0x6a5a9c, [0, top / 2, 0], [0.82, top, 0.82]),
    ...around(3, () => [spike(paint.paleStone, [0.36, 0.5, 0], [0.3, 0.8, 0.3], { turn: [0, 0, 0.12] })]),
    ...Array.from({ length: level }, (_, ring) =>
      hoop(0xd9a8ff, [0, top - 0.3 - ring * 0.26, 0], [0.62 + ring * 0.08, 0.9, 0.62 + ring * 0.08], {
        glow: 1,
      }),
    ),
    prism(6, 1.6)(trim(level), [0, top - 0.05, 0], [0.42, 0.18, 0.42]),
    ...around(3, () => [
      spike(trim(level), [0.32, top + 0.2, 0], [0.14, 0.44, 0.14], { turn: [0, 0, -0.2] }),
    ]),
  ];
}

export const stormGem: Model = [gem(0xc58bff, [0, 0.5, 0], [0.46, 0.74, 0.46], { glow: 0.9 })];

export const trapPlate: Model = [box(paint.darkWood, [0, 0.04, 0], [0.86, 0.08, 0.86])];

export const spikes: Model = [
  ...[-0.26, 0, 0.26].flatMap((x) =>
    [-0.26, 0, 0.26].map((z) => spike(paint.steel, [x, 0.22, z], [0.17, 0.32, 0.17], { glow: 0.1 })),
  ),
];

export const kegPlate: Model = [drum(paint.iron, [0, 0.03, 0], [0.9, 0.06, 0.9])];

export const keg: Model = [
  drum(paint.red, [0, 0.26, 0], [0.54, 0.44, 0.54], { glow: 0.1 }),
  ...[0.14, 0.38].map((y) => drum(paint.iron, [0, y, 0], [0.58, 0.06, 0.58])),
  rod(paint.cloth, [0.04, 0.55, 0], [0.04, 0.2, 0.04], { turn: [0, 0, -0.4] }),
  gem(paint.flame, [0.09, 0.67, 0], 0.14, { glow: 1.5 }),
];

export const quarry = (level: number): Model => [
  ...pennants(level, 0.6, paint.gold),
  box(0x8d7f72, [0, 0.05, 0], [0.96, 0.1, 0.96]),
  boulder(paint.darkStone, [-0.2, 0.26, -0.16], 0.56),
  box(paint.paleStone, [0.24, 0.22, 0.26], [0.32, 0.24, 0.3]),
  box(paint.stone, [-0.16, 0.2, 0.3], [0.3, 0.2, 0.26], { turn: [0, 0.3, 0] }),
  box(paint.wood, [0.32, 0.68, -0.3], [0.12, 1.2, 0.12]),
  box(paint.paleWood, [0.06, 1.26, -0.08], [0.95, 0.1, 0.1], { turn: [0, 0.7, -0.15] }),
  rod(paint.ink, [-0.24, 1.1, 0.17], [0.025, 0.4, 0.025], { sway: 0.02 }),
  box(paint.paleStone, [-0.24, 0.82, 0.17], 0.24, { sway: 0.05 }),
];

export const woodCutter = (level: number): Model => [
  ...pennants(level, 0.6, paint.gold),
  box(0x8d7f72, [0, 0.04, 0], [0.96, 0.08, 0.96]),
  box(paint.paleWood, [-0.08, 0.36, -0.16], [0.7, 0.6, 0.56]),
  ...bothSides((side) => [
    box(0x3e8f6b, [-0.08, 0.78, -0.16 + side * 0.19], [0.86, 0.07, 0.54], { turn: [side * 0.68, 0, 0] }),
  ]),
  box(paint.flame, [-0.08, 0.4, 0.12], [0.2, 0.2, 0.03], { glow: 1.2 }),
  ...[
    [0.16, 0.26],
    [0.16, 0.42],
    [0.3, 0.34],
  ].map(([y = 0, z = 0]) => drum(paint.darkWood, [0.05, y, z], [0.17, 0.66, 0.17], lying)),
  prism(10)(paint.steel, [0.38, 0.3, -0.1], [0.46, 0.03, 0.46], lying),
];

export const plinth = (level: number): Model => [
  drum(paint.darkStone, [0, 0.08, 0], [1.7, 0.16, 1.7]),
  shaft(paint.paleStone, [0, 0.28, 0], [1.3, 0.26, 1.3]),
  drum(paint.crystal, [0, 0.42, 0], [0.72, 0.04, 0.72], { glow: 1 }),
  ...around(
    2 + level * 2,
    () => [
      prism(4, 0.6)(paint.paleStone, [0.66, 0.4, 0], [0.28, 0.5 + level * 0.08, 0.28], {
        turn: [0, 0, -0.14],
      }),
      cone(level > 1 ? paint.gold : paint.crystal, [0.72, 0.78 + level * 0.04, 0], [0.18, 0.22, 0.18], {
        glow: 0.5,
      }),
    ],
    Math.PI / 4,
  ),
];

export const crystal = (level: number): Model => [
  prism(6, 0)(0x9af3ff, [0, 0.72, 0], [0.86, 0.7, 0.86], { glow: 0.9 }),
  prism(6, 1.18)(0x35ccf5, [0, 0.1, 0], [0.73, 0.54, 0.73], { glow: 0.9 }),
  prism(6, 0)(0x2a8df0, [0, -0.5, 0], [0.73, 0.66, 0.73], { glow: 0.9, turn: [Math.PI, 0, 0] }),
  ...around(level * 2 + 1, (index) => [
    gem(0xc4f8ff, [0.82, (index % 2) * 0.3 - 0.1, 0], [0.15, 0.34, 0.15], { glow: 0.8 }),
  ]),
];

export const chip: Model = [gem(paint.white, [0, 0, 0], [1, 0.8, 1.2], { tinted: true, glow: 0.3 })];
export const cannonball: Model = [ball(paint.iron, [0, 0, 0], 0.26)];
