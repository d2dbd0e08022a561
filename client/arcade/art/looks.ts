import type { EnemyKind, PowerUpKind } from '../../../shared/arcade/content.ts';
import { playerColours } from '../../ui/settings.ts';

export const INK = '#07122b';
export const HURT = '#ff5470';
export const ICE = '#a8ecff';

/** At or below it, health is shown as a warning. */
export const LOW_HEALTH = 30;

export const colourOf = (index: number): string => (playerColours[index] ?? playerColours[0]).css;

/** The hue of each level's water. */
export const hueOf = (level: number): number => [205, 175, 262, 225, 318][level - 1] ?? 205;

const spikes = Array.from({ length: 20 }, (_, index) => {
  const radius = index % 2 ? 18 : 28;
  const angle = (index * Math.PI) / 10;
  return `${Math.cos(angle) * radius},${Math.sin(angle) * radius}`;
});

/** Ships are solid and enemies are outlines, so that the two are told apart without colour. */
export const enemyLooks = {
  BOUNCER: {
    name: 'Bouncer',
    does: 'bounces off walls',
    colour: '#ff9a3c',
    body: `M${spikes.join('L')}Z`,
    face: 'M-8,0a8,8 0 1 0 16,0a8,8 0 1 0 -16,0',
  },
  GHOST: {
    name: 'Ghost',
    does: 'drifts through rocks',
    colour: '#e2d4ff',
    body: 'M-22,25V-3a22,22 0 0 1 44,0V25l-7.3,-8l-7.4,8l-7.3,-8l-7.3,8l-7.4,-8Z',
    face: 'M-13,-4a4.5,6.5 0 1 0 9,0a4.5,6.5 0 1 0 -9,0M4,-4a4.5,6.5 0 1 0 9,0a4.5,6.5 0 1 0 -9,0',
  },
  TRACKER: {
    name: 'Tracker',
    does: 'follows you',
    colour: '#ff3d71',
    body: 'M-12,-28L-25,-6L-16,12L-7,15L-13,27L0,22L13,27L7,15L16,12L25,-6L12,-28L10,-15L5,-18L0,-9L-5,-18L-10,-15Z',
    face: 'M-17,-5L-4,1L-12,6ZM17,-5L4,1L12,6Z',
  },
} satisfies Record<EnemyKind, object>;

/** A glyph is stroked, within 9 pixels of the origin. */
export const powerUpLooks = {
  Freeze: { name: 'Freeze', colour: ICE, glyph: 'M0,-9V9M-7.8,-4.5L7.8,4.5M-7.8,4.5L7.8,-4.5' },
  Faster: { name: 'Speed', colour: '#ffe14d', glyph: 'M2,-9L-6,1.5H0L-2,9L6,-1.5H0Z' },
  TemporaryInvincible: { name: 'Shield', colour: '#7fb2ff', glyph: 'M0,-8L7,-5.5Q7,5 0,9Q-7,5 -7,-5.5Z' },
  DestroyShip: {
    name: 'Zap',
    colour: '#ff9bf0',
    glyph: 'M-6,0a6,6 0 1 0 12,0a6,6 0 1 0 -12,0M0,-9.5V-3M0,3V9.5M-9.5,0H-3M3,0H9.5',
  },
  HealthGainSmall: { name: '+10 health', colour: '#6dffa8', glyph: 'M0,-6V6M-6,0H6' },
  HealthGainBig: { name: '+50 health', colour: '#6dffa8', glyph: 'M0,8C-15,-2 -5,-12 0,-4C5,-12 15,-2 0,8Z' },
} satisfies Record<PowerUpKind, object>;
