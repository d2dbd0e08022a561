import { Unpackr } from 'msgpackr';
import { z } from 'zod';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import { TICKS_PER_SECOND } from '../../shared/protocol/time.ts';
import type { Watch } from '../core/watchdog.ts';
import { firstDifference } from '../storage/canonical.ts';
import type { Draft } from '../storage/history.ts';
import { migrate, versionOf } from '../storage/migrations.ts';
import { untabulate } from '../storage/tables.ts';
import { packBody, readTide, type TideHeader, writeTide } from '../storage/tide-file.ts';
import { compiled, validate } from '../storage/validate.ts';
import { wellFormed, wellFormedCopy } from '../storage/well-formed.ts';
import { alarmsSchema } from './alarms.ts';
import type { Game } from './define-game.ts';
import { isSamePlainData } from './same-plain-data.ts';
import { seatingSchema } from './seating.ts';
import { NOBODY, type State } from './simulation.ts';
import { refuseTooLarge, sizeOfPacked, type WorldSize, WorldTooLarge } from './world-size.ts';

const envelopeSchema = z.object({
  world: z.unknown(),
  characters: z
    .array(
      z.strictObject({
        id: z.string(),
        name: typedText(limits.playerNameLength),
        present: z.boolean(),
        visitor: z.literal(true).optional(),
      }),
    )
    .max(limits.playersPerWorld),
  paused: z.boolean(),
  pausedBy: z.array(z.string()).min(1).optional(),
  seating: seatingSchema.optional(),
  alarms: alarmsSchema.optional(),
});

/** A state frozen between two ticks. Play can go on while it is checked, compressed and stored. */
export interface Capture {
  header: TideHeader;
  packed: Uint8Array;
  preview?: string;
  /** The state itself passed the load checks. If it did not, they are run on `packed`, and say why. */
  isChecked: boolean;
}

export const characterIds = (game: Game): string[] =>
  Array.from({ length: game.maxPlayers }, (_, index) => `p${index + 1}`);

export function createState(
  game: Game,
  setup: { seed: number; options?: unknown; scenario?: string },
): State {
  const { seed, scenario } = setup;
  if (scenario !== undefined && !game.scenarios.includes(scenario)) {
    const known = game.scenarios.join(', ') || 'none';
    throw new TidekeepError('bad_request', `${game.id} has no such scenario. It has: ${known}`);
  }
  const options = validate(game.options, setup.options ?? {}, 'bad_request', 'options');
  return { world: game.create({ seed, options, scenario }), characters: [], paused: false };
}

export function headerOf(game: Game, { world }: State): TideHeader {
  return {
    game: game.id,
    gameVersion: versionOf(game),
    rulesVersion: game.rulesVersion,
    tick: world.tick,
    ...(game.tickRate !== TICKS_PER_SECOND && { tickRate: game.tickRate }),
    // A copy, because the header is written while play goes on.
    summary: wellFormedCopy(game.summary?.(world) ?? {}) as TideHeader['summary'],
  };
}

function loadsUnchanged(game: Game, state: State): boolean {
  try {
    return isSamePlainData(state, openState(game, versionOf(game), state));
  } catch {
    return false;
  }
}

export function capture(game: Game, state: State): Capture {
  const isChecked = loadsUnchanged(game, state);
  return {
    isChecked,
    header: headerOf(game, state),
    packed: packBody(isChecked ? state : wellFormed(state)),
    preview: wellFormed(game.preview?.(state.world)),
  };
}

/** The load checks: migrate, validate, and check the game's invariants. */
export function openState(game: Game, gameVersion: number, body: unknown): State {
  const {
    world: saved,
    characters,
    paused,
    pausedBy,
    seating,
    alarms,
  } = validate(envelopeSchema, body, 'save_invalid', 'save');
  const world = validate(compiled(game.world), migrate(game, gameVersion, saved), 'save_invalid', 'world');
  const unused = new Set(characterIds(game));
  if (!characters.every(({ id }) => unused.delete(id))) {
    throw new TidekeepError(
      'save_invalid',
      `Characters must be p1 to p${game.maxPlayers}, each at most once`,
    );
  }
  const pausers = new Set([NOBODY, ...characterIds(game)]);
  if (pausedBy?.some((id) => !pausers.delete(id))) {
    throw new TidekeepError('save_invalid', 'pausedBy must name characters, each at most once');
  }
  try {
    game.check?.(world);
  } catch (cause) {
    throw new TidekeepError('save_invalid', `The world makes no sense: ${messageOf(cause)}`, { cause });
  }
  return {
    world,
    characters,
    paused,
    ...(paused && pausedBy && { pausedBy }),
    ...(seating && { seating }),
    ...(alarms && { alarms: alarms.toSorted((a, b) => a.at - b.at) }),
  };
}

const unpackr = new Unpackr({ useRecords: true, structuredClone: false });

function loadBack(game: Game, { header, packed }: Capture): { state: State; size: WorldSize } {
  const size = sizeOfPacked(packed);
  const saved = untabulate(unpackr.unpack(packed)) as State;
  const state = openState(game, header.gameVersion, saved);
  const lost = firstDifference(saved.world, state.world);
  if (lost) {
    throw new TidekeepError(
      'save_invalid',
      `world${lost.path} would change on loading. Declare it in the world schema of ${game.id}, as it is used`,
    );
  }
  return { state, size };
}

/**
 * Loads a capture back, and throws unless all of it survives. A NaN, for one, saves but does not load. Its size is
 * not checked, so that a world that has outgrown a save can still be exported.
 */
export const reopen = (game: Game, captured: Capture): State => loadBack(game, captured).state;

/** Makes a `.tide` file of a world that passes the load checks. */
export async function seal(game: Game, captured: Capture): Promise<Buffer> {
  reopen(game, captured);
  return writeTide(captured.header, captured.packed);
}

/** For a world that the rules made: if it fails the load checks, that is their fault and not a file's. */
export function requireSavable(game: Game, captured: Capture): WorldSize {
  try {
    const size = captured.isChecked ? sizeOfPacked(captured.packed) : loadBack(game, captured).size;
    refuseTooLarge(size);
    return size;
  } catch (cause) {
    if (cause instanceof WorldTooLarge) throw cause;
    throw new TidekeepError('internal', `The world cannot be saved: ${messageOf(cause)}`, { cause });
  }
}

export async function draftOf<const Facts extends Partial<Draft>>(
  game: Game,
  captured: Capture,
  facts: Facts,
  measured = (_size: WorldSize) => {},
): Promise<Facts & Pick<Draft, 'bytes' | 'preview' | 'packedBytes' | 'keepReplayMs'>> {
  measured(requireSavable(game, captured));
  const { header, packed, preview } = captured;
  return {
    ...facts,
    bytes: await writeTide(header, packed),
    preview,
    packedBytes: packed.length,
    keepReplayMs: game.keepReplayMs,
  };
}

export async function openSnapshot(
  game: Game,
  bytes: Uint8Array,
  watch?: Watch,
): Promise<{ header: TideHeader; state: State }> {
  const { header, body } = await readTide(bytes);
  if (header.game !== game.id) {
    throw new TidekeepError('save_foreign', `The save is of another game than ${game.id}`);
  }
  const open = () => openState(game, header.gameVersion, body);
  return { header, state: watch ? watch.run(open) : open() };
}
