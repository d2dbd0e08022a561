import { Copy, RotateCcw } from 'lucide-static';
import { formatPlayClock } from '../../../shared/protocol/play-clock.ts';
import { TICKS_PER_SECOND } from '../../../shared/protocol/time.ts';
import type { WorldInfo } from '../../net/index.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Button } from '../parts/button.tsx';
import { closeDialog } from '../parts/dialogs.tsx';
import { Problem } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { withCreateKey } from '../player/create-key.tsx';
import { navigate } from '../route.ts';
import { formatPlaytime } from '../saves/wording.ts';
import { noteWorld } from '../saves/worlds.ts';
import { client, gameAllows } from '../server.ts';
import type { LookProps } from './looking-back.ts';

const mayCopy = (world: WorldInfo) => world.may.includes('export') && gameAllows(world.game, 'import');
const mayRollBack = (world: WorldInfo) => world.may.includes('rollback');

export const mayPlayOn = (world: WorldInfo): boolean => mayCopy(world) || mayRollBack(world);

export function PlayOnDialog({ look }: LookProps) {
  const { world } = look;
  const moment = look.playback.peek();
  const [copying, rollingBack] = [useTask(), useTask()];
  const isBusy = copying.busy || rollingBack.busy;
  const copy = async () => {
    const made = noteWorld(await withCreateKey(() => client.copyWorld(world.id, moment)));
    navigate(`play/${made.id}`);
  };
  const rollBack = async () => {
    await client.rollback(world.id, moment);
    navigate(`play/${world.id}`);
  };
  const lostTicks = look.presentTick - moment.tick;
  return (
    <Dialog
      title={`Play on from ${formatPlayClock(moment.tick, world.tickRate)}`}
      onClose={() => isBusy || closeDialog()}
    >
      {mayCopy(world) && (
        <>
          <Button
            look="primary"
            icon={Copy}
            label="In a copy"
            busy={copying.busy}
            onClick={() => isBusy || copying.run(copy)}
          />
          <p class="muted">A new world of your own starts at this moment. This one stays as it is.</p>
        </>
      )}
      {mayRollBack(world) && (
        <>
          <Button
            icon={RotateCcw}
            label="Roll this world back"
            busy={rollingBack.busy}
            onClick={() => isBusy || rollingBack.run(rollBack)}
          />
          <p class="muted">
            Everyone loses all that happened since then
            {lostTicks >= TICKS_PER_SECOND && `: about ${formatPlaytime(lostTicks)} of play`}. You can undo
            this under Saves, in the history.
          </p>
        </>
      )}
      <Problem error={copying.error ?? rollingBack.error} />
    </Dialog>
  );
}
