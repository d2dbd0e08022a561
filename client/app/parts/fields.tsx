import type { Signal } from '@preact/signals';
import { Check, Copy } from 'lucide-static';
import type { ComponentChildren } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { linksStayOnThisComputer } from '../server.ts';
import { Button } from './button.tsx';

export function Form(props: { class?: string; onSubmit(): void; children: ComponentChildren }) {
  const submit = (event: Event) => {
    event.preventDefault();
    props.onSubmit();
  };
  return (
    <form class={`stack ${props.class ?? ''}`} onSubmit={submit}>
      {props.children}
    </form>
  );
}

interface TextFieldProps {
  label: string;
  text: Signal<string>;
  maxLength?: number;
  required?: boolean;
}

export function TextField({ label, text, maxLength, required }: TextFieldProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input
        class="input"
        dir="auto"
        autocomplete="off"
        spellcheck={false}
        value={text.value}
        maxLength={maxLength}
        required={required}
        pattern={required ? '.*\\S.*' : undefined}
        onFocus={(event) => event.currentTarget.select()}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
    </label>
  );
}

interface ChoiceProps<Value> {
  label: string;
  values: { value: Value; label: string; detail?: string }[];
  chosen: Value;
  onChoose(value: Value): void;
  /** For more values than fit in a row. */
  many?: boolean;
}

export function Choice<Value>({ label, values, chosen, onChoose, many }: ChoiceProps<Value>) {
  const group = useId();
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class={many ? 'choices many' : 'choices'}>
        {values.map(({ value, label, detail }, index) => (
          <label key={index}>
            <input
              type="radio"
              required
              name={group}
              checked={value === chosen}
              onChange={() => onChoose(value)}
            />
            <bdi>{label}</bdi>
            {detail && <small>{detail}</small>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

interface LinkFieldProps {
  label: string;
  link: string;
  /** Another link above it has the focus, and has said where links work. */
  secondary?: boolean;
}

export function LinkField({ label, link, secondary }: LinkFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  const [copiedLink, setCopiedLink] = useState('');
  const copied = copiedLink === link;
  const copy = () => {
    input.current?.select();
    // `navigator.clipboard` is missing over plain HTTP, which is how friends on one network play.
    if (document.execCommand('copy')) setCopiedLink(link);
  };
  return (
    <>
      <div class="link-field">
        <input
          ref={input}
          class="input"
          aria-label={label}
          readOnly
          value={link}
          onFocus={(event) => event.currentTarget.select()}
        />
        <Button
          look={secondary ? '' : 'primary'}
          icon={copied ? Check : Copy}
          label={copied ? 'Copied' : 'Copy'}
          onClick={copy}
          autofocus={!secondary}
        />
      </div>
      {!secondary && linksStayOnThisComputer() && (
        <p class="muted">
          This address works only on this computer. For other devices, start the server with{' '}
          <code>npm start -- --lan</code>.
        </p>
      )}
    </>
  );
}

export function Problem({ error }: { error: Error | undefined }) {
  return error ? (
    <p class="callout problem" role="alert">
      {error.message}
    </p>
  ) : null;
}

export function Notes({ heading, notes }: { heading: string; notes: string[] }) {
  return notes.length > 0 ? (
    <div class="callout notes">
      <h3>{heading}</h3>
      <ul>
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </div>
  ) : null;
}
