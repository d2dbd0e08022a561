import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { atEnd } from './clean-up.ts';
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

/** A loopback proxy that carries only so many bytes a millisecond each way. Resolves to its port. */
export async function startNarrowLink(targetPort, bytesPerMs) {
  const narrow = async function* (source) {
    let dueAt = 0;
    for await (const bytes of source) {
      // A late timer is made up for, so that a busy machine does not slow the link further.
      dueAt = Math.max(dueAt, performance.now() - 200) + bytes.length / bytesPerMs;
      if (dueAt > performance.now()) await sleep(dueAt - performance.now());
      yield bytes;
    }
  };
  const server = createServer((client) => {
    const target = connect(targetPort, '127.0.0.1');
    pipeline(client, narrow, target).catch(() => {});
    pipeline(target, narrow, client).catch(() => {});
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => void server.close());
  return server.address().port;
}
