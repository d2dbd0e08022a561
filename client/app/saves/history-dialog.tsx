import { Bookmark, Clock, Eye, Flag, LifeBuoy, RotateCcw, Save, Trash2 } from 'lucide-static';
import { formatPlayClock } from '../../../shared/protocol/play-clock.ts';
import { secondsToTicks, TICKS_PER_SECOND } from '../../../shared/protocol/time.ts';
import type { HistoryEntry, RevisionKind } from '../../net/index.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Button, Spinner } from '../parts/button.tsx';
import { ActionDialog, closeDialog, showDialog } from '../parts/dialogs.tsx';
import { Problem } from '../parts/fields.tsx';
import { useLoaded, useTask } from '../parts/tasks.ts';
import { owns } from '../player/identity.ts';
import { navigate } from '../route.ts';
import { client, findGame } from '../server.ts';
import { describe, formatMoment, formatPlaytime } from './wording.ts';
import type { WorldProps } from './world-dialogs.tsx';
import { latest, refreshWorld } from './worlds.ts';

/** An undo that would take back more play than this asks first, as a rollback does. */
const UNASKED_UNDO_TICKS = secondsToTicks(30);

export const SAVE_KINDS = {
  automatic: { icon: Clock, label: 'Autosave' },
  manual: { icon: Save, label: 'Save' },
  named: { icon: Bookmark, label: 'Named save' },
  checkpoint: { icon: Flag, label: 'Checkpoint' },
  rollback: { icon: RotateCcw, label: 'Rollback' },
  kept: { icon: LifeBuoy, label: 'Kept after a fault' },
} satisfies Record<RevisionKind, object>;

const titleOf = (entry: HistoryEntry) => entry.name ?? SAVE_KINDS[entry.kind].label;

interface EntryProps extends WorldProps {
  entry: HistoryEntry;
  onDone(): void;
}

function RollbackDialog({ world, entry, lostTicks, onDone }: EntryProps & { lostTicks: number }) {
  const rollBack = () => client.rollback(world.id, entry.revision);
  return (
    <ActionDialog title="Roll back to this save?" verb="Roll back" act={rollBack} onDone={onDone}>
      <div class="row">
        <EntryFacts world={world} entry={entry} />
      </div>
      <p class="callout">
        Everyone loses all that happened since then
        {lostTicks >= TICKS_PER_SECOND && `: about ${formatPlaytime(lostTicks)} of play`}.
      </p>
      <p class="muted">The world as it is now goes into the history, so you can undo this.</p>
    </ActionDialog>
  );
}

function DeleteSaveDialog({ world, entry, onDone }: EntryProps) {
  const remove = () => client.deleteRevision(world.id, entry.revision);
  return (
    <ActionDialog title="Delete this save?" verb="Delete" danger act={remove} onDone={onDone}>
      <p>
        You will no longer be able to go back to <bdi class="name">{titleOf(entry)}</bdi>. The world stays as
        it is.
      </p>
    </ActionDialog>
  );
}

function EntryFacts({ world, entry }: WorldProps & { entry: HistoryEntry }) {
  const facts = [
    ...describe(world.game, entry.summary).slice(0, 2),
    `${formatPlayClock(entry.tick, entry.tickRate)} played`,
  ];
  return (
    <>
      <Icon svg={SAVE_KINDS[entry.kind].icon} />
      <div class="list-text">
        <bdi class="name">{titleOf(entry)}</bdi>{' '}
        <span class="muted moment">
          {formatMoment(entry.savedAt, 'medium')}
          {entry.by && (
            <>
              , by <bdi>{entry.by}</bdi>
            </>
          )}
        </span>
        <p class="muted">{facts.join(' · ')}</p>
      </div>
    </>
  );
}

interface HistoryProps extends WorldProps {
  /** How far a running world is, which is past its newest save. */
  liveTick?(): number;
  /** By default, it opens the timeline at that save. */
  onWatch?(entry: HistoryEntry): void;
  /** A save was deleted, or the world was rolled back. */
  onChange?(): void;
}

/** Every save as a list. It works also where the timeline cannot, as for a world that does not load. */
export function HistoryDialog({
  world,
  liveTick,
  onWatch = ({ revision }) => navigate(`history/${world.id}/${revision}`),
  onChange,
}: HistoryProps) {
  const history = useLoaded(async () => {
    const [entries] = await Promise.all([client.history(world.id), refreshWorld(world.id)]);
    return entries;
  });
  const changed = () => {
    history.reload();
    onChange?.();
  };
  const undoing = useTask();
  const entries = history.value ?? [];
  const lastRollback = entries.find(({ undo }) => undo !== undefined);
  const beforeRollback = entries.find(({ revision }) => revision === lastRollback?.undo);
  const ticksSince = ({ tick }: HistoryEntry) => (liveTick?.() ?? latest(world).tick) - tick;
  const askToRollBack = (entry: HistoryEntry, lostTicks = ticksSince(entry)) =>
    showDialog(<RollbackDialog world={world} entry={entry} lostTicks={lostTicks} onDone={changed} />);
  const undo = (rollback: HistoryEntry, before: HistoryEntry) => {
    if (ticksSince(rollback) > UNASKED_UNDO_TICKS) return askToRollBack(before, ticksSince(rollback));
    undoing.run(() => client.rollback(world.id, before.revision).then(changed));
  };
  const askToDelete = (entry: HistoryEntry) =>
    showDialog(<DeleteSaveDialog world={world} entry={entry} onDone={changed} />);
  return (
    <Dialog title="Saves" onClose={closeDialog} wide>
      <p class="muted">
        Named saves stay until they are deleted; the others thin out with age.
        {world.ownerId && !owns(world) && ' Only the owner can roll back.'}
        {owns(world) &&
          entries.some(({ kind, needed }) => kind === 'named' && needed) &&
          ' You can delete a named save once there are two newer saves.'}
      </p>
      {lastRollback && beforeRollback && owns(world) && (
        <div class="callout pinned row" role="status">
          <span class="list-text">
            The world was rolled back.{' '}
            <span class="muted moment">{formatMoment(lastRollback.savedAt, 'medium')}</span>
          </span>
          <Button
            look="small primary"
            label="Undo"
            busy={undoing.busy}
            onClick={() => undo(lastRollback, beforeRollback)}
          />
        </div>
      )}
      <Problem error={history.error ?? undoing.error} />
      {!history.value && !history.error && <Spinner />}
      <ol class="list save-list">
        {entries.map((entry) => (
          <li key={entry.revision}>
            <EntryFacts world={world} entry={entry} />
            {owns(world) && entry.kind === 'named' && !entry.needed && (
              <Button
                look="small quiet square"
                icon={Trash2}
                label="Delete"
                onClick={() => askToDelete(entry)}
              />
            )}
            {findGame(world.game) && (
              <Button look="small quiet square" icon={Eye} label="Watch" onClick={() => onWatch(entry)} />
            )}
            {owns(world) && <Button look="small" label="Roll back" onClick={() => askToRollBack(entry)} />}
          </li>
        ))}
      </ol>
    </Dialog>
  );
}
