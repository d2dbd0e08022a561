// `npm run dev [-- options of serve]`. A change to the server restarts it, which saves every world, and open
// pages rejoin by themselves. A change to the page reloads it, back into the same character.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { createServer } from 'vite';

const { values } = parseArgs({ options: { port: { type: 'string' } }, strict: false });
const target = `http://127.0.0.1:${values.port ?? process.env.TIDEKEEP_PORT ?? 2567}`;

const serve = ['server/cli/main.ts', 'serve', ...process.argv.slice(2)];
const server = spawn('tsx', ['watch', '--clear-screen=false', ...serve], {
  // Its standard output names its own address, where the page is the last one built.
  stdio: ['ignore', 'ignore', 'inherit'],
});
server.on('exit', (code) => process.exit(code ?? 1));

const page = await createServer({
  configFile: 'vite.config.ts',
  clearScreen: false,
  server: {
    proxy: { '^/(api/|metrics|console/)': { target }, '^/[^?]+\\?.*sessionId=': { target, ws: true } },
  },
});
await page.listen();

for (const signal of ['SIGINT', 'SIGTERM'] as const)
  process.prependListener(signal, () => server.kill(signal));

// The server takes seconds longer than Vite to start, and a page opened before then shows an error.
while (!(await fetch(`${target}/healthz`).catch(() => undefined))) await sleep(200);
page.printUrls();
