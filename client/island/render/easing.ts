import { clamp } from '../../../shared/math/clamp.ts';

/** Closes a share of the gap that depends on the time passed and not on the number of frames. */
export const approach = (from: number, to: number, perSecond: number, seconds: number): number =>
  to + (from - to) * Math.exp(-perSecond * seconds);

export function turnToward(from: number, to: number, perSecond: number, seconds: number): number {
  const gap = Math.atan2(Math.sin(to - from), Math.cos(to - from));
  return approach(from, from + gap, perSecond, seconds);
}

/** From 1 at age 0 down to 0. */
export const fading = (age: number, seconds: number): number =>
  age < 0 ? 0 : Math.max(0, 1 - age / seconds);

/** A shiver about 0 that dies away. */
export const wobble = (age: number): number =>
  age < 0 || age > 0.6 ? 0 : Math.cos(age * 26) * Math.exp(-age * 8);

/** From 0 to 1, overshooting once. */
export function popIn(age: number): number {
  const left = 1 - clamp(age / 0.35, 0, 1);
  return 1 - left * left * (2.7 * left - 1.7);
}

/** A number from 0 to 1 that is always the same for a key. */
export const scatter = (key: number): number => Math.abs(Math.sin(key * 12.9898) * 43758.5453) % 1;

export const spread = (reach: number): number => (Math.random() * 2 - 1) * reach;

/** When something that has never happened did, in seconds. */
export const LONG_AGO = -1000;
