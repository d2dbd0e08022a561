import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';
import { atEnd } from './clean-up.ts';
import { freePort, launch, scratchFolder } from './processes.ts';

/** Serves an example's page. Each call of `serve` starts its server, on the same port and store. */
export async function examplePage(name) {
  const root = fileURLToPath(new URL(`../../examples/${name}/`, import.meta.url));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const env = { ...process.env, PORT: String(await freePort()), STORE: scratchFolder(), PAGE_ORIGIN: origin };
  const vite = await createServer({
    ...{ root, configFile: false, cacheDir: scratchFolder(), logLevel: 'error' },
    server: { host: '127.0.0.1', port, ws: false },
  });
  atEnd(() => vite.close());
  await vite.listen();
  return {
    pageUrl: `${origin}/?port=${env.PORT}`,
    serverUrl: `http://127.0.0.1:${env.PORT}`,
    async serve() {
      const server = launch(process.execPath, ['--import', 'tsx', `${root}server.ts`], { env });
      await server.printed(/http:/);
      return server;
    },
  };
}
