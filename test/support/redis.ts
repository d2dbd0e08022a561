import { freePort, launch, scratchFolder } from './processes.ts';

const DURABLE = ['--appendonly', 'yes', '--appendfsync', 'always', '--save', ''];

/** A real Redis, set up as Tidekeep asks. Later arguments override that. */
export async function startRedis(...args) {
  const port = await freePort();
  const folder = scratchFolder();
  const redis = {
    port,
    folder,
    url: `redis://127.0.0.1:${port}`,
    /** Starts it again on the same port and files, after `process.stop`. */
    async start() {
      const address = ['--bind', '127.0.0.1', '--port', String(port), '--dir', folder];
      redis.process = launch('redis-server', [...address, ...DURABLE, ...args]);
      await redis.process.printed(/Ready to accept connections/i);
    },
  };
  await redis.start();
  return redis;
}
