import { ArraySchema, Callbacks, MapSchema, Metadata, Schema, schema, t } from '@colyseus/schema';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { defineGame, mirror } from '../../server/define-game/game-api.ts';
import { randomShapes } from '../support/random-shapes.ts';
import { viewRoom } from '../support/view-room.ts';

// The decoder reports a wrong ref id or a miscounted one on the console, and goes on.
let complaints;
beforeEach(() => {
  complaints = [];
  for (const level of ['warn', 'error'])
    vi.spyOn(console, level).mockImplementation((first) => complaints.push(String(first)));
});
afterEach(() => {
  vi.restoreAllMocks();
  expect(complaints).toEqual([]);
});

/** A decoded state as plain data. `reached` gets each of its objects and collections. */
function plain(value, reached = new Set()) {
  if (typeof value !== 'object') return value;
  reached.add(value);
  if (value instanceof MapSchema)
    return new Map([...value].map(([key, each]) => [key, plain(each, reached)]));
  if (value instanceof ArraySchema) return [...value].map((each) => plain(each, reached));
  expect(value).toBeInstanceOf(Schema);
  const names = Object.keys(Metadata.getFields(value.constructor));
  return Object.fromEntries(names.map((name) => [name, plain(value[name], reached)]));
}

function expectToSee(client, expected) {
  const reached = new Set();
  expect(plain(client.view, reached)).toEqual(expected);
  expect(client.decoder.root.refs.size, 'objects that the decoder holds').toBe(reached.size);
}

const forSeeds = ({ numRuns, moreIds }, check) =>
  fc.assert(
    fc.property(fc.noShrink(fc.integer()), (rng) => check(randomShapes({ rng }, moreIds))),
    { seed: 14, numRuns },
  );

test.each([
  ['patches', (shown) => shown],
  [
    "mirror's project, called from a game's own",
    ({ view, project }) => ({ view, project: (...all) => project(...all) }),
  ],
])('for any shape and any changes, %s give early and late clients just what is shown', (name, viewOf) => {
  // Colyseus's own MapSchema cannot encode these keys, though it decodes them.
  const runs = name === 'patches' ? { numRuns: 200, moreIds: ['__proto__', 'constructor'] } : { numRuns: 40 };
  forSeeds(runs, (shapes) => {
    const shape = shapes.object();
    let world = shape.next();
    const room = viewRoom(viewOf(mirror(shape.schema)), world);
    const clients = [room.join()];
    for (let tick = 0; tick < 12; tick++) {
      world = shape.next(world);
      room.show(world);
      if (tick === 6) clients.push(room.join());
      for (const client of clients) expectToSee(client, shape.seen(world));
    }
    for (const { messages } of clients) expect(Buffer.concat(messages).includes('hidden')).toBe(false);
  });
});

const Counter = schema({ tick: t.number(), marks: t.array('number') }, 'Counter');

test.each([
  ['mirror', mirror(z.object({ tick: z.int(), marks: z.array(z.int()) }))],
  [
    'a hand-written view',
    {
      view: Counter,
      project(world, view) {
        view.tick = world.tick;
        view.marks.push(...world.marks.slice(view.marks.length));
      },
    },
  ],
])(
  "beside %s, a client has its own part of any shape, and no byte that depends on another's",
  (_name, shown) => {
    forSeeds({ numRuns: 15 }, (shapes) => {
      const shape = shapes.object();
      const next = (old, tick) => (tick === 5 ? undefined : shape.next(old));
      const history = () => {
        const values = [];
        for (let tick = 0; tick < 8; tick++) values.push(next(values.at(-1), tick));
        return values;
      };
      const game = { ...shown, mine: { schema: shape.schema, of: (world, character) => world[character] } };
      const anns = history();
      const play = (bobs) => {
        const room = viewRoom(game, { tick: 0, marks: [], ann: anns[0], bob: bobs[0] });
        const [bob, ann, spectator] = [room.join('bob'), room.join('ann'), room.join()];
        for (let tick = 1; tick < 8; tick++) {
          const common = { tick: tick >> 1, marks: Array(tick >> 2).fill(7) };
          room.show({ ...common, ann: anns[tick], bob: bobs[tick] });
          expectToSee(ann, { ...common, mine: anns[tick] && shape.seen(anns[tick]) });
          expectToSee(bob, { ...common, mine: bobs[tick] && shape.seen(bobs[tick]) });
          expectToSee(spectator, common);
        }
        return [ann.messages, spectator.messages];
      };
      expect(play(history())).toEqual(play(history()));
    });
  },
);

const Unit = z.object({ id: z.int(), hp: z.int() });
const Army = z.object({ units: z.array(Unit), cells: z.array(z.int()) });
const army = (count) => ({
  units: Array.from({ length: count }, (_, id) => ({ id, hp: 9 })),
  cells: Array(40_000).fill(0),
});

test("the SDK's callbacks fire for what changed, and for nothing that only changed places", () => {
  const world = army(3);
  const room = viewRoom(mirror(Army), world);
  const client = room.join();
  const callbacks = Callbacks.get(client.decoder);
  const heard = [];
  callbacks.onAdd('units', (unit, key) => {
    heard.push(`add ${key}`);
    callbacks.listen(unit, 'hp', (hp, before) => heard.push(`${key}: ${before} to ${hp}`), false);
  });
  callbacks.onRemove('units', (unit) => heard.push(`remove ${unit.id}`));
  const last = client.view.units.get('2');
  heard.length = 0;
  world.units = [{ id: 2, hp: 8 }, world.units[1]];
  room.show();
  // The new unit gets the ref id of the one that went, and must not get its listener.
  world.units.push({ id: 5, hp: 1 });
  room.show();
  expect(heard).toEqual(['remove 0', '2: 9 to 8', 'add 5', '5: undefined to 1']);
  expect(client.view.units.get('2')).toBe(last);
});

test('a patch holds what changed, however large the world, and none is sent if nothing did', () => {
  const world = army(5000);
  const room = viewRoom(mirror(Army), world);
  const client = room.join();
  room.show();
  expect(client.messages).toHaveLength(1);
  world.units.shift();
  world.units[4000].hp = 1;
  world.cells[39_999] = 2;
  room.show();
  expect(client.messages[1].length).toBeLessThan(24);
  expect([client.view.units.size, client.view.units.get('4001').hp, client.view.cells[39_999]]).toEqual([
    4999, 1, 2,
  ]);
});

test('a client that joins between a tick and its storing sees the tick before', () => {
  const world = army(1);
  const room = viewRoom(mirror(Army), world);
  const client = room.join(undefined, () => world.units.pop());
  expect(client.view.units.size).toBe(1);
});

test('a value of the wrong type is named, and never sent', () => {
  const room = viewRoom(mirror(Army), army(1));
  expect(() => room.show({ units: [{ id: 0, hp: '9' }], cells: [] })).toThrow(
    'world.units[].hp must be a number, but is string',
  );
});

const Tree = z.object({
  get branches() {
    return z.array(Tree);
  },
});
const many = Object.fromEntries(Array.from({ length: 64 }, (_, at) => [`f${at}`, z.int()]));

test.each([
  [{ it: z.union([z.int(), z.string()]) }, undefined, 'world.it, which has values of several types'],
  [{ it: z.unknown() }, undefined, 'world.it, which is a zod unknown'],
  [{ it: z.tuple([z.string()], z.int()) }, undefined, 'no fixed length'],
  [{ tree: Tree }, undefined, 'world.tree.branches[], which holds itself'],
  [{ clone: z.int() }, undefined, 'world.clone, whose name Colyseus uses'],
  [{ 0: z.int() }, undefined, 'world.0, whose name Colyseus uses'],
  [many, undefined, 'more than 63 fields'],
  [{ x: z.number() }, { smooth: { x: 1 } }, 'smooth needs `tick`'],
  [{ tick: z.int(), x: z.number() }, { x: 1 }, 'mirror has no option "x"'],
  [{ tick: z.int(), x: z.number() }, { smooth: ['x'] }, 'as in { x: 0.05 }'],
  [{ tick: z.int(), x: z.number() }, { smooth: { z: 1 } }, 'smooth names "z", but world shows no such field'],
  [{ tick: z.int(), x: z.number().nullable() }, { smooth: { x: 1 } }, 'world.x cannot be smooth'],
  [{ tick: z.int(), x: z.number(), x_perTick: z.int() }, { smooth: { x: 1 } }, 'the smooth fields use'],
])('mirror says what it cannot show: %#', (fields, options, message) => {
  expect(() => mirror(z.object(fields), options)).toThrow(message);
});

test.each([
  [{}, { schema: z.array(z.int()), of() {} }, 'mine must be { schema, of }'],
  [{}, { schema: z.object({}), async of() {} }, 'mine.of is async'],
  [{}, { schema: z.object({ at: z.date() }), of() {} }, 'mine.at, which is a zod date'],
  [{ mine: z.int() }, { schema: z.object({}), of() {} }, 'Rename the field "mine"'],
])('defineGame says what is wrong with mine: %#', (fields, mine, message) => {
  const world = z.object({ tick: z.int(), ...fields });
  expect(() => defineGame({ id: 'own', world, ...mirror(world), mine, create() {}, join() {} })).toThrow(
    message,
  );
});
