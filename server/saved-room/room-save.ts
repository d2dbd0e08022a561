// A SavedRoom's save as the store and the CLI see it: a world with no members and no journal.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { toRevision } from '../storage/history.ts';
import { newSecret } from '../storage/ids.ts';
import type { RevisionInfo, Store } from '../storage/store.ts';
import { packBody, readTide, type TideHeader, writeTide } from '../storage/tide-file.ts';
import { validate } from '../storage/validate.ts';
import type { Graph } from './graph/graph.ts';

/** No id of `defineGame` has a colon. */
const PREFIX = 'room:';

export const gameOfRoom = (roomName: string): string => PREFIX + roomName;

export const isRoomSave = ({ game }: TideHeader): boolean => game.startsWith(PREFIX);

export interface RoomBody {
  world: Graph;
  /** As JSON: those of the first creator's options that `onCreate` read. */
  options: string;
}

const bodySchema = z.object({
  world: z.object({
    shapes: z.array(z.looseObject({ kind: z.string() })),
    rows: z.custom((rows) => Array.isArray(rows) && rows.length > 0 && rows.every(Array.isArray)),
  }),
  options: z.string(),
});

export function requireSaveId(saveId: unknown): string {
  if (typeof saveId === 'string' && saveId.length > 0 && saveId.length <= limits.saveIdLength) return saveId;
  throw new TidekeepError(
    'bad_request',
    `Pass the option saveId: text of 1 to ${limits.saveIdLength} characters`,
  );
}

/** A hash, so that any text is safe in a key, a path and a command line. */
export const worldIdOf = (game: string, saveId: string): string =>
  createHash('sha256')
    .update(JSON.stringify([game, saveId]))
    .digest('hex')
    .slice(0, 32);

/** For listings, which want one short line. */
export const nameOf = (saveId: string): string =>
  saveId.slice(0, limits.worldNameLength).replace(/[\p{Cc}\p{Cs}\u2028\u2029]/gu, '\ufffd');

export async function openRoomSave(game: string, bytes: Uint8Array) {
  const { header, body } = await readTide(bytes);
  if (header.game !== game) throw new TidekeepError('save_foreign', `The save is not of ${game}`);
  return { header, body: validate(bodySchema, body, 'save_invalid', 'save') as RoomBody };
}

/** Nothing, with nothing changed, when there is a save with that id. */
export async function createRoomSave(
  store: Store,
  game: string,
  saveId: string,
  bytes: Uint8Array,
): Promise<RevisionInfo | undefined> {
  const first = toRevision({ bytes, kind: 'checkpoint', name: 'Start', position: 0 }, 1);
  const names = { id: worldIdOf(game, saveId), game, name: nameOf(saveId) };
  const record = { ...names, ownerId: '', invite: newSecret(), members: [], createdAt: Date.now() };
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  return (await store.createWorld({ record, revisions: [first], journal })) ? first.info : undefined;
}

/** Stores an exported save under its own `saveId`, or another. It needs none of the room's code. */
export async function importRoomSave(store: Store, header: TideHeader, body: unknown, asSaveId?: string) {
  validate(bodySchema, body, 'save_invalid', 'save');
  const saveId = requireSaveId(asSaveId ?? header.summary.saveId);
  const renamed = { ...header, name: nameOf(saveId), summary: { ...header.summary, saveId } };
  const id = worldIdOf(header.game, saveId);
  if (await createRoomSave(store, header.game, saveId, await writeTide(renamed, packBody(body))))
    return { id, saveId };
  throw new TidekeepError(
    'conflict',
    `That saveId is taken, by ${id}. Delete it, or choose another with --save-id`,
  );
}
