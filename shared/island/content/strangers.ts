import { secondsToTicks } from '../../protocol/time.ts';
import type { ArmourKind, WeaponKind } from './players.ts';

/** For those who came by quick play. Friends know none of these. */
export const strangerRules = {
  /** After so long without a deed, the others need not wait for a player to call the night or to vote. */
  idleTicks: secondsToTicks(20),
  /** After so long, a player neither makes waves larger nor shares their gold. */
  uncountedTicks: secondsToTicks(60),
  /** How long a seat is kept for a player who has gone, and for one who is there but does nothing. */
  absentTicks: secondsToTicks(120),
  unusedTicks: secondsToTicks(180),
  /** For so long after arriving, a player can vote only on others who are as new. */
  newTicks: secondsToTicks(60),
  /** One vote would let either of two players put the other out. */
  fewestVotes: 2,
  /** Chat lines and pings come back this many times slower than among friends. */
  talkSlowdown: 2,
  /** A newcomer gets this much more of each resource for each day that they have missed, up to the most. */
  suppliesPerDay: 150,
  mostSupplies: 2000,
  /** How long after a victory or a defeat an island with no owner ends, unless its players go on. */
  endAfterMs: 600_000,
} as const;

/** What a newcomer is handed from each day on. It cannot be sold or passed on, so there is no limit to it. */
export const lateGear: { day: number; weapon?: WeaponKind; armour: ArmourKind }[] = [
  { day: 2, armour: 'shield' },
  { day: 3, weapon: 'sword', armour: 'helmet' },
  { day: 5, weapon: 'trident', armour: 'chestplate' },
];
