// Tiny games for testing replays. The sum rises with each tick, so it tells which moment is shown.
import { z } from 'zod';
import { defineGame, mirror } from '../../dist/server/index.js';

const World = z.strictObject({ tick: z.int(), sum: z.int(), hands: z.record(z.string(), z.int()) });
export const counter = (id, { stride = 1, ...more } = {}) =>
  defineGame({
    id,
    allow: { export: true, import: true },
    world: World,
    create: () => ({ tick: 0, sum: 0, hands: {} }),
    join(world, character) {
      world.hands[character.id] ??= 0;
    },
    commands: { add: z.int(), draw: z.int(), again: z.undefined(), lose: z.undefined(), pay: z.undefined() },
    handlers: {
      add(world, amount) {
        world.sum += amount;
      },
      draw(world, card, { character, emit }) {
        world.hands[character] = card;
        emit({ card }, { to: character });
        emit({ drew: character });
      },
      again(world) {
        world.tick = 0;
      },
      lose: (_world, _input, { mark }) => mark('Lost', 'defeat'),
      pay(_world, _input, { effect, setAlarm }) {
        effect('pay');
        setAlarm('bell', 1);
      },
    },
    alarms: { bell: (_world, { effect }) => effect('pay') },
    step(world) {
      world.sum += stride;
    },
    ...mirror(World.pick({ tick: true, sum: true })),
    mine: {
      schema: z.object({ card: z.int() }),
      of: (world, character) => ({ card: world.hands[character] }),
    },
    ...more,
  });

export const games = {
  plain: counter('plain'),
  secret: counter('secret', { allow: {}, permissions: { handover: 'owner' } }),
  shown: counter('shown', { permissions: { watch: 'anyone' } }),
  turns: counter('turns', { tickRate: 0 }),
  fast: counter('fast', { tickRate: 60 }),
  brief: counter('brief', { keepReplayMs: 90_000 }),
  none: counter('none', { keepReplayMs: 0 }),
};

export const { plain, secret, shown, turns, fast, brief, none } = games;
