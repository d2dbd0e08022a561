import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, launch, scratchFolder } from './processes.ts';
import { ADMIN_TOKEN, tidekeep } from './serve.ts';

/** Short, and with no threshold that a busy machine could miss. Later arguments override these. */
const BRIEFLY = '--rooms 2 --players 2 --seconds 2 --warmup 0 --min-ticks 0 --max-delay-ms 60000'.split(' ');

export const against = ({ url }) => ['loadtest', '--url', url, '--admin-token', ADMIN_TOKEN, ...BRIEFLY];

export async function loadtest(server, ...args) {
  const { status, stdout, stderr } = await tidekeep(...against(server), '--json', ...args);
  return { status, stderr, report: stdout && JSON.parse(stdout) };
}

export async function servePlain() {
  const port = await freePort();
  const script = fileURLToPath(new URL('plain-server.mjs', import.meta.url));
  const server = launch(process.execPath, [script, String(port)]);
  await server.printed(/listening/);
  return Object.assign(server, { url: `http://127.0.0.1:${port}` });
}

export function botFile(code) {
  const path = join(scratchFolder(), 'my bot.mjs');
  writeFileSync(path, code);
  return path;
}
