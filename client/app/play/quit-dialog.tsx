import { useSignal } from '@preact/signals';
import { limits } from '../../../shared/protocol/limits.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Button } from '../parts/button.tsx';
import { closeDialog } from '../parts/dialogs.tsx';
import { Form, Problem, TextField } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { listNames } from '../saves/wording.ts';
import type { Visit, VisitProps } from './visit.ts';

/** Saving and quitting also pauses. */
export const canSaveAndQuit = ({ session: { may } }: Visit) => may.includes('save') && may.includes('pause');

/** The others who could play on. Visitors cannot, by themselves. */
export const friendsIn = ({ company }: Visit) => company.filter(({ visitor }) => !visitor);

/** `failure` is why an attempt to save and quit has just failed. */
export function QuitDialog({ visit, failure }: VisitProps & { failure?: Error }) {
  const name = useSignal('');
  const { busy, error = failure, run } = useTask();
  const company = friendsIn(visit);
  const quit = (pause: boolean) => run(() => visit.saveAndQuit({ pause, name: name.value }));
  return (
    <Dialog title="Save before you go?" onClose={closeDialog}>
      <Form onSubmit={() => quit(true)}>
        {company.length > 0 ? (
          <p>
            {listNames(company)} {company.length > 1 ? 'are' : 'is'} still playing. Save and quit pauses the
            world for everyone, until someone resumes it.
          </p>
        ) : (
          <p>The world waits, paused, until you or a friend come back.</p>
        )}
        <TextField label="Name this save (optional)" text={name} maxLength={limits.saveNameLength} />
        <Problem error={error} />
        <Button look="primary" label="Save and quit" busy={busy} autofocus />
        {company.length > 0 && <Button label="Save and let them play on" onClick={() => quit(false)} />}
        {error && <Button label="Quit anyway: all that you saw is kept" onClick={() => visit.quit()} />}
      </Form>
    </Dialog>
  );
}
