import { Decoder, Encoder } from '@colyseus/schema';
import fc from 'fast-check';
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

test('mirror says what it cannot show', () => {
  expect(() => mirror(z.object({ grid: z.array(z.array(z.int())) }))).toThrow(
    'world.grid, since Colyseus has no list of lists. Keep it as one list',
  );
  expect(() => mirror(z.object({ cells: z.array(z.string().nullable()) }))).toThrow('stand for nothing');
  expect(() => mirror(z.object({ it: z.union([z.int(), z.string()]) }))).toThrow(
    'world.it, which has values of several types',
  );
});

test("through any changes, a client of mirror's view has just the part of the world that is shown", () => {
  const Spot = z.object({ x: z.number(), owner: z.string().nullable() });
  const { view: View, project } = mirror(
    z.object({
      phase: z.enum(['day', 'night']),
      count: z.int(),
      flag: Spot.optional(),
      units: z.array(Spot.extend({ id: z.int() })),
      path: z.array(Spot),
      cells: z.array(z.literal([0, 1, 2])),
      votes: z.record(z.string(), z.boolean()),
    }),
  );
  const fields = { x: fc.integer().map((x) => x / 7), owner: fc.option(fc.string()) };
  const worlds = fc.record({
    secret: fc.integer(),
    phase: fc.constantFrom('day', 'night'),
    count: fc.maxSafeInteger(),
    flag: fc.option(fc.record(fields), { nil: undefined, freq: 2 }),
    units: fc.uniqueArray(fc.record({ ...fields, id: fc.nat(6) }), {
      selector: ({ id }) => id,
      maxLength: 5,
    }),
    path: fc.array(fc.record(fields)),
    cells: fc.array(fc.nat(2)),
    votes: fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.boolean()),
  });
  const plain = (value) => JSON.parse(JSON.stringify(value, (_key, field) => field ?? undefined));
  fc.assert(
    fc.property(fc.array(worlds, { maxLength: 6 }), (history) => {
      const [encoder, decoder] = [new Encoder(new View()), new Decoder(new View())];
      for (const { secret, ...shown } of history) {
        project({ secret, ...shown }, encoder.state);
        decoder.decode(encoder.encode());
        encoder.discardChanges();
        const units = Object.fromEntries(shown.units.map((unit) => [unit.id, unit]));
        expect(plain(decoder.state)).toEqual(plain({ ...shown, units }));
      }
    }),
    { seed: 6, numRuns: 100 },
  );
});
