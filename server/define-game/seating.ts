// What rules decide about who is in a world. It is part of the state, so it is journalled and saved with the tick
// that decided it. The world's record, which matchmaking reads, is brought into line afterwards.
import { z } from 'zod';
import type { Character } from '../../shared/protocol/room.ts';
import type { Seating } from '../storage/records.ts';
import { Refused } from './define-game.ts';

export type { Seating };

export const seatingSchema: z.ZodType<Seating> = z.strictObject({
  closed: z.literal(true).optional(),
  ended: z.literal(true).optional(),
  freed: z.record(z.string(), z.int().min(1)).optional(),
  banned: z.record(z.string(), z.int().min(1)).optional(),
});

/**
 * How a player came into a world. A `stranger` is in an open world that has no owner, and a `visitor` came into an
 * owner's world with no invite. Anyone else is a `friend`.
 */
export type Role = 'friend' | 'visitor' | 'stranger';

interface SeatedState {
  characters: Character[];
  /** Left out until the rules first change it. */
  seating?: Seating;
}

export interface SeatingContext {
  /** Closes the world to newcomers, or opens it again. Its members can always come back. */
  setOpen(open: boolean): void;
  /**
   * Puts this character's player out, and lets a newcomer have the character. `leave` does not run, so remove
   * here whatever the next player must not inherit. With `ban`, that player can come back only by an invite.
   */
  freeSeat(character: string, options?: { ban?: boolean }): void;
  /** Ends the world. No rule runs after this tick, and the world is deleted after `keepEndedMs`. */
  end(): void;
}

/** What the record said of a player when their join was queued. The rules may have overtaken it since. */
export interface SeatClaim {
  /** The time in `Seating.freed` under which they were given the character. */
  freed?: number;
  /** Unless the world has their character already, they are a stranger whom a closed world turns away. */
  newcomer?: true;
  /** Left out for a friend. */
  role?: Role;
}

/** Nothing for a friend who has the first seat of a character, which keeps most joins short in the journal. */
export function claimOf(freed: number, isOpen: boolean, role: Role): SeatClaim | undefined {
  if (freed === 0 && !isOpen && role === 'friend') return undefined;
  return { freed, ...(isOpen && { newcomer: true }), ...(role !== 'friend' && { role }) };
}

/** Visitors do not make time run, or they could lose an owner's world while the owner was away. */
export const makesTimeRun = ({ present, visitor }: Character): boolean => present && !visitor;

/** Whether someone has paused the world, or only visitors are in it. */
export const isPaused = ({ paused, characters }: SeatedState & { paused: boolean }): boolean =>
  paused || (!characters.some(makesTimeRun) && characters.some(({ present }) => present));

export function seatingContext(state: SeatedState, changed: () => void, now: () => number): SeatingContext {
  function change(changes: Seating): void {
    const entries = Object.entries({ ...state.seating, ...changes });
    state.seating = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    changed();
  }
  return {
    setOpen(open) {
      const isClosed = state.seating?.closed ?? false;
      if (isClosed !== !open) change({ closed: open ? undefined : true });
    },
    freeSeat(character, options) {
      const index = state.characters.findIndex(({ id }) => id === character);
      if (index < 0) return;
      state.characters.splice(index, 1);
      const { freed, banned } = state.seating ?? {};
      // A count would come to the same number again after a rollback, for another player.
      const time = { [character]: Math.max((freed?.[character] ?? 0) + 1, now()) };
      change({ freed: { ...freed, ...time }, banned: options?.ban ? { ...banned, ...time } : banned });
    },
    end: () => change({ ended: true }),
  };
}

const seatFreed = () => new Refused('removed', 'You are no longer a member of this world');
const worldEnded = () => new Refused('ended', 'The world has ended');
const hasCharacter = ({ characters }: SeatedState, id: string) => characters.some((each) => each.id === id);

/** Why a join must change nothing, if it must. */
export function refuseJoin(
  state: SeatedState,
  character: string,
  claim: SeatClaim = {},
): Refused | undefined {
  const { closed, ended, freed } = state.seating ?? {};
  if ((claim.freed ?? 0) < (freed?.[character] ?? 0)) return seatFreed();
  if (claim.newcomer && (closed || ended) && !hasCharacter(state, character))
    return new Refused('closed', 'The world is closed to newcomers');
  // `join` no longer runs, so `mine.of` would be asked about a character that the rules have never met.
  if (ended && !hasCharacter(state, character)) return worldEnded();
  return undefined;
}

/** Why a player's command must not reach its handler, if it must not. */
export function refuseCommand(state: SeatedState, character: string): Refused | undefined {
  if (state.seating?.ended) return worldEnded();
  return state.seating?.freed?.[character] && !hasCharacter(state, character) ? seatFreed() : undefined;
}
