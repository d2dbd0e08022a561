import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launch } from './processes.ts';
import { ADMIN_TOKEN } from './serve.ts';

const SERVER = fileURLToPath(new URL('../../examples/briscola/server.ts', import.meta.url));

/** The example's own server, as a process. Its ratings are kept in `folder`. */
export async function serveBriscola({ store, folder, port = 0, nodeOptions = [] }) {
  const settings = { STORE: store, RATINGS: join(folder, 'ratings'), PORT: String(port), ADMIN_TOKEN };
  const env = { ...process.env, ...settings, NODE_ENV: 'production' };
  const program = launch(process.execPath, [...nodeOptions, '--import', 'tsx', SERVER], { env });
  const [, bound] = await program.printed(/http:\/\/localhost:(\d+)/);
  return Object.assign(program, { port: Number(bound), url: `http://127.0.0.1:${bound}` });
}
