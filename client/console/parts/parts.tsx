import { Search, TriangleAlert } from 'lucide-static';
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { type FromProcesses, SEARCH_LENGTH } from '../../../shared/protocol/console.ts';
import { silenceOf } from '../../../shared/protocol/console-wording.ts';
import { printable } from '../../../shared/protocol/printable.ts';
import { Icon } from '../../ui/icon.tsx';
import { param, setParam } from '../route.ts';
import type { Query } from './queries.ts';

const TYPING_MS = 300;

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export const Badge = ({ tone, text }: { tone: Tone; text: string }) => (
  <span class={`badge ${tone}`}>{text}</span>
);

/** For whatever a player typed, which must not turn round the text beside it. */
export const Text = ({ text }: { text: string }) => <bdi>{printable(text)}</bdi>;

export function Problem({
  text,
  tone = 'bad',
  children,
}: {
  text?: string | false;
  tone?: Tone;
  children?: ComponentChildren;
}) {
  if (!text) return null;
  return (
    <p class={`problem ${tone}`} role="alert">
      <Icon svg={TriangleAlert} />
      <span>
        {text} {children}
      </span>
    </p>
  );
}

export const Silence = ({ silent }: FromProcesses) => (
  <Problem tone="warn" text={silent.length > 0 && `${silenceOf(silent)}, so this may be incomplete.`} />
);

interface HeadingProps {
  title: string;
  badge?: ComponentChildren;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

export const Heading = ({ title, badge, note, children }: HeadingProps) => (
  <div class="heading">
    <div>
      <div class="title">
        <h1>
          <Text text={title} />
        </h1>
        {badge}
      </div>
      {note && <p class="muted">{note}</p>}
    </div>
    {children && <div class="tools">{children}</div>}
  </div>
);

export function Loaded<Value>({
  query,
  children,
}: {
  query: Query<Value>;
  children(value: Value): ComponentChildren;
}) {
  const { value, error, isLoading } = query;
  return (
    <div class="view" aria-busy={isLoading}>
      <Problem text={error} />
      {value === undefined ? isLoading && <p class="card empty">Loading…</p> : children(value)}
    </div>
  );
}

/** Leaves out those with no value. */
export const Tiles = ({ tiles }: { tiles: Record<string, ComponentChildren> }) => (
  <dl class="tiles">
    {Object.entries(tiles)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

/** Sets the address's `search` once the operator pauses in typing. */
export function SearchBox({ label }: { label: string }) {
  const search = param('search');
  const [typed, setTyped] = useState(search);
  // A plain effect runs only after the box is shown, and would wipe what had been typed by then.
  useLayoutEffect(() => setTyped((text) => (text.trim() === search ? text : search)), [search]);
  useEffect(() => {
    const timer = setTimeout(() => setParam('search', typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <label class="search">
      <Icon svg={Search} />
      <input
        type="search"
        aria-label="Search"
        placeholder={label}
        maxLength={SEARCH_LENGTH}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </label>
  );
}

export const Filter = ({ name, label }: { name: string; label: string }) => (
  <label class="filter">
    <input
      type="checkbox"
      checked={!!param(name)}
      onChange={(event) => setParam(name, event.currentTarget.checked ? '1' : '')}
    />
    {label}
  </label>
);

export function Pager({ onBack, onNext }: { onBack?(): void; onNext?(): void }) {
  if (!onBack && !onNext) return null;
  return (
    <footer>
      <button type="button" disabled={!onBack} onClick={onBack}>
        Previous
      </button>
      <button type="button" disabled={!onNext} onClick={onNext}>
        Next
      </button>
    </footer>
  );
}
