import type { Resource } from '../../shared/island/content.ts';
import type { Sound, Tune } from '../ui/sound.ts';

// biome-ignore format: a table
export const sounds = {
  //          volume, randomness, hertz, attack, sustain, release, shape, curve, slide, slide change, jump, jump time, repeat, noise
  swing:     [0.25, 0.1,  320, 0.02, 0.01, 0.07, 0, 1,   -8,  0, 0,   0,    0,    9],
  wood:      [1.1,  0.1,  190, 0,    0.01, 0.07, 1, 1.6, -14, 0, 0,   0,    0,    0.6],
  stone:     [0.7,  0.12, 920, 0,    0.005, 0.06, 1, 2.4, -6, 0, 0,   0,    0,    1.6],
  gold:      [0.5,  0.02, 1320, 0,   0.04, 0.16, 1, 1.5, 0,   0, 440, 0.05],
  crumble:   [0.8,  0.15, 95,  0.01, 0.05, 0.28, 4, 1.2, -1,  0, 0,   0,    0,    1.2],
  build:     [1.2,  0.08, 130, 0,    0.03, 0.12, 1, 1.4, -5,  0, 70,  0.05, 0,    0.3],
  upgrade:   [0.6,  0,    392, 0.01, 0.16, 0.25, 1, 1,   0,   0, 131, 0.06, 0.07],
  refuse:    [0.45, 0,    170, 0.01, 0.08, 0.07, 2, 0.6, 0,   0, -45, 0.07],
  select:    [0.35, 0.02, 660, 0,    0.01, 0.05, 1, 1,   6],
  arrow:     [0.35, 0.12, 760, 0,    0.01, 0.09, 1, 1,   -32, 0, 0,   0,    0,    0.8],
  cannon:    [0.9,  0.1,  75,  0,    0.03, 0.24, 4, 1.6, -2,  0, 0,   0,    0,    0.5],
  zap:       [0.3,  0.15, 980, 0,    0.04, 0.1,  2, 0.8, -24, 0, 0,   0,    0.03, 2.4],
  lob:       [0.35, 0.1,  240, 0.02, 0.04, 0.12, 0, 1,   12],
  blast:     [1.2,  0.1,  58,  0.01, 0.1,  0.5,  4, 1.8, -0.5, 0, 0,  0,    0,    0.9],
  hit:       [0.5,  0.15, 300, 0,    0.01, 0.06, 1, 1.8, -22, 0, 0,   0,    0,    1],
  pop:       [0.6,  0.2,  280, 0,    0.02, 0.1,  0, 1.4, 34],
  knock:     [0.5,  0.15, 120, 0,    0.01, 0.08, 1, 1.5, -6,  0, 0,   0,    0,    1.5],
  hurt:      [0.9,  0.08, 260, 0,    0.04, 0.16, 2, 1.2, -9,  0, 0,   0,    0,    0.3],
  fall:      [0.8,  0,    420, 0.02, 0.25, 0.4,  1, 1,   -1],
  crack:     [0.6,  0.06, 1560, 0,   0.02, 0.35, 0, 1.8, -0.4, 0, -380, 0.04, 0,  0.1],
  splash:    [0.3,  0.2,  500, 0.03, 0.04, 0.25, 0, 1,   -2,  0, 0,   0,    0,    14],
  ping:      [0.6,  0,    880, 0,    0.06, 0.35, 0, 1,   0,   0, 440, 0.08],
  horn:      [0.6,  0,    98,  0.2,  0.55, 0.6,  2, 1.2],
  rumble:    [0.9,  0,    36,  0.5,  1.2,  1.4,  4, 1,   0,   0, 0,   0,    0,    1.4],
  bell:      [0.5,  0,    523, 0.01, 0.08, 0.6,  0, 1.3],
  surf:      [0.09, 0.2,  240, 1.6,  0.3,  2.6,  0, 1,   0,   0, 0,   0,    0,    40, 0, 0, 0, 1, 0, 0, -700],
} satisfies Record<string, Sound>;

export const gatherSounds: Record<Resource, Sound> = {
  gold: sounds.gold,
  wood: sounds.wood,
  stone: sounds.stone,
};

export const tunes = {
  dawn: { sound: sounds.bell, beatMs: 170, notes: [0, 4, 7, 12] },
  dusk: { sound: sounds.horn, beatMs: 750, notes: [0, 7] },
  night: { sound: sounds.horn, beatMs: 600, notes: [0, -1, -5] },
  cleared: { sound: sounds.bell, beatMs: 110, notes: [7, 12, 16] },
  won: { sound: sounds.bell, beatMs: 160, notes: [0, 4, 7, 12, 7, 12, 16, 19] },
  lost: { sound: sounds.bell, beatMs: 420, notes: [0, -2, -4, -5, -12] },
} satisfies Record<string, Tune>;
