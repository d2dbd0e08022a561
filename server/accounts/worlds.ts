import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { HistoryEntry, WorldInfo } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { typedText } from '../../shared/protocol/text.ts';
import type { Game } from '../host/define-game.ts';
import type { SaveFile } from '../host/save-format.ts';
import type { State } from '../host/simulation.ts';
import { capture, characterIds, draftOf } from '../host/snapshot.ts';
import { missingWorld, toRevision } from '../persistence/history.ts';
import { newId, newSecret } from '../persistence/ids.ts';
import type { RevisionInfo, Store, StoredWorld, WorldRecord } from '../persistence/store.ts';
import { openSave } from '../saves/open-save.ts';
import { addMember } from './members.ts';
import type { Player } from './players.ts';

const READS_AT_ONCE = 100;

export const worldName = typedText(limits.worldNameLength);

/** Stores a new or imported world, with `owner` as its one member. */
export async function createWorld(store: Store, game: Game, state: State, name: string, owner: Player) {
  const imported = state.characters.map(({ id, name }) => ({ id, name }));
  const blank: WorldRecord = {
    id: newId(),
    game: game.id,
    name,
    ownerId: owner.id,
    invite: newSecret(),
    members: [],
    createdAt: Date.now(),
    ...(imported.length > 0 && { imported }),
  };
  const record = addMember(blank, owner, characterIds(game));
  const draft = await draftOf(game, capture(game, state), { kind: 'checkpoint', name: 'Start', position: 0 });
  const first = toRevision(draft, 1);
  const journal = { trimmedTo: 0, position: 0, chunks: [] };
  if (!(await store.createWorld({ record, revisions: [first], journal }))) {
    throw new TidekeepError('conflict', 'That world id is taken');
  }
  return { record, head: first.info, position: 0 } satisfies StoredWorld;
}

/** `owner` is asked for only once the save has opened, so that a refusal leaves nothing behind. */
export async function importWorld(
  store: Store,
  games: readonly Game[],
  files: readonly SaveFile[],
  owner: (state: State) => Promise<Player>,
) {
  const { game, state, name, notes } = await openSave(games, files);
  const title = worldName.safeParse(name).data ?? `Imported ${game.title}`;
  return { stored: await createWorld(store, game, state, title, await owner(state)), notes };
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
  const { revision, kind, name, tick, savedAt, bytes, summary } = info;
  return { revision, kind, name, tick, savedAt, bytes, summary };
};
