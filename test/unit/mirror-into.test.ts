import { schema, t } from '@colyseus/schema';
import { expect, test } from 'vitest';
import { ListChanges, mirrorInto } from '../../server/define-game/game-api.ts';
import { viewRoom } from '../support/view-room.ts';

const Wall = schema({ health: t.uint8(), lean: t.float32(), age: t.int16(), isNew: t.boolean() }, 'Wall');
const Fort = schema(
  { tick: t.uint32(), walls: t.map(Wall), stock: t.map('number'), flags: t.array('string') },
  'Fort',
);
const wall = (tile) => ({ tile, health: 9, lean: 0.5, builtTick: 4, isNew: true });
const fort = () => ({ tick: 1, walls: [wall(1), wall(2)], stock: { wood: 2 }, flags: ['red'], secret: 1 });
const age = ({ builtTick }, { tick }) => tick - builtTick;

test('fields come from the world by name, or from their source, in the types of the schema', () => {
  const world = fort();
  const room = viewRoom(mirrorInto(Fort, { walls: { $key: 'tile', age } }), world);
  const early = room.join();
  Object.assign(world, { tick: 2, walls: [{ ...wall(2), lean: 0.1 }], stock: { stone: 0.1 } });
  room.show();
  for (const { view } of [early, room.join()])
    expect(view.toJSON()).toEqual({
      tick: 2,
      walls: { 2: { health: 9, lean: Math.fround(0.1), age: -2, isNew: true } },
      stock: { stone: 0.1 },
      flags: ['red'],
    });
});

test('a list with $changes is read only where rules report, until the reports are too many or do not add up', () => {
  const world = fort();
  const changes = new ListChanges();
  const room = viewRoom(mirrorInto(Fort, { walls: { $key: 'tile', $changes: () => changes } }), world);
  const { view } = room.join();
  const healths = () => {
    room.show();
    return Object.fromEntries([...view.walls].map(([tile, { health }]) => [tile, health]));
  };
  const [first, second] = world.walls;
  first.health = second.health = 5;
  changes.changed(first);
  expect(healths()).toEqual({ 1: 5, 2: 9 });

  const replaced = view.walls.get('1');
  const passing = wall(3);
  world.walls[0] = wall(1);
  changes.removed(first);
  changes.changed(first);
  changes.added(world.walls[0]);
  changes.added(passing);
  changes.removed(passing);
  expect(healths()).toEqual({ 1: 9, 2: 9 });
  expect(view.walls.get('1')).not.toBe(replaced);

  for (let count = 0; count < 5000; count++) changes.changed(first);
  expect(healths()).toEqual({ 1: 9, 2: 5 });
  world.walls.pop();
  expect(healths()).toEqual({ 1: 9 });
});

test.each([
  [{ hand: t.string().view() }, {}, 'view.hand, which is not sent to everyone'],
  [{ tags: t.set('string') }, {}, 'view.tags, which is a set'],
  [{ walls: t.map(Wall) }, { walls: { helth: () => 1 } }, 'view.walls[].helth, which the view lacks'],
])('mirrorInto says what it cannot fill: %#', (fields, sources, message) => {
  expect(() => mirrorInto(schema(fields, 'Odd'), sources)).toThrow(message);
});
