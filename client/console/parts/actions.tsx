// Every action goes through a dialog that says what it will do, and then shows what came of it.
import { signal } from '@preact/signals';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Reach } from '../../../shared/protocol/console.ts';
import { reachOf, silenceOf } from '../../../shared/protocol/console-wording.ts';
import { messageOf } from '../../../shared/protocol/errors.ts';
import { Problem, Text } from './parts.tsx';
import { changes } from './queries.ts';

const TOAST_MS = 8000;

export interface Question {
  title: string;
  /** The name of the world or player that it is about. */
  subject?: string;
  text: string;
  field?: { label: string; maxLength: number; isRequired?: boolean };
  choice?: { label: string; options: { value: string; label: string }[] };
  verb: string;
  isDangerous?: boolean;
  /** Gets what was typed or chosen, and resolves to what to tell the operator. */
  run(answer: string | undefined): Promise<string>;
}

const question = signal<Question>();
const toast = signal<{ text: string }>();

export function ask(asked: Question): void {
  question.value = asked;
}

export const reached = (done: string, reach: Reach, how: 'closed' | 'told' = 'closed'): string =>
  `${done}. ${reachOf(reach, how)}.${reach.silent.length > 0 ? ` ${silenceOf(reach.silent)}.` : ''}`;

export const ActionButton = (asked: Question) => (
  <button type="button" class={asked.isDangerous ? 'danger' : undefined} onClick={() => ask(asked)}>
    {asked.verb}
  </button>
);

function Dialog({ title, subject, text, field, choice, verb, isDangerous, run }: Question) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);
  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const answer = String(new FormData(event.currentTarget as HTMLFormElement).get('answer') ?? '').trim();
    setState({ isBusy: true });
    try {
      toast.value = { text: await run(answer || undefined) };
      dialog.current?.close();
    } catch (error) {
      // The operator may have closed the dialog while the server was slow.
      if (dialog.current?.open) setState({ error: messageOf(error) });
      else toast.value = { text: `${verb} failed: ${messageOf(error)}` };
    }
    changes.value++;
  }
  const forget = () => {
    question.value = undefined;
  };
  return (
    <dialog ref={dialog} class="card" aria-labelledby="question" onClose={forget}>
      <form onSubmit={submit}>
        <h2 id="question">{title}</h2>
        {subject !== undefined && (
          <p class="subject">
            <Text text={subject} />
          </p>
        )}
        <p>{text}</p>
        {field && (
          <label class="field">
            {field.label}
            <input name="answer" maxLength={field.maxLength} required={field.isRequired} autocomplete="off" />
          </label>
        )}
        {choice && (
          <label class="field">
            {choice.label}
            <select name="answer">
              {choice.options.map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        )}
        <Problem text={state.error} />
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            {state.isBusy ? 'Hide' : 'Cancel'}
          </button>
          <button type="submit" class={isDangerous ? 'primary danger' : 'primary'} disabled={state.isBusy}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

export function Dialogs() {
  const shown = toast.value;
  useEffect(() => {
    const timer = setTimeout(() => (toast.value = undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <>
      {question.value && <Dialog {...question.value} />}
      <output class="toast">{shown?.text}</output>
    </>
  );
}
