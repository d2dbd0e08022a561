import type { RollbackKind } from '../core/rollback.ts';
import { loadRoomSave, openRoomSave, packRoomSave } from './room-save.ts';

export const roomRollback: RollbackKind = {
  check: async ({ record }, target) => void (await openRoomSave(record.game, target)),
  present: async (store, stored) => packRoomSave((await loadRoomSave(store, stored)).save)(),
};
