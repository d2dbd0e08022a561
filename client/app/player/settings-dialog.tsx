import { MonitorSmartphone } from 'lucide-static';
import { useEffect } from 'preact/hooks';
import { Dialog } from '../../ui/dialog.tsx';
import { type Settings, settings } from '../../ui/settings.ts';
import { playSound } from '../../ui/sound.ts';
import { Button } from '../parts/button.tsx';
import { closeDialog, showDialog } from '../parts/dialogs.tsx';
import { Choice } from '../parts/fields.tsx';
import { toastFailure } from '../parts/toasts.tsx';
import { IdentityLinkDialog } from './carry-identity.tsx';
import { player, saveProfile } from './identity.ts';
import { ProfileFields } from './profile-fields.tsx';

const SAMPLE_SOUND = [0.8, 0, 660, 0.01, 0.04, 0.16];
const QUALITIES: { value: Settings['quality']; label: string }[] = [
  { value: 'auto', label: 'Automatic' },
  { value: 'high', label: 'High' },
  { value: 'low', label: 'Low' },
];

function change(changes: Partial<Settings>): void {
  settings.value = { ...settings.value, ...changes };
}

function Toggle({ name, label }: { name: 'muted' | 'reducedMotion' | 'hints'; label: string }) {
  return (
    <label class="setting">
      {label}
      <input
        type="checkbox"
        checked={settings.value[name]}
        onChange={(event) => change({ [name]: event.currentTarget.checked })}
      />
    </label>
  );
}

export function SettingsDialog({ inGame }: { inGame?: boolean }) {
  const { volume, quality } = settings.value;
  // Escape closes the dialog without a change event for a name that is being typed.
  useEffect(() => () => void saveProfile().catch(toastFailure), []);
  return (
    <Dialog title="Settings" onClose={closeDialog}>
      {/* This takes the focus, so that a phone's keyboard does not spring up over the dialog. */}
      <div class="focus-holder" tabIndex={-1} autofocus>
        <ProfileFields />
      </div>
      {inGame && <p class="muted">Your friends see a new name the next time that you join.</p>}
      <label class="setting">
        Volume
        <input
          type="range"
          max={1}
          step={0.05}
          value={volume}
          onInput={(event) => change({ volume: event.currentTarget.valueAsNumber })}
          onChange={() => playSound(SAMPLE_SOUND)}
        />
      </label>
      <Toggle name="muted" label="Mute" />
      <Toggle name="reducedMotion" label="Reduce motion" />
      <Toggle name="hints" label="Show hints" />
      <Choice
        label="Graphics"
        values={QUALITIES}
        chosen={quality}
        onChoose={(to) => change({ quality: to })}
      />
      {player.value && (
        <Button
          icon={MonitorSmartphone}
          label="Use another browser"
          onClick={() => showDialog(<IdentityLinkDialog />)}
        />
      )}
    </Dialog>
  );
}
