import { useSignal } from '@preact/signals';
import { Bookmark, Download, Gamepad2, LogOut, Pause, Play, RotateCcwClock, Settings } from 'lucide-static';
import { Fragment, type VNode } from 'preact';
import { limits } from '../../../shared/protocol/limits.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Button } from '../parts/button.tsx';
import { ActionDialog, closeDialog, showDialog } from '../parts/dialogs.tsx';
import { TextField } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { toast, toastFailure } from '../parts/toasts.tsx';
import { SettingsDialog } from '../player/settings-dialog.tsx';
import { ExportDialog } from '../saves/export-dialog.tsx';
import { HistoryDialog } from '../saves/history-dialog.tsx';
import { gameAllows } from '../server.ts';
import { QuitDialog } from './quit-dialog.tsx';
import type { VisitProps } from './visit.ts';

const SHELL_CONTROLS = [
  { keys: 'P', does: 'Pause or resume' },
  { keys: 'Esc', does: 'Menu' },
];

function ControlsDialog({ visit: { game } }: VisitProps) {
  const byTouch = matchMedia('(pointer: coarse)').matches && game.touchControls;
  return (
    <Dialog title="Controls" onClose={closeDialog}>
      <dl class="pairs">
        {(byTouch || [...game.controls, ...SHELL_CONTROLS]).map(({ keys, does }) => (
          <Fragment key={keys}>
            <dt>{byTouch ? <b class="name">{keys}</b> : <kbd>{keys}</kbd>}</dt>
            <dd>{does}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}

function NamedSaveDialog({ visit }: VisitProps) {
  const name = useSignal('');
  return (
    <ActionDialog
      title="Named save"
      verb="Save"
      act={() => visit.save(name.value)}
      onDone={() => toast('Saved to the history')}
    >
      <TextField label="Name" text={name} maxLength={limits.saveNameLength} required />
      <p class="muted">
        It stays in the history until it is deleted, so you can always come back to this moment.
      </p>
    </ActionDialog>
  );
}

export function MenuDialog({ visit }: VisitProps) {
  const { busy, run } = useTask();
  const item = (icon: string, label: string, dialog: VNode) => (
    <Button icon={icon} label={label} onClick={() => showDialog(dialog)} />
  );
  const pause = () => {
    visit.setPaused(true).catch(toastFailure);
    closeDialog();
  };
  const quit = () => {
    if (visit.company.length > 0) return showDialog(<QuitDialog visit={visit} />);
    run(() =>
      visit.saveAndQuit().catch((failure) => showDialog(<QuitDialog visit={visit} failure={failure} />)),
    );
  };
  return (
    <Dialog title="Menu" onClose={closeDialog}>
      <Button look="primary" icon={Play} label="Back to the game" onClick={closeDialog} />
      <div class="menu-items">
        <Button icon={Pause} label="Pause" onClick={pause} />
        {item(Bookmark, 'Named save', <NamedSaveDialog visit={visit} />)}
        {item(
          RotateCcwClock,
          'History',
          <HistoryDialog world={visit.world} liveTick={() => visit.session.view.tick} />,
        )}
        {gameAllows(visit.world.game, 'export') &&
          item(Download, 'Export', <ExportDialog world={visit.world} />)}
        {item(Gamepad2, 'Controls', <ControlsDialog visit={visit} />)}
        {item(Settings, 'Settings', <SettingsDialog inGame />)}
      </div>
      <Button icon={LogOut} label="Save and quit" busy={busy} onClick={quit} />
    </Dialog>
  );
}
