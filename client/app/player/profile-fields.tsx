import { limits } from '../../../shared/protocol/limits.ts';
import { playerColours, settings } from '../../ui/settings.ts';
import { TextField } from '../parts/fields.tsx';
import { toastFailure } from '../parts/toasts.tsx';
import { saveProfile, typedName } from './identity.ts';

export function ProfileFields() {
  return (
    <div class="profile" onChange={() => saveProfile().catch(toastFailure)}>
      <TextField label="Your name" text={typedName} maxLength={limits.playerNameLength} />
      <fieldset class="swatches">
        <legend class="unseen">Your colour</legend>
        {playerColours.map(({ name, css }, colour) => (
          <input
            key={name}
            type="radio"
            name="colour"
            aria-label={name}
            title={name}
            style={{ backgroundColor: css }}
            checked={settings.value.colour === colour}
            onChange={() => {
              settings.value = { ...settings.value, colour };
            }}
          />
        ))}
      </fieldset>
    </div>
  );
}
