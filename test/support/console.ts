import { fileURLToPath } from 'node:url';
import { Client } from '@colyseus/sdk';
import { onTestFinished } from 'vitest';
import { ConsoleApi } from '../../shared/net/console-api.ts';
import { freePort, launch, scratchFolder } from './processes.ts';
import { ADMIN_TOKEN } from './serve.ts';

export const consoleOf = ({ url }, token = ADMIN_TOKEN) => new ConsoleApi(url, token);

/** What a server has logged of its operator's actions. */
export const loggedActions = ({ stderr }) =>
  stderr
    .split('\n')
    .filter((line) => line.includes('"operator action'))
    .map((line) => JSON.parse(line));

/** `console-server.mjs`. Its `url` is where the console is mounted, and `gameUrl` that of its `createServer`. */
export async function serveMounted({ store = scratchFolder(), hasGame = false } = {}) {
  const [port, gamePort] = [await freePort(), await freePort()];
  const env = { ...process.env, ADMIN_TOKEN, STORE: store, PORT: port, GAME_PORT: hasGame ? gamePort : '' };
  const script = fileURLToPath(new URL('console-server.mjs', import.meta.url));
  const server = launch(process.execPath, [script], { env });
  await server.printed(/listening/);
  const origin = `http://127.0.0.1:${port}`;

  /** Joins with the stock SDK. A token is an account's id, a colon and anything. */
  async function join(token, options = {}, method = 'joinOrCreate') {
    const client = new Client(origin);
    client.auth.token = token;
    const room = await client[method]('tally', options);
    room.reconnection.enabled = false;
    onTestFinished(() => void room.connection.close());
    return Object.assign(room, { left: new Promise((resolve) => room.onLeave(resolve)) });
  }
  return Object.assign(server, {
    store,
    origin,
    url: `${origin}/admin`,
    gameUrl: `http://127.0.0.1:${gamePort}`,
    join,
  });
}
