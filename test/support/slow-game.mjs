// Games whose ticks, commands and views hold the thread for as long as they are told to, without using the CPU.
import { z } from 'zod';
import { defineGame, mirror } from '../../dist/server/index.js';

export const holdThread = (ms) => ms > 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const World = z.strictObject({ tick: z.int(), done: z.int(), stepMs: z.int(), slowFrom: z.int() });

const slowGame = (id, tickRate) =>
  defineGame({
    id,
    tickRate,
    world: World,
    ...mirror(World.pick({ tick: true, done: true })),
    mine: { schema: z.strictObject({ tick: z.int() }), of: ({ tick }) => ({ tick }) },
    options: z.strictObject({ stepMs: z.int().default(0), slowFrom: z.int().default(0) }),
    create: ({ options }) => ({ tick: 0, done: 0, ...options }),
    join() {},
    commands: { work: z.int(), report: z.undefined() },
    handlers: {
      work(world, ms) {
        holdThread(ms);
        return { done: ++world.done, tick: world.tick + 1 };
      },
      report: (world, _input, { effect }) => effect('reported', world.tick + 1),
    },
    step(world, { emit }) {
      if (world.tick >= world.slowFrom) holdThread(world.stepMs);
      emit(world.tick);
    },
  });

export const slow = slowGame('slow', 20);
export const slowAt30 = slowGame('slow-at-30', 30);
