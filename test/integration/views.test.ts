import { Callbacks } from '@colyseus/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { defineGame, mirror } from '../../dist/server/index.js';
import { runGame } from '../../dist/server/testing/index.js';
import { useServer } from '../support/in-process.ts';
import { guest } from '../support/serve.ts';

const Boat = z.object({ id: z.string(), x: z.number(), cargo: z.string() });
const World = z.object({ tick: z.int(), boats: z.array(Boat) });
const boatOf = (world, id) => world.boats.find((boat) => boat.id === id);
const game = defineGame({
  id: 'boats',
  world: World,
  ...mirror(World.extend({ boats: z.array(Boat.omit({ cargo: true })) }), { smooth: { x: 0.05 } }),
  mine: { schema: Boat.pick({ cargo: true }), of: boatOf },
  create: () => ({ tick: 0, boats: [] }),
  join(world, { id }) {
    if (!boatOf(world, id)) world.boats.push({ id, x: world.tick / 4, cargo: `first cargo of ${id}` });
  },
  commands: { load: z.string() },
  handlers: {
    load(world, cargo, { character }) {
      boatOf(world, character).cargo = cargo;
    },
  },
  step(world) {
    for (const boat of world.boats) boat.x = world.tick / 4;
  },
});

const here = useServer({ games: [game], gameModules: undefined });

async function launch() {
  const ada = await guest(here.url, 'Ada');
  const world = await ada.createWorld({ game: 'boats' });
  const session = await ada.join(world.id);
  onTestFinished(() => session.leave());
  return { world, session };
}

test("our client and the stock SDK each get their own part with the join, and no byte of the other's", async () => {
  const { world, session } = await launch();
  expect(session.mine.cargo).toBe('first cargo of p1');
  const { client } = await here.connect(await guest(here.url, 'Ben'), world);
  expect(client.state.toJSON().mine).toEqual({ cargo: 'first cargo of p2' });
  expect(JSON.stringify(client.state)).not.toContain('of p1');

  const received = [];
  client.connection.transport.ws.addEventListener('message', ({ data }) => received.push(Buffer.from(data)));
  const heard = [];
  Callbacks.get(client).listen(client.state.mine, 'cargo', (cargo) => heard.push(cargo));
  await session.request('load', 'pearls');
  expect(session.mine.cargo).toBe('pearls');
  await client.request('load', 'herring');
  expect(heard).toEqual(['first cargo of p2', 'herring']);
  expect(['herring', 'pearls'].map((cargo) => Buffer.concat(received).includes(cargo))).toEqual([
    true,
    false,
  ]);
});

test('a session keeps smooth fields up to date, and draws them between ticks', async () => {
  const { session } = await launch();
  const boat = session.view.boats.get('p1');
  await expect.poll(() => session.view.tick).toBeGreaterThan(20);
  expect(boat.smooth_tick).toBeLessThan(10);
  expect(boat.x).toBeCloseTo(session.view.tick / 4, 1);
  const nowMs = performance.now();
  const [drawn, later] = [nowMs, nowMs + 10].map((ms) => session.smooth(boat, ms).x);
  expect(drawn).toBeGreaterThan(boat.x - 3);
  expect(later).toBeGreaterThanOrEqual(drawn);
  expect(later).toBeLessThanOrEqual(boat.x);
});

test('the test kit shows what each character sees', () => {
  const run = runGame(game);
  run.join('p1');
  run.run(8);
  expect([run.mine('p1').toJSON(), run.mine('p2')]).toEqual([{ cargo: 'first cargo of p1' }, undefined]);
  expect(run.view.boats.get('p1').x).toBeCloseTo(2, 1);
  expect(JSON.stringify(run.view)).not.toContain('cargo');
});
