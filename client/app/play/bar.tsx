import { Check, Eye, Menu, Save, TriangleAlert, UserPlus } from 'lucide-static';
import { Icon } from '../../ui/icon.tsx';
import { Button } from '../parts/button.tsx';
import { showDialog } from '../parts/dialogs.tsx';
import { toastFailure } from '../parts/toasts.tsx';
import { MembersDialog } from '../saves/members-dialog.tsx';
import { MenuDialog } from './menu-dialog.tsx';
import type { SaveState, VisitProps } from './visit.ts';

const SAVE_LOOKS = {
  idle: { icon: Save, text: '' },
  saving: { icon: Save, text: 'Saving…' },
  saved: { icon: Check, text: 'Saved' },
  failed: { icon: TriangleAlert, text: 'Save failed' },
} satisfies Record<SaveState, object>;

function SaveButton({ visit }: VisitProps) {
  const state = visit.saveState.value;
  const { icon, text } = SAVE_LOOKS[state];
  const save = () => state === 'saving' || visit.save().catch(toastFailure);
  return (
    <div class="bar-save">
      <Button icon={icon} label="Save" busy={state === 'saving'} onClick={save} />
      <span class={`save-status ${state}`} role="status">
        {text}
      </span>
    </div>
  );
}

/** Spectators can read the chat, so players are shown that they are there. */
export function Audience({ count }: { count: number | undefined }) {
  return count ? (
    <span class="audience glass" title={`${count} watching`}>
      <Icon svg={Eye} /> {count}
      <span class="unseen"> watching</span>
    </span>
  ) : null;
}

export function Bar({ visit }: VisitProps) {
  return (
    // A clicked button must not keep the focus, or the game's Space and Enter would press it again.
    <nav class="bar" aria-label="World" onMouseDown={(event) => event.preventDefault()}>
      <Button
        icon={UserPlus}
        label="Invite"
        onClick={() => showDialog(<MembersDialog world={visit.world} />)}
      />
      {visit.session.may.includes('save') && <SaveButton visit={visit} />}
      <Button icon={Menu} label="Menu" onClick={() => showDialog(<MenuDialog visit={visit} />)} />
      <Audience count={visit.status.value.spectators} />
    </nav>
  );
}
