import { TidekeepError } from '../../shared/protocol/errors.ts';
import type { RollbackKind } from '../core/rollback.ts';
import { requireRevision } from '../storage/history.ts';
import { refuseTooNew } from '../storage/migrations.ts';
import { readStoredTide, readTideHeader } from '../storage/tide-file.ts';
import type { Game } from './define-game.ts';
import { loadWorld } from './load-world.ts';
import { capture, draftOf, openSnapshot } from './snapshot.ts';

const hasAlarms = async (target: Uint8Array) => 'alarms' in ((await readStoredTide(target)).body as object);

/** Without its rules, a world can be rolled back only if its last snapshot is its present. */
const unknownGame: RollbackKind = {
  hasAlarms,
  async check({ record, head, position }, target) {
    if (position > head.position)
      throw new TidekeepError('bad_request', `Saving the present first needs the rules of ${record.game}`);
    readTideHeader(target);
  },
  async present(store, { record, head }) {
    const { bytes } = await requireRevision(store, record.id, head.revision);
    readTideHeader(bytes);
    return { keepReplayMs: head.keepReplayMs, bytes, preview: head.preview };
  },
};

export function rollbackKindOf(game: Game | undefined): RollbackKind {
  if (!game) return unknownGame;
  return {
    hasAlarms,
    async check({ head }, target) {
      refuseTooNew(game, head.gameVersion);
      await openSnapshot(game, target);
    },
    async present(store, stored) {
      const { state } = (await loadWorld(store, game, stored)).simulation;
      return draftOf(game, capture(game, state), {});
    },
  };
}
