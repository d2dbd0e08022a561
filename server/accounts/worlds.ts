import { posix } from 'node:path';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { HistoryEntry, WorldInfo } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Character } from '../../shared/protocol/room.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import type { State } from '../define-game/simulation.ts';
import { capture, characterIds, draftOf, openSnapshot } from '../define-game/snapshot.ts';
import type { NamedSave } from '../saves/named-saves.ts';
import { openSave } from '../saves/open-save.ts';
import { type Draft, missingWorld, requireWorld, toRevision } from '../storage/history.ts';
import { newId, newSecret } from '../storage/ids.ts';
import type { Seating } from '../storage/records.ts';
import type {
  Member,
  Revision,
  RevisionInfo,
  Store,
  StoredWorld,
  WorldFilter,
  WorldRecord,
} from '../storage/store.ts';
import { addFounder, memberFor, requireMember } from './members.ts';
import { withSeatTags } from './open-worlds.ts';
import { actionsOf, type GameAccess } from './permissions.ts';
import type { Player } from './players.ts';

const READS_AT_ONCE = 100;

export const worldName = typedText(limits.worldNameLength);

/** A new or imported world that has passed the load checks. Plain data, so it can come from another process. */
export interface WorldDraft {
  game: string;
  name: string;
  characterIds: string[];
  imported: { id: string; name: string }[];
  /** The record must start with it, or seats that were freed before an export would be freed again. */
  seating?: Seating;
  /** In a copy, the character that its maker has in the original. */
  founder?: string;
  /** Oldest first. The world starts from the last. */
  revisions: Revision[];
}

interface EarlierSave {
  savedAt: number;
  draft: Draft;
  characters: Character[];
}

export async function draftWorld(
  game: Game,
  state: State,
  name: string,
  earlier: readonly EarlierSave[] = [],
): Promise<WorldDraft> {
  const start = await draftOf(game, capture(game, state), { kind: 'checkpoint', name: 'Start', position: 0 });
  const revisions = earlier.map(({ draft, savedAt }, index) => {
    const { info, bytes } = toRevision(draft, index + 1);
    return { info: { ...info, savedAt }, bytes };
  });
  revisions.push(toRevision(start, revisions.length + 1));
  // A character that only a named save has is somebody's too, and comes back with a rollback to it.
  const imported = [...state.characters, ...earlier.flatMap(({ characters }) => characters)]
    .filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at)
    .map(({ id, name }) => ({ id, name }));
  return {
    game: game.id,
    name,
    characterIds: characterIds(game),
    imported,
    seating: state.seating,
    revisions,
  };
}

export interface ImportDraft {
  world: WorldDraft;
  /** The save carried the world's name. Otherwise one was made up. */
  named: boolean;
  notes: string[];
}

/** Ticks only rise, so one near the most that its schema or view holds would soon make a world that cannot be saved. */
function refuseLateTick({ world: { tick } }: State): void {
  if (tick > limits.importedTick)
    throw new TidekeepError(
      'too_large',
      `The save is at tick ${tick}, past the limit of ${limits.importedTick}`,
    );
}

async function openNamedSave(game: Game, { name, savedAt, read }: NamedSave): Promise<EarlierSave> {
  const { state } = await openSnapshot(game, (await read()) ?? new Uint8Array());
  refuseLateTick(state);
  const draft = await draftOf(game, capture(game, state), { kind: 'named', name, position: 0 });
  return { savedAt, draft, characters: state.characters };
}

function nameFromFile([file, ...others]: readonly SaveFile[]): string | undefined {
  return file && others.length === 0 ? worldName.safeParse(posix.parse(file.path).name).data : undefined;
}

export async function draftImport(games: readonly Game[], files: readonly SaveFile[]): Promise<ImportDraft> {
  const { game, state, name, namedSaves = [], notes } = await openSave(games, files);
  refuseLateTick(state);
  const earlier: EarlierSave[] = [];
  const dropped: string[] = [];
  for (const save of namedSaves) {
    try {
      earlier.push(await openNamedSave(game, save));
    } catch (error) {
      if (!(error instanceof TidekeepError)) throw error;
      dropped.push(`Dropped the named save "${save.name}". ${error.message}.`);
    }
  }
  const title = name ?? nameFromFile(files) ?? `Imported ${game.title}`;
  const world = await draftWorld(game, state, title, earlier);
  return { world, named: name !== undefined, notes: [...notes, ...dropped] };
}

/** The name with a number after it, if one of these worlds has it already. */
export function unusedName(name: string, worlds: readonly StoredWorld[]): string {
  const taken = new Set(worlds.map(({ record }) => record.name));
  let unused = name;
  for (let number = 2; taken.has(unused); number++) {
    const suffix = ` ${number}`;
    unused = name.slice(0, limits.worldNameLength - suffix.length).toWellFormed() + suffix;
  }
  return unused;
}

/** The record of a new world that has no owner and no members. */
export const blankRecord = ({ game, name, imported, seating }: WorldDraft, id = newId()): WorldRecord => ({
  id,
  game,
  name,
  ownerId: '',
  invite: newSecret(),
  members: [],
  vacated: [],
  createdAt: Date.now(),
  ...(seating && { seating }),
  ...(imported.length > 0 && { imported }),
});

/** If the id is taken, it resolves to the world that has it. */
export async function storeWorld(
  store: Store,
  { revisions }: WorldDraft,
  record: WorldRecord,
): Promise<StoredWorld> {
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  if (await store.createWorld({ record, revisions, journal }))
    return { record, head: (revisions.at(-1) as Revision).info, position: 0 };
  return requireWorld(store, record.id);
}

/** Stores a world, with `owner` as its one member. If the id is taken, it resolves to the world that has it. */
export async function createWorld(
  store: Store,
  draft: WorldDraft,
  owner: Player,
  id?: string,
): Promise<StoredWorld> {
  const blank = { ...blankRecord(draft, id), ownerId: owner.id };
  const { founder } = draft;
  const record =
    founder && draft.imported.some((each) => each.id === founder)
      ? { ...blank, members: [memberFor(owner, founder)] }
      : addFounder(blank, owner, draft.characterIds);
  const stored = await storeWorld(store, draft, record);
  requireMember(stored.record, owner);
  return stored;
}

/** Stores a world whose characters go to these players in order. It has no owner unless one of them is named. */
export async function createWorldFor(
  store: Store,
  draft: WorldDraft,
  players: readonly Player[],
  { ownerId = '', id }: { ownerId?: string; id?: string } = {},
): Promise<StoredWorld> {
  const { characterIds: ids } = draft;
  const playerIds = new Set(players.map((player) => player.id));
  if (players.length > ids.length)
    throw new TidekeepError('world_full', `A world of ${draft.game} has at most ${ids.length} players`);
  if (playerIds.size < players.length) throw new TidekeepError('bad_request', 'A player is listed twice');
  if (ownerId && !playerIds.has(ownerId))
    throw new TidekeepError('bad_request', "The owner must be one of the world's players");
  const members = players.map((player, index) => memberFor(player, ids[index] as string));
  return storeWorld(store, draft, { ...blankRecord(draft, id), ownerId, members });
}

/**
 * Whoever the change makes a member is given the journal's position, from which they may watch replays. A caller that
 * has just read the world saves round trips by passing it.
 */
export async function changeWorld(
  store: Store,
  id: string,
  change: (record: WorldRecord) => WorldRecord,
  asRead?: Pick<StoredWorld, 'record' | 'position'>,
) {
  let since = asRead?.position;
  let needsPosition = false;
  const edit = (current: WorldRecord): WorldRecord => {
    const changed = withSeatTags(change(current));
    const known = new Set(current.members.map(({ playerId }) => playerId));
    const isNew = ({ playerId }: Member) => !known.has(playerId);
    needsPosition = changed.members.some(isNew);
    if (!needsPosition) return changed;
    if (since === undefined) return current;
    return { ...changed, members: changed.members.map((each) => (isNew(each) ? { ...each, since } : each)) };
  };
  let record = await store.updateWorld(id, edit, asRead?.record);
  // Few changes add a member, so the position is read only once one is known to.
  if (needsPosition && since === undefined) {
    since = (await requireWorld(store, id)).position;
    record = await store.updateWorld(id, edit);
  }
  if (!record) throw missingWorld();
  return record;
}

/** The worlds that a filter picks, or all of them, the last saved first. A filter leaves out a shard that is away. */
export async function listWorlds(store: Store, filter?: WorldFilter): Promise<StoredWorld[]> {
  const ids = await store.listWorldIds(filter, { partial: filter !== undefined });
  const worlds: StoredWorld[] = [];
  for (let start = 0; start < ids.length; start += READS_AT_ONCE) {
    const batch = await Promise.all(ids.slice(start, start + READS_AT_ONCE).map((id) => store.getWorld(id)));
    worlds.push(...batch.filter((world) => world !== undefined));
  }
  return worlds.sort((a, b) => b.head.savedAt - a.head.savedAt);
}

/** A world as its operator is told of it. */
export function describeWorld({ record, head, owner }: StoredWorld): Omit<WorldInfo, 'may'> {
  const { id, game, name, invite, ownerId, createdAt, parked } = record;
  const { revision, tick, tickRate, savedAt, summary, preview } = head;
  const members = record.members.map(({ playerId, name, character, undecided, visitor }) => ({
    playerId,
    name,
    character,
    undecided,
    visitor,
  }));
  const live = owner?.roomId !== undefined;
  return {
    id,
    game,
    name,
    invite,
    ownerId,
    ...(record.open && { open: true }),
    closed: record.seating?.closed,
    ended: record.seating?.ended,
    members,
    createdAt,
    live,
    parked,
    revision,
    tick,
    tickRate,
    savedAt,
    summary,
    preview,
  };
}

/** What a member may know of a world. */
export function describeWorldTo(playerId: string, stored: StoredWorld, game: GameAccess): WorldInfo {
  const may = actionsOf(game, stored.record, playerId);
  return {
    ...describeWorld(stored),
    may,
    ...(may.includes('invite') ? { watchKey: stored.record.watchKey } : { invite: '' }),
  };
}

export const describeRevision = (info: RevisionInfo): HistoryEntry => {
  const { revision, kind, name, by, tick, tickRate, savedAt, bytes, summary, undo } = info;
  return { revision, kind, name, by, tick, tickRate, savedAt, bytes, summary, undo };
};
