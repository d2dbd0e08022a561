import { CircleCheck, CircleDashed, Play, Shuffle } from 'lucide-static';
import { openDialogs } from '../../ui/dialog.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Button } from '../parts/button.tsx';
import { toastFailure } from '../parts/toasts.tsx';
import { isStrangerIn } from '../player/identity.ts';
import { listNames } from '../saves/wording.ts';
import { findAnother } from './find-another.ts';
import type { VisitProps } from './visit.ts';

/** Not a modal dialog, so that those who wait for a friend can still invite them. */
export function PausePanel({ visit }: VisitProps) {
  const { paused, pausedBy, characters } = visit.status.value;
  if (!paused || openDialogs.value > 0 || visit.dialogPause.held.value) return null;
  const pausers = characters.filter(({ id }) => pausedBy.includes(id) && id !== visit.session.character);
  return (
    <div class="pause">
      <section class="panel stack" aria-label="Paused">
        <h2>Paused</h2>
        {pausers.length > 0 && <p class="muted paused-by">by {listNames(pausers)}</p>}
        {characters.every(({ present, visitor }) => visitor || !present) && (
          <p class="muted paused-by">until the owner or a friend of theirs is back</p>
        )}
        <ul class="list" aria-label="Who is back">
          {characters.map(({ id, name, present }) => (
            <li key={id} class={present ? 'present' : 'absent'}>
              <Icon svg={present ? CircleCheck : CircleDashed} />
              <span class="list-text">
                <bdi class="name">{name}</bdi>
                {id === visit.session.character && ' (you)'}
              </span>
              <span class="muted">{present ? 'here' : 'away'}</span>
            </li>
          ))}
        </ul>
        {visit.session.may.includes('pause') && (
          <Button
            look="primary big"
            icon={Play}
            label="Resume"
            onClick={() => visit.setPaused(false).catch(toastFailure)}
          />
        )}
        {isStrangerIn(visit.world) && (
          <Button
            look="primary"
            icon={Shuffle}
            label="Find other players"
            onClick={() => findAnother(visit)}
          />
        )}
      </section>
    </div>
  );
}
