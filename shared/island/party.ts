// What players decide together, and what is whose. The server and the page both work it out by these.
import { strangerRules } from './content.ts';

/** A player, from a world or from a view. */
export interface Keeper {
  id: string;
  present: boolean;
  callsNight: boolean;
  /** A friend has none. */
  stranger?: { visitor: boolean; idle: boolean; sinceTick: number; voters: Iterable<string> };
}

export interface Tally {
  count: number;
  needed: number;
}

export const isCarried = ({ count, needed }: Tally): boolean => count >= needed;

const majorityOf = (count: number) => Math.floor(count / 2) + 1;

/**
 * The night needs the call of every friend who is present, and of most of those who are playing. A stranger who has
 * left counts until they are idle, or reloading the page could end their day.
 */
export function tallyCalls(keepers: readonly Keeper[]): Tally {
  const counted = keepers.filter(({ present, callsNight, stranger }) =>
    stranger ? callsNight || !stranger.idle : present,
  );
  const count = counted.filter(({ callsNight }) => callsNight).length;
  const awaited = counted.filter(({ callsNight, stranger }) => !callsNight && !stranger).length;
  return { count, needed: Math.max(majorityOf(counted.length), count + awaited) };
}

/** A crowd that has only just come cannot take an island from those who built it, nor shield one of its own. */
export function mayVoteOn(voter: Keeper, target: Keeper, tick: number): boolean {
  const isNew = ({ stranger }: Keeper) => tick < (stranger?.sinceTick ?? 0) + strangerRules.newTicks;
  return !isNew(voter) || isNew(target);
}

/** Putting a player out takes most of those who are playing, that player included. */
export function tallyVotes(keepers: readonly Keeper[], target: Keeper, tick: number): Tally {
  const voters = new Set(target.stranger?.voters);
  const counted = keepers.filter(
    (keeper) =>
      keeper.present &&
      (voters.has(keeper.id) || (!keeper.stranger?.idle && mayVoteOn(keeper, target, tick))),
  );
  return {
    count: counted.filter(({ id }) => voters.has(id)).length,
    needed: Math.max(strangerRules.fewestVotes, majorityOf(counted.length)),
  };
}

/**
 * A structure that a stranger built has their character as its `builder`, or else one of these. It is `shared` once
 * someone else has paid for an upgrade, or its builder's seat is freed. It is `ousted` if its builder was voted out.
 */
export const formerBuilders = ['shared', 'ousted'] as const;

/** Whether a stranger may sell or turn a structure. A friend always may. */
export const isTheirs = (character: string, { builder }: { builder?: string }): boolean =>
  builder === character || builder === 'ousted';
