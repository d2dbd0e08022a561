import { MIB } from '../protocol/limits.ts';

/** The island's limits. Each is set above what real play needs. */
export const islandLimits = {
  enemies: 4000,
  structures: 2000,
  obstacles: 4000,
  shots: 4000,
  days: 1000,
  shortestPhaseMs: 1000,
  longestPhaseMs: 3_600_000,
  /** Of each resource, and the ceiling of every other count in an island. */
  amount: 999_999_999,
  itemsOfAKind: 99,
  /** Changes of direction that wait for a player's character to catch up. */
  queuedTurns: 16,
  /** Chat lines and pings: so many at once, then one more every so many ticks. */
  talkBurst: 5,
  talkEveryTicks: 30,
  chatLength: 140,
  /** Strangers whose seats were freed, and whose belongings are remembered for their return. */
  departed: 32,

  /** All the files of an Atlantis Sinks folder. A real one has about 20 KiB, and the fullest island 2 MiB. */
  atlantisBytes: 3 * MIB,
  atlantisLines: 250_000,
} as const;
