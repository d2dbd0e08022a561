import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { hasCode } from '../../../shared/protocol/errors.ts';
import { remembered } from '../../ui/settings.ts';
import { ActionDialog, showDialog } from '../parts/dialogs.tsx';
import { TextField } from '../parts/fields.tsx';
import { client } from '../server.ts';

const known = remembered('create-key', { key: '' });

function KeyDialog({ tryKey, onGone }: { tryKey(key: string): Promise<void>; onGone(): void }) {
  const key = useSignal('');
  useEffect(() => onGone, []);
  return (
    <ActionDialog title="This server needs a key" verb="Go on" act={() => tryKey(key.value.trim())}>
      <p>Ask whoever runs it for the key that makes new worlds. To join a friend, their invite is enough.</p>
      <TextField label="Key" text={key} required />
    </ActionDialog>
  );
}

/** Makes a world, asking for the server's key if it wants one that this browser does not have. */
export async function withCreateKey<World>(make: () => Promise<World>): Promise<World> {
  const makeWith = async (key: string) => {
    client.createKey = key || undefined;
    const world = await make();
    known.value = { key };
    return world;
  };
  try {
    return await makeWith(known.value.key);
  } catch (error) {
    if (!hasCode(error, 'key_needed')) throw error;
    return new Promise((resolve, reject) =>
      showDialog(<KeyDialog tryKey={(key) => makeWith(key).then(resolve)} onGone={() => reject(error)} />),
    );
  }
}
