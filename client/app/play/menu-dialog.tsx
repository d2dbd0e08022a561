import { useSignal } from '@preact/signals';
import {
  Bookmark,
  Download,
  Gamepad2,
  LogOut,
  Pause,
  Play,
  RotateCcwClock,
  Settings,
  Shuffle,
} from 'lucide-static';
import { Fragment, type VNode } from 'preact';
import { limits } from '../../../shared/protocol/limits.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Button } from '../parts/button.tsx';
import { ActionDialog, closeDialog, showDialog } from '../parts/dialogs.tsx';
import { TextField } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { toast, toastFailure } from '../parts/toasts.tsx';
import { isStrangerIn } from '../player/identity.ts';
import { SettingsDialog } from '../player/settings-dialog.tsx';
import { navigate } from '../route.ts';
import { ExportDialog } from '../saves/export-dialog.tsx';
import { findAnother } from './find-another.ts';
import { canSaveAndQuit, friendsIn, QuitDialog } from './quit-dialog.tsx';
import type { VisitProps } from './visit.ts';

function ControlsDialog({ visit: { game, session } }: VisitProps) {
  const pausing = session.may.includes('pause') ? [{ keys: 'P', does: 'Pause or resume' }] : [];
  const byTouch = matchMedia('(pointer: coarse)').matches && game.touchControls;
  return (
    <Dialog title="Controls" onClose={closeDialog}>
      <dl class="pairs">
        {(byTouch || [...game.controls, ...pausing, { keys: 'Esc', does: 'Menu' }]).map(({ keys, does }) => (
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
  const { may } = visit.session;
  const item = (icon: string, label: string, dialog: VNode) => (
    <Button icon={icon} label={label} onClick={() => showDialog(dialog)} />
  );
  const pause = () => {
    visit.setPaused(true).catch(toastFailure);
    closeDialog();
  };
  const quit = () => {
    if (friendsIn(visit).length > 0) return showDialog(<QuitDialog visit={visit} />);
    run(() =>
      visit.saveAndQuit().catch((failure) => showDialog(<QuitDialog visit={visit} failure={failure} />)),
    );
  };
  return (
    <Dialog title="Menu" onClose={closeDialog}>
      <Button look="primary" icon={Play} label="Back to the game" onClick={closeDialog} />
      <div class="menu-items">
        {may.includes('pause') && <Button icon={Pause} label="Pause" onClick={pause} />}
        {may.includes('save') && item(Bookmark, 'Named save', <NamedSaveDialog visit={visit} />)}
        <Button
          icon={RotateCcwClock}
          label="History"
          onClick={() => navigate(`history/${visit.world.id}/playing`)}
        />
        {may.includes('export') && item(Download, 'Export', <ExportDialog world={visit.world} />)}
        {item(Gamepad2, 'Controls', <ControlsDialog visit={visit} />)}
        {item(Settings, 'Settings', <SettingsDialog inGame />)}
      </div>
      {isStrangerIn(visit.world) && (
        <Button
          icon={Shuffle}
          label="Find other players"
          busy={busy}
          onClick={() => run(() => findAnother(visit))}
        />
      )}
      {canSaveAndQuit(visit) ? (
        <Button icon={LogOut} label="Save and quit" busy={busy} onClick={quit} />
      ) : (
        <Button icon={LogOut} label="Quit" onClick={() => visit.quit()} />
      )}
      {!may.includes('pause') && <p class="muted">The game goes on while this menu is open.</p>}
    </Dialog>
  );
}
