// A SavedRoom's save as the store and the CLI see it: a world with no members, whose journal holds edits.
// Nothing here needs the room's code.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { messageOf, TidekeepError } from '../../shared/protocol/errors.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { TICK_MS } from '../../shared/protocol/time.ts';
import { openNewest, toRevision } from '../storage/history.ts';
import { newSecret } from '../storage/ids.ts';
import { readSpan } from '../storage/journal.ts';
import type { Store, StoredWorld, WholeWorld, WorldRecord } from '../storage/store.ts';
import { packBody, readStoredTide, type TideHeader, writeTide } from '../storage/tide-file.ts';
import { validate } from '../storage/validate.ts';
import { applyEdits } from './graph/edits.ts';
import { cellAt, dropUnreachable, type Graph, placeOf, type Row, rowIn, shapeOf } from './graph/graph.ts';

/** No id of `defineGame` has a colon. */
const PREFIX = 'room:';

export const gameOfRoom = (roomName: string): string => PREFIX + roomName;
export const roomNameOf = (game: string): string => game.slice(PREFIX.length);
export const isRoomSave = ({ game }: { game: string }): boolean => game.startsWith(PREFIX);

/** A room that was running when it was last stored is resumed unasked, and is found by its room id. */
export const runningTag = (game: string): string => `running:${game}`;
const ROOM_ID_TAG = 'room-id:';
export const roomIdTag = (roomId: string): string => ROOM_ID_TAG + roomId;
export const runningTags = (game: string, roomId: string): string[] => [runningTag(game), roomIdTag(roomId)];
export const runningRoomIdOf = ({ tags }: WorldRecord): string | undefined =>
  tags?.find((tag) => tag.startsWith(ROOM_ID_TAG))?.slice(ROOM_ID_TAG.length);

export interface RoomSave {
  game: string;
  version: number;
  /** Absent for a room that ends when it is empty. */
  saveId: string | undefined;
  graph: Graph;
  /** As JSON: those of the first creator's options that `onCreate` read. */
  options: string;
}

const bodySchema = z.object({
  world: z.object({
    shapes: z.array(z.looseObject({ kind: z.string() })),
    rows: z.custom<Graph['rows']>(
      (rows) =>
        Array.isArray(rows) && Array.isArray(rows[0]) && rows.every((row) => !row || Array.isArray(row)),
    ),
    refIds: z.custom<Graph['refIds']>(Array.isArray).optional(),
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
const hashOf = (...names: string[]) =>
  createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 32);

export const worldIdOf = (game: string, saveId: string): string => hashOf(game, saveId);
export const worldIdOfRoom = (roomId: string): string => hashOf(roomId);

/** For listings, which want one short line. */
export const nameOf = (id: string): string =>
  id.slice(0, limits.worldNameLength).replace(/[\p{Cc}\p{Cs}\u2028\u2029]/gu, '\ufffd');

export function newRecord(id: string, game: string, name: string, tags?: string[]): WorldRecord {
  return {
    id,
    game,
    name: nameOf(name),
    ownerId: '',
    invite: newSecret(),
    members: [],
    createdAt: Date.now(),
    tags,
  };
}

function roomSaveOf({ game, gameVersion, summary }: TideHeader, body: unknown): RoomSave {
  const { world, options } = validate(bodySchema, body, 'save_invalid', 'save');
  const saveId = typeof summary.saveId === 'string' ? summary.saveId : undefined;
  return { game, version: gameVersion, saveId, graph: world as Graph, options };
}

export async function openRoomSave(game: string, bytes: Uint8Array): Promise<RoomSave> {
  const { header, body } = await readStoredTide(bytes);
  if (header.game !== game) throw new TidekeepError('save_foreign', `The save is not of ${game}`);
  return roomSaveOf(header, body);
}

const rowAt = (graph: Graph, ...path: string[]) => graph.rows[rowIn(cellAt(graph, path)) ?? -1] ?? undefined;
const seatsIn = (graph: Graph) =>
  (rowAt(graph, 'seats') ?? []).slice(1).map((cell) => graph.rows[rowIn(cell) as number] as Row);

/** The room as it was last stored. It writes nothing, so it needs no lease. */
export async function loadRoomSave(store: Store, stored: StoredWorld & Partial<WholeWorld>) {
  const { id, game } = stored.record;
  const {
    snapshot: save,
    base,
    damage,
  } = await openNewest(store, stored, (bytes) => openRoomSave(game, bytes));
  const journal = await readSpan<[position: number, edits: unknown[]]>(
    store,
    id,
    base.position,
    base === stored.head ? stored.journal : undefined,
  );
  for (const [position, edits] of journal.entries) {
    try {
      applyEdits(save, edits);
    } catch (cause) {
      throw new TidekeepError(
        'save_damaged',
        `The journal is damaged at position ${position}: ${messageOf(cause)}`,
      );
    }
  }
  // The clients of a room that was rolled back have seen what came later, so they must join afresh.
  if (base.source !== undefined && journal.entries.length === 0) forgetSessions(save.graph);
  return { save, base, damage, position: journal.to };
}

/** Removes reconnection tokens, and all that a client holds but its session id, since `auth` may hold a token too. */
export function forgetSessions(graph: Graph): void {
  for (const seat of seatsIn(graph)) {
    const hashes = graph.rows[rowIn(seat[placeOf(graph, seat, 'tokenHashes') as number]) as number] as Row;
    hashes.length = 1;
  }
  for (const row of graph.rows) {
    const { kind, keys = [] } = row ? shapeOf(graph, row) : { kind: undefined };
    if (row && kind === 'client')
      for (const [at, key] of keys.entries()) if (key !== 'sessionId') row[at + 1] = undefined;
  }
  dropUnreachable(graph);
}

/** The hashes of the tokens with which clients can still ride through to this room. */
export const tokenHashesIn = (graph: Graph): unknown[] =>
  seatsIn(graph).flatMap(
    (seat) => graph.rows[rowIn(seat[placeOf(graph, seat, 'tokenHashes') as number]) as number],
  );

/** Packs a room at once, and returns what makes a `.tide` file of that. */
export function packRoomSave({ game, version, saveId, graph, options }: RoomSave) {
  const [, nowMs = 0, sinceMs = 0] = (rowAt(graph, 'clock') ?? []) as number[];
  const elapsedMs = (cellAt(graph, ['elapsedMs']) as number | undefined) ?? nowMs - sinceMs;
  const players = rowAt(graph, 'players') as Row;
  const absent = (players.length - 1) / (shapeOf(graph, players).kind === 'Map' ? 2 : 1);
  const header: TideHeader = {
    game,
    gameVersion: version,
    rulesVersion: 1,
    tick: Math.max(Math.floor(elapsedMs / TICK_MS), 0),
    name: saveId === undefined ? undefined : nameOf(saveId),
    summary: { ...(saveId !== undefined && { saveId }), players: absent + seatsIn(graph).length },
  };
  const packed = packBody({ world: graph, options });
  return async () => {
    if (packed.length > limits.roomSaveBytes)
      throw new TidekeepError(
        'too_large',
        `The room has outgrown a save, which holds ${limits.roomSaveBytes} bytes`,
      );
    return { bytes: await writeTide(header, packed), packedBytes: packed.length };
  };
}

/** A `.tide` file that is safe to hand to others. */
export async function exportRoomSave(save: RoomSave): Promise<Uint8Array> {
  forgetSessions(save.graph);
  return (await packRoomSave(save)()).bytes;
}

/** Stores an exported save under its own `saveId`, or another. */
export async function importRoomSave(store: Store, header: TideHeader, body: unknown, asSaveId?: string) {
  const save = roomSaveOf(header, body);
  if ((asSaveId ?? save.saveId) === undefined)
    throw new TidekeepError(
      'bad_request',
      'The save is of a room that had no saveId. Give it one with --save-id',
    );
  const saveId = requireSaveId(asSaveId ?? save.saveId);
  const id = worldIdOf(save.game, saveId);
  const bytes = await exportRoomSave({ ...save, saveId });
  const first = toRevision({ bytes, kind: 'checkpoint', name: 'Start', position: 0 }, 1);
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  if (await store.createWorld({ record: newRecord(id, save.game, saveId), revisions: [first], journal }))
    return { id, saveId };
  throw new TidekeepError(
    'conflict',
    `That saveId is taken, by ${id}. Delete it, or choose another with --save-id`,
  );
}
