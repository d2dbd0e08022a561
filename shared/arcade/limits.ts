import { MIB } from '../protocol/limits.ts';

/** The arcade's limits. Each is set above what real play needs. */
export const arcadeLimits = {
  /** Of enemies, of obstacles and of power-ups. A tick tries each enemy against each obstacle. */
  objectsPerType: 100,
  effectsPerObject: 16,
  timerSeconds: 3600,
  /** Coins or score. It is the most that the Java `int` of a `.dat` file holds. */
  points: 2 ** 31 - 1,
  datFileBytes: 1 * MIB,
} as const;
