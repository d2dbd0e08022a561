import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { next, startPlaying } from '../support/ledger.ts';
import { freePort, launch } from '../support/processes.ts';
import { enter } from '../support/saved-rooms.ts';
import { emptyStore, tidekeep } from '../support/serve.ts';

const SERVER = fileURLToPath(new URL('../support/both-kinds-server.mjs', import.meta.url));

test.each(['lmdb', 'redis'])(
  'a game and a SavedRoom share a process and a store on %s, through a kill and a stop',
  async (kind) => {
    const settings = {
      STORE: await emptyStore(kind),
      GAME_PORT: await freePort(),
      ROOM_PORT: await freePort(),
    };
    const serve = async () => {
      const server = launch(process.execPath, [SERVER], { env: { ...process.env, ...settings } });
      await server.printed(/listening/);
      return server;
    };
    let server = await serve();
    const { session } = await startPlaying(`http://127.0.0.1:${settings.GAME_PORT}`);
    const room = await enter(`http://127.0.0.1:${settings.ROOM_PORT}`, undefined, (client) =>
      client.joinOrCreate('lobby'),
    );
    for (const [at, signal] of ['SIGKILL', 'SIGTERM'].entries()) {
      await session.request('buy', signal);
      expect(await room.request('say', signal)).toBe(at + 1);
      const back = [next(session, 'rejoined'), new Promise((resolve) => room.onReconnect.once(resolve))];
      expect(await server.stop(signal), server.stderr).toBe(signal === 'SIGTERM' ? 0 : signal);
      server = await serve();
      await Promise.all(back);
    }
    expect([await session.request('receipts'), await room.request('say', 'last')]).toEqual([
      ['SIGKILL', 'SIGTERM'],
      3,
    ]);
    const { stdout } = await tidekeep('verify', '--json', '--store', settings.STORE);
    expect(JSON.parse(stdout).filter(({ ok }) => ok)).toHaveLength(2);
  },
);
