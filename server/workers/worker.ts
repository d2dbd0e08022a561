// What a server does when it is one of a parent's workers.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Placement } from '../core/placement.ts';
import { RETIRE_MS } from './messages.ts';
import type { WorkerPort } from './worker-port.ts';

/** How long a retiring worker waits for the requests that it is answering. */
const REQUESTS_MS = 15_000;
/** How long a program that has stopped the server may go on, since its parent is waiting to exit. */
const CLEAN_UP_MS = 5000;
const POLL_MS = 50;

interface Parts {
  port: WorkerPort;
  placement: Placement;
  /** The process id in this worker's seats. */
  seatId: string;
  /** Stops this worker's server. */
  stop(): Promise<void>;
  /** The same, and then ends the process. */
  exit(): void;
}

async function retire({ port, placement }: Parts): Promise<void> {
  const late = AbortSignal.timeout(RETIRE_MS);
  placement.isDrained = true;
  await placement.announce();
  const canMove = () => placement.peers.all.some(({ takesWorlds }) => takesWorlds);
  const closing = port.closeConnections(AbortSignal.timeout(REQUESTS_MS));
  while (placement.workload.weight > 0 && canMove() && !late.aborted) await sleep(POLL_MS);
  await closing;
}

/** Resolves, once every worker is ready, to the parts of a `TidekeepServer` that differ in a worker. */
export async function joinParent(parts: Parts) {
  const { parent } = parts.port;
  // A program that handles the signal itself may have more to close than the server.
  const stop = () => process.emit('SIGTERM', 'SIGTERM') || parts.exit();
  parent.once('stop', stop);
  parent.once('retire', () => retire(parts).then(stop));
  parent.on('gone', ({ processIds }) => {
    for (const id of processIds) parts.placement.peers.passOver(id);
  });
  // The signal for an upgrade is the parent's, but may have been sent to the whole group.
  process.on('SIGUSR2', () => {});
  parent.send({ type: 'ready', seatId: parts.seatId });
  const [{ isFirst }] = await once(parent, 'started');
  return {
    isFirst: isFirst as boolean,
    /** Stops every worker. This one ends a little later, so that its program can close what else it has. */
    async stop(): Promise<void> {
      parent.send({ type: 'leaving', all: true });
      await parts.stop().finally(() => {
        process.channel?.unref();
        setTimeout(parts.exit, CLEAN_UP_MS).unref();
      });
    },
  };
}
