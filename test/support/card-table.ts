import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { atEnd } from './clean-up.ts';
import { freePort, launch, scratchFolder } from './processes.ts';

const EXAMPLE = fileURLToPath(new URL('../../examples/card-table/', import.meta.url));
/** The stock SDK reconnects only once it has been in a room for this long. */
export const SDK_MIN_UPTIME_MS = 5000;

/** Serves the example's page. Each call of `serve` starts its server, on the same port and store. */
export async function cardTable() {
  const env = { ...process.env, PORT: String(await freePort()), STORE: scratchFolder() };
  const port = await freePort();
  const vite = await createServer({
    ...{ root: EXAMPLE, configFile: false, cacheDir: scratchFolder(), logLevel: 'error' },
    server: { host: '127.0.0.1', port, ws: false },
  });
  atEnd(() => vite.close());
  await vite.listen();
  return {
    pageUrl: `http://127.0.0.1:${port}/?port=${env.PORT}`,
    serverUrl: `http://127.0.0.1:${env.PORT}`,
    async serve() {
      const server = launch(process.execPath, ['--import', 'tsx', `${EXAMPLE}server.ts`], { env });
      await server.printed(/http:/);
      return server;
    },
  };
}
