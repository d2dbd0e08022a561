import { computed, effect, signal } from '@preact/signals';
import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { Dialog } from '../../ui/dialog.tsx';
import { route } from '../route.ts';
import { Button } from './button.tsx';
import { Form, Problem } from './fields.tsx';
import { useTask } from './tasks.ts';

let opened = 0;
const stack = signal<{ key: number; dialog: VNode }[]>([]);

/** One of the app's own dialogs is open. A game's, such as its shop, does not count. */
export const hasDialog = computed(() => stack.value.length > 0);

/** Opens a dialog over any that are open. */
export function showDialog(dialog: VNode): void {
  stack.value = [...stack.value, { key: opened++, dialog }];
}

export function closeDialog(): void {
  stack.value = stack.value.slice(0, -1);
}

export function closeAllDialogs(): void {
  stack.value = [];
}

effect(() => {
  if (route.value) closeAllDialogs();
});

export const DialogStack = () => (
  <>
    {stack.value.map(({ key, dialog }) => (
      <Fragment key={key}>{dialog}</Fragment>
    ))}
  </>
);

interface ActionDialogProps {
  title: string;
  verb: string;
  danger?: boolean;
  /** If it fails the dialog stays, and says why. */
  act(): Promise<unknown>;
  /** Runs once the dialog has closed. */
  onDone?(): void;
  children: ComponentChildren;
}

/** Asks before it acts. It cannot be closed in mid-action, when that would no longer cancel anything. */
export function ActionDialog({ title, verb, danger, act, onDone, children }: ActionDialogProps) {
  const { busy, error, run } = useTask();
  const cancel = () => busy || closeDialog();
  const submit = async () => {
    await act();
    closeDialog();
    onDone?.();
  };
  return (
    <Dialog title={title} onClose={cancel}>
      <Form onSubmit={() => run(submit)}>
        {children}
        <Problem error={error} />
        <div class="dialog-actions">
          <Button label="Cancel" onClick={cancel} />
          <Button look={danger ? 'danger' : 'primary'} label={verb} busy={busy} />
        </div>
      </Form>
    </Dialog>
  );
}
