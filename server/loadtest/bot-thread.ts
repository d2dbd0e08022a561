// The entry of a thread of bots. It does as its `Crowd` asks.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Driver, Plan } from './plan.ts';
import { Tally } from './tally.ts';

const plan = workerData as Plan;
const port = parentPort as MessagePort;
const tally = new Tally();
let driver: Driver | undefined;

const calls = {
  async start() {
    driver =
      'game' in plan
        ? await (await import('./game-driver.ts')).gameDriver(plan, tally)
        : await (await import('./script-driver.ts')).scriptDriver(plan, tally);
  },
  open: async (index: number) => driver?.open(index),
  save: async (index: number) => driver?.save?.(index).catch((error) => tally.fail(error)),
  take: async () => tally.take(),
  close: async () => driver?.close(),
};

export type Calls = typeof calls;
export interface Reply {
  id: number;
  value?: unknown;
  error?: { message: string; code?: unknown };
}

// A bot that throws is an error of the test. The thread must live on, to remove what it made.
process.on('uncaughtException', (error) => tally.fail(`A bot threw: ${messageOf(error)}`));

port.on('message', ({ id, name, index }: { id: number; name: keyof Calls; index: number }) => {
  const reply = (outcome: Omit<Reply, 'id'>) => port.postMessage({ id, ...outcome });
  calls[name](index).then(
    (value) => reply({ value }),
    (error) => reply({ error: { message: messageOf(error), code: error?.code } }),
  );
});
