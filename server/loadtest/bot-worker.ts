// The entry of a process of bots, which does as its `Crowd` asks. A thread would not get Node's loaders, and so
// could not run a script in TypeScript.
import { messageOf } from '../../shared/protocol/errors.ts';
import type { Driver, Plan } from './plan.ts';
import { Tally } from './tally.ts';

const tally = new Tally();
let driver: Driver | undefined;
let closing: Promise<void> | undefined;

const calls = {
  async start(plan: Plan) {
    driver =
      'game' in plan
        ? await (await import('./game-driver.ts')).gameDriver(plan, tally)
        : await (await import('./script-driver.ts')).scriptDriver(plan, tally);
  },
  open: async (index: number) => driver?.open(index),
  save: async (index: number) => driver?.save?.(index).catch((error) => tally.fail(error)),
  take: async () => tally.take(),
  close: async () => (closing ??= driver?.close()),
};

export type Calls = typeof calls;
export interface Reply {
  id: number;
  value?: unknown;
  error?: { message: string; code?: unknown };
}

process.on('message', ({ id, name, args }: { id: number; name: keyof Calls; args: unknown[] }) => {
  const reply = (outcome: Omit<Reply, 'id'>) => process.connected && process.send?.({ id, ...outcome });
  (Reflect.apply(calls[name], calls, args) as Promise<unknown>).then(
    (value) => reply({ value }),
    (error) => reply({ error: { message: messageOf(error), code: error?.code } }),
  );
});

// However the test ends, even by SIGKILL, this process outlives it just long enough to remove what it made.
process.on('disconnect', () => void calls.close().finally(() => process.exit()));
process.on('uncaughtException', (error) => tally.fail(`A bot threw: ${messageOf(error)}`));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
