// The part of a game's definition that says who gets into its worlds, and what they may do there.
import { z } from 'zod';
import { limits } from '../../shared/protocol/limits.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { describeIssue } from '../storage/validate.ts';

const who = z.enum(['nobody', 'owner', 'members']);
const permissionsSchema = z
  .strictObject({
    pause: who,
    save: who,
    /** Also covers retrying, and deleting saves. */
    rollback: who,
    invite: who,
    remove: who,
    /** Passing another player's character to someone else. */
    handover: who,
    delete: who,
    /** Counts only in a game that has `allow.export`. */
    export: who,
    watch: z.enum([...who.options, 'anyone']),
  })
  .partial();

export type Permissions = z.infer<typeof permissionsSchema>;

export interface AccessOptions {
  /** Lets `quickPlay` seat strangers together, in open worlds that have no owner, and owners open their worlds. */
  open?: boolean;
  /**
   * Who may do what. What is left out has a default, which in a world with no owner lets no player stop or undo
   * play. A function can answer differently for open worlds. In an owner's world, that answer is for its visitors.
   */
  permissions?: Permissions | ((world: { open: boolean }) => Permissions);
  /** How long a world is kept after its rules call `end`. A day by default. */
  keepEndedMs?: number;
  /** How long quick play still seats newcomers beside the absent players of an open world. A minute by default. */
  offerEmptyMs?: number;
  /** How long an open world that has no owner is kept with no player in it and no alarm waiting. 30 days by default. */
  keepEmptyMs?: number;
}

export const accessFields = ['open', 'permissions', 'keepEndedMs', 'offerEmptyMs', 'keepEmptyMs'];

export const keepEndedMsOf = (game: AccessOptions): number => game.keepEndedMs ?? DAY_MS;
export const offerEmptyMsOf = (game: AccessOptions): number => game.offerEmptyMs ?? 60_000;
export const keepEmptyMsOf = (game: AccessOptions): number => game.keepEmptyMs ?? 30 * DAY_MS;

export const permissionsGiven = ({ permissions = {} }: AccessOptions, open: boolean): Permissions =>
  typeof permissions === 'function' ? permissions({ open }) : permissions;

export function* accessMistakes(definition: AccessOptions): Generator<string> {
  const { open = false, keepEndedMs = 0 } = definition;
  if (typeof open !== 'boolean') yield 'open must be true or false';
  if (!Number.isInteger(keepEndedMs) || keepEndedMs < 0 || keepEndedMs > limits.keepEndedDays * DAY_MS)
    yield `keepEndedMs must be a whole number of milliseconds, from 0 to ${limits.keepEndedDays} days`;
  for (const field of ['offerEmptyMs', 'keepEmptyMs'] as const) {
    const ms = definition[field] ?? Number.POSITIVE_INFINITY;
    if (typeof ms !== 'number' || !(ms >= 1000))
      yield `${field} must be at least 1000 milliseconds, or Infinity`;
  }
  for (const isOpen of [false, true]) {
    const { error } = permissionsSchema.safeParse(permissionsGiven(definition, isOpen));
    if (error) yield describeIssue(error, 'permissions');
  }
}
