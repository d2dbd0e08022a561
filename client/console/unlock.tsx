import { useEffect, useRef, useState } from 'preact/hooks';
import { Brand } from './parts/brand.tsx';
import { Problem } from './parts/parts.tsx';
import { keptToken, lockedBecause, unlock } from './server.ts';

export function Unlock() {
  const field = useRef<HTMLInputElement>(null);
  const [isBusy, setBusy] = useState(false);
  const tryToken = async (token: string) => {
    setBusy(true);
    await unlock(token);
    setBusy(false);
  };
  useEffect(() => {
    const kept = keptToken();
    if (kept) void tryToken(kept);
    field.current?.focus();
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    void tryToken(field.current?.value.trim() ?? '');
  };
  return (
    <main class="unlock">
      <form class="card" onSubmit={submit}>
        <h1>
          <Brand />
        </h1>
        <label class="field">
          Admin token
          <input ref={field} type="password" autocomplete="current-password" required />
        </label>
        <Problem text={lockedBecause.value} />
        <button type="submit" class="primary" disabled={isBusy}>
          Open
        </button>
        <p class="muted">This tab keeps the token until you lock or close it.</p>
      </form>
    </main>
  );
}
