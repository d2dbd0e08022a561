import type { PowerUpKind } from '../../../shared/arcade/content.ts';
import type { Sound } from '../../ui/sound.ts';

// Volume, randomness, frequency, attack, sustain, release, shape, curve, slide, change of slide, pitch jump,
// its time, repeat time, noise.
export const sounds = {
  count: [0.5, 0, 440, 0.005, 0.05, 0.1, 1],
  go: [0.6, 0, 880, 0.005, 0.16, 0.25, 1],
  warning: [0.25, 0.05, 180, 0.05, 0.08, 0.2, 1, 1, 1],
  hurt: [0.5, 0.2, 130, 0, 0.03, 0.09, 2, 1, -3, 0, 0, 0, 0, 1.5],
  zap: [0.6, 0.1, 900, 0, 0.05, 0.3, 2, 1, -18, 0, 0, 0, 0, 0.8],
  wrecked: [0.9, 0.1, 80, 0.01, 0.15, 0.6, 4, 1.5, -0.5, 0, 0, 0, 0, 1.8],
  revived: [0.6, 0, 330, 0.02, 0.25, 0.25, 1, 1, 0, 0, 110, 0.08, 0.08],
  cleared: [0.6, 0, 392, 0.01, 0.35, 0.45, 1, 1, 0, 0, 131, 0.11, 0.11],
  won: [0.7, 0, 262, 0.02, 0.8, 0.7, 1, 1, 0, 0, 131, 0.14, 0.14],
  lost: [0.6, 0, 330, 0.02, 0.5, 0.5, 1, 1, 0, 0, -45, 0.2, 0.2],
  bought: [0.5, 0, 988, 0, 0.08, 0.25, 1, 1.5, 0, 0, 330, 0.07],
} satisfies Record<string, Sound>;

export const powerUpSounds: Record<PowerUpKind, Sound> = {
  Freeze: [0.45, 0, 1900, 0.01, 0.12, 0.45, 0, 1, -3, 0, -200, 0.06, 0.06],
  Faster: [0.45, 0, 220, 0.02, 0.12, 0.15, 2, 1, 9],
  TemporaryInvincible: [0.55, 0, 294, 0.05, 0.2, 0.3, 0, 1, 0, 0, 147, 0.09],
  DestroyShip: [0.4, 0, 700, 0, 0.03, 0.08, 1],
  HealthGainSmall: [0.5, 0, 660, 0.005, 0.06, 0.15, 0, 1, 0, 0, 220, 0.05],
  HealthGainBig: [0.55, 0, 523, 0.005, 0.18, 0.25, 0, 1, 0, 0, 175, 0.06, 0.06],
};
