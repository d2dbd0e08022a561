import { useEffect, useRef, useState } from 'preact/hooks';
import { Api } from '../../../shared/net/api.ts';
import type { OpsInfo } from '../../../shared/protocol/ops.ts';
import { Button } from '../parts/button.tsx';
import { Form } from '../parts/fields.tsx';
import { useTask } from '../parts/tasks.ts';
import { client } from '../server.ts';
import { Dashboard } from './dashboard.tsx';
import './ops.css';

/** In the tab's storage: it outlasts a refresh, and goes when the tab does. */
const TOKEN_KEY = 'tidekeep.admin-token';

export function OpsPage() {
  const [unlocked, setUnlocked] = useState<{ api: Api; first: OpsInfo }>();
  const { busy, error, run } = useTask();
  const field = useRef<HTMLInputElement>(null);
  const unlock = (adminToken: string) =>
    run(async () => {
      const api = new Api({ url: client.url, adminToken });
      setUnlocked({ api, first: await api.ops() });
      sessionStorage.setItem(TOKEN_KEY, adminToken);
    });
  const lock = () => {
    sessionStorage.removeItem(TOKEN_KEY);
    setUnlocked(undefined);
  };
  useEffect(() => {
    const kept = sessionStorage.getItem(TOKEN_KEY);
    if (kept) void unlock(kept);
  }, []);

  if (unlocked) return <Dashboard {...unlocked} onLock={lock} />;
  return (
    <main class="ops locked">
      <Form class="panel" onSubmit={() => unlock(field.current?.value.trim() ?? '')}>
        <h1>Tidekeep operations</h1>
        <label class="field">
          <span>Admin token</span>
          <input ref={field} class="input" type="password" autocomplete="current-password" required />
        </label>
        {error && (
          <p class="ops-problem" role="alert">
            {error.message}
          </p>
        )}
        <Button look="primary" label="Open" busy={busy} />
      </Form>
    </main>
  );
}
