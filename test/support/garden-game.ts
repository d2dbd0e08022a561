import { schema, t } from '@colyseus/schema';
import { z } from 'zod';
import { defineGame, random } from '../../server/define-game/game-api.ts';

const View = schema({ tick: t.uint32() }, 'GardenView');

const plant = z.strictObject({ kind: z.enum(['bean', 'rose']), heightMm: z.number().min(0) });
export const gardenWorld = z.strictObject({
  tick: z.int(),
  rng: z.int(),
  sign: z.string().optional(),
  gardeners: z.array(z.strictObject({ id: z.string(), name: z.string() })),
  plants: z.array(plant),
});

/** A small game for tests of saves. Version 1 had one `heightCm`, and version 2 a list of them. */
export const garden = defineGame({
  id: 'garden',
  world: gardenWorld,
  migrations: [
    ({ heightCm, ...rest }) => ({ ...rest, heightsCm: [heightCm] }),
    ({ heightsCm, ...rest }) => ({
      ...rest,
      plants: heightsCm.map((cm) => ({ kind: 'bean', heightMm: cm * 10 })),
    }),
  ],
  check(world) {
    if (world.plants.length === 0) throw new Error('nothing is planted');
  },
  create: ({ seed }) => ({ tick: 0, rng: seed, gardeners: [], plants: [{ kind: 'rose', heightMm: 0 }] }),
  join(world, gardener) {
    if (!world.gardeners.some(({ id }) => id === gardener.id)) world.gardeners.push(gardener);
  },
  commands: {},
  handlers: {},
  step(world) {
    for (const each of world.plants ?? []) each.heightMm += random(world);
  },
  view: View,
  project(world, view) {
    view.tick = world.tick;
  },
  summary: (world) => ({ sign: world.sign ?? null, counts: { plants: world.plants?.length ?? 0 } }),
});
