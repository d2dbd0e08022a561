// A game that does as it is told with alarms, effects and events, and writes down what happens.
import { z } from 'zod';
import { defineGame, mirror, refuse } from '../../dist/server/index.js';

const World = z.strictObject({ tick: z.int(), log: z.array(z.string()) });

function ring(name) {
  return (world, { effect }) => {
    world.log.push(name);
    effect('pay', { for: name });
  };
}

export const clerkWith = (changes) =>
  defineGame({
    id: 'clerk',
    tickRate: 0,
    allow: { export: true, import: true },
    keepEndedMs: 300,
    world: World,
    ...mirror(World),
    create: () => ({ tick: 0, log: [] }),
    join() {},
    commands: {
      set: z.tuple([z.string(), z.number()]),
      clear: z.string(),
      effect: z.tuple([z.string(), z.unknown()]),
      whisper: z.unknown(),
      whoAmI: z.undefined(),
      roll: z.undefined(),
      end: z.undefined(),
    },
    handlers: {
      set: (_world, [name, afterMs], { setAlarm }) => setAlarm(name, afterMs),
      clear: (_world, name, { clearAlarm }) => clearAlarm(name),
      effect: (_world, [name, payload], { effect }) => effect(name, payload),
      whisper(_world, to, { emit }) {
        emit('before');
        emit('secret', { to });
        emit('after');
      },
      whoAmI: (world, _input, { accountOf, character }) => void world.log.push(accountOf(character)),
      roll: (world, _input, { secretRandom }) => void world.log.push(`${secretRandom()} ${secretRandom()}`),
      end(_world, _input, { end, effect }) {
        effect('pay', { for: 'the end' });
        end();
      },
    },
    serverCommands: { grant: z.string(), set: z.tuple([z.string(), z.number()]), pay: z.string() },
    serverHandlers: {
      grant: (world, gift) => (gift ? world.log.push(gift) : refuse('no_gift', 'Name a gift')),
      set: (_world, [name, afterMs], { setAlarm }) => setAlarm(name, afterMs),
      pay: (_world, reason, { effect }) => effect('pay', { for: reason }),
    },
    alarms: {
      bell: ring('bell'),
      gong: ring('gong'),
      broken() {
        throw new Error('the alarm is broken');
      },
    },
    ...changes,
  });

export const clerk = clerkWith({});
export const [slow, odd, fast] = [1, 7, 60].map((tickRate) =>
  clerkWith({ id: `clerk-${tickRate}`, tickRate }),
);
