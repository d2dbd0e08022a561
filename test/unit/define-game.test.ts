import { expect, test } from 'vitest';
import { z } from 'zod';
import { createServer, defineGame, mirror } from '../../server/index.ts';
import { runGame } from '../../server/testing/index.ts';

const World = z.strictObject({ tick: z.int() });
const least = { id: 'least', world: World, ...mirror(World), create: () => ({ tick: 0 }), join() {} };
const withField = (field) => ({ world: World.extend({ things: z.array(z.object({ field })) }) });

test('a game needs only an id, a world, a view, create and join', () => {
  const run = runGame(defineGame({ ...least, title: undefined }));
  run.join('p1');
  run.run(3);
  expect([run.view.tick, run.game.title]).toEqual([3, 'least']);
});

test.each([
  [{ id: 'My Game' }, 'lower-case letters'],
  [{ world: z.strictObject({}) }, 'Add `tick: z.int()`'],
  [{ world: { tick: 0 } }, 'world must be a schema of zod 4'],
  [
    withField(z.date().optional()),
    'world.things[].field is a zod date, which cannot be saved. Use a tick number',
  ],
  [withField(z.map(z.string(), z.int())), 'Use an array of objects that have an id'],
  [withField(z.union([z.int(), z.lazy(() => z.set(z.int()))])), 'is a zod set'],
  [withField(z.string().transform(Number)), 'is a zod transform'],
  [{ commands: { bet: z.bigint() }, handlers: { bet() {} } }, 'commands.bet is a zod bigint'],
  [{ commands: { buy: z.int() }, handlers: { async buy() {} } }, 'handlers.buy is async'],
  [{ async step() {} }, 'step is async'],
  [{ commands: { buy: z.int() } }, 'Add handlers.buy'],
  [{ handlers: { buy() {} } }, 'Add commands.buy'],
  [{ commands: { save: z.int() }, handlers: { save() {} } }, 'Rename the command "save"'],
  [{ onTick() {} }, 'There is no field "onTick"'],
  [{ view: undefined }, '...mirror(World)'],
  [{ maxPlayers: 1000 }, 'from 1 to 256'],
])('a mistake in a definition says how to mend it (%#)', (mistake, message) => {
  expect(() => defineGame({ ...least, ...mistake })).toThrow(message);
});

test('a recursive world is no mistake', () => {
  const tree = () => z.object({ boughs: z.array(z.lazy(tree)) });
  expect(defineGame({ ...least, ...withField(tree()) }).id).toBe('least');
});

test('a server refuses games that it could not tell apart, before it opens anything', async () => {
  const game = defineGame(least);
  await expect(createServer({ games: [game, game] })).rejects.toThrow('Two games have the id "least"');
  await expect(createServer({ games: [least] })).rejects.toThrow('what defineGame returns');
});
