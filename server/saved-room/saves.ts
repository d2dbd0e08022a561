// A server's own view of its rooms' saves, for a list of games to continue or for erasing one.
import { matchMaker } from '@colyseus/core';
import pLimit from 'p-limit';
import { hasCode } from '../../shared/protocol/errors.ts';
import type { Store } from '../storage/store.ts';
import { hostFor, savingOf } from './hosting/room-hosts.ts';
import { gameOfRoom, requireSaveId, runningRoomIdOf, worldIdOf } from './room-save.ts';

export interface RoomSaveInfo {
  saveId: string;
  /** Set while the room is running. */
  roomId?: string;
  /** How many players it knows, present or not, as of its last snapshot. */
  players: number;
  createdAt: number;
  savedAt: number;
}

const READS_AT_ONCE = 32;

const storeOf = async (roomName: string): Promise<Store> =>
  (await hostFor(savingOf(matchMaker.getHandler(roomName)))).core.store;

/** The saves of the room that is defined under this name, newest first. It reads every world of the store. */
export async function listSaves(roomName: string): Promise<RoomSaveInfo[]> {
  const store = await storeOf(roomName);
  // One that cannot be read is no reason to hide the others. `tidekeep verify` names it.
  const read = (id: string) =>
    store.getWorld(id).catch((error) => (hasCode(error, 'save_damaged') ? undefined : Promise.reject(error)));
  const worlds = await pLimit(READS_AT_ONCE).map(await store.listWorldIds(), read);
  return worlds
    .flatMap((world) => {
      const { saveId, players } = world?.head.summary ?? {};
      if (world?.record.game !== gameOfRoom(roomName) || typeof saveId !== 'string') return [];
      const { record, head } = world;
      return {
        saveId,
        roomId: runningRoomIdOf(record),
        players: Number(players),
        createdAt: record.createdAt,
        savedAt: head.savedAt,
      };
    })
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** Deletes a save with its history, and closes its room if that is running. Resolves to whether there was one. */
export async function deleteSave(roomName: string, saveId: string): Promise<boolean> {
  return (await storeOf(roomName)).deleteWorld(worldIdOf(gameOfRoom(roomName), requireSaveId(saveId)));
}
