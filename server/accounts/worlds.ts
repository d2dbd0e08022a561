import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { HistoryEntry, WorldInfo } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Game } from '../define-game/define-game.ts';
import type { SaveFile } from '../define-game/save-format.ts';
import type { State } from '../define-game/simulation.ts';
import { capture, characterIds, draftOf } from '../define-game/snapshot.ts';
import { openSave } from '../saves/open-save.ts';
import { missingWorld, toRevision } from '../storage/history.ts';
import { newId, newSecret } from '../storage/ids.ts';
import type { Revision, RevisionInfo, Store, StoredWorld, WorldRecord } from '../storage/store.ts';
import { addMember } from './members.ts';
import type { Player } from './players.ts';

const READS_AT_ONCE = 100;

export const worldName = typedText(limits.worldNameLength);

/** A new or imported world that has passed the load checks. Plain data, so it can come from another thread. */
export interface WorldDraft {
  game: string;
  name: string;
  characterIds: string[];
  imported: { id: string; name: string }[];
  first: Revision;
}

export async function draftWorld(game: Game, state: State, name: string): Promise<WorldDraft> {
  const draft = await draftOf(game, capture(game, state), { kind: 'checkpoint', name: 'Start', position: 0 });
  const imported = state.characters.map(({ id, name }) => ({ id, name }));
  return { game: game.id, name, characterIds: characterIds(game), imported, first: toRevision(draft, 1) };
}

export interface ImportDraft {
  world: WorldDraft;
  notes: string[];
}

export async function draftImport(games: readonly Game[], files: readonly SaveFile[]): Promise<ImportDraft> {
  const { game, state, name, notes } = await openSave(games, files);
  // Ticks only rise, so one near the most that its schema or view holds would soon make a world that cannot be saved.
  if (state.world.tick > limits.importedTick) {
    throw new TidekeepError(
      'too_large',
      `The save is at tick ${state.world.tick}, past the limit of ${limits.importedTick}`,
    );
  }
  const title = worldName.safeParse(name).data ?? `Imported ${game.title}`;
  return { world: await draftWorld(game, state, title), notes };
}

/** Stores a world, with `owner` as its one member. */
export async function createWorld(store: Store, draft: WorldDraft, owner: Player): Promise<StoredWorld> {
  const { game, name, imported, first } = draft;
  const blank: WorldRecord = {
    id: newId(),
    game,
    name,
    ownerId: owner.id,
    invite: newSecret(),
    members: [],
    createdAt: Date.now(),
    ...(imported.length > 0 && { imported }),
  };
  const record = addMember(blank, owner, draft.characterIds);
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  if (!(await store.createWorld({ record, revisions: [first], journal }))) {
    throw new TidekeepError('conflict', 'That world id is taken');
  }
  return { record, head: first.info, position: 0 };
}

export async function changeWorld(store: Store, id: string, change: (record: WorldRecord) => WorldRecord) {
  const record = await store.updateWorld(id, change);
  if (!record) throw missingWorld();
  return record;
}

/** One player's worlds, or all of them, the last saved first. */
export async function listWorlds(store: Store, playerId?: string): Promise<StoredWorld[]> {
  const ids = await store.listWorldIds(playerId);
  const worlds: StoredWorld[] = [];
  for (let start = 0; start < ids.length; start += READS_AT_ONCE) {
    const batch = await Promise.all(ids.slice(start, start + READS_AT_ONCE).map((id) => store.getWorld(id)));
    worlds.push(...batch.filter((world) => world !== undefined));
  }
  return worlds.sort((a, b) => b.head.savedAt - a.head.savedAt);
}

/** What a member may know of a world. */
export function describeWorld({ record, head, owner }: StoredWorld): WorldInfo {
  const { id, game, name, invite, ownerId, createdAt, parked } = record;
  const { revision, tick, savedAt, summary, preview } = head;
  const members = record.members.map(({ playerId, name, character }) => ({ playerId, name, character }));
  const live = owner?.roomId !== undefined;
  return {
    id,
    game,
    name,
    invite,
    ownerId,
    members,
    createdAt,
    live,
    parked,
    revision,
    tick,
    savedAt,
    summary,
    preview,
  };
}

export const describeRevision = (info: RevisionInfo): HistoryEntry => {
  const { revision, kind, name, by, tick, savedAt, bytes, summary } = info;
  return { revision, kind, name, by, tick, savedAt, bytes, summary };
};
