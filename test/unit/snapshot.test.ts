import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { capture, reopen, requireSavable } from '../../server/define-game/snapshot.ts';
import { firstDifference } from '../../server/storage/canonical.ts';

const gameOf = (thing, check) => ({
  id: 'things',
  maxPlayers: 1,
  migrations: [],
  world: z.object({ tick: z.int(), thing }),
  check,
});
const captureOf = (game, thing) =>
  capture(game, { world: { tick: 0, thing }, characters: [], paused: false });

class Hidden {
  get x() {
    return 1;
  }
}

test.each([
  ['a NaN', z.number(), Number.NaN],
  ['a field that loading would drop', z.object({ x: z.int() }), { x: 1, y: 2 }],
  ['a field that loading would add', z.object({ x: z.int().default(1) }), {}],
  ['text that loading would trim', z.string().trim(), ' a'],
  ['a field that only a getter has', z.object({ x: z.int() }), new Hidden()],
  ['a field that is not enumerable', z.object({ x: z.int() }), Object.defineProperty({}, 'x', { value: 1 })],
  ['an instance that the schema asks for', z.instanceof(Hidden), new Hidden()],
  ['a Map', z.unknown(), new Map([[1, 2]])],
  ['a Date', z.unknown(), new Date(0)],
  ['a field name that is too long', z.record(z.string(), z.int()), { ['k'.repeat(300)]: 1 }],
  ['half an emoji that the schema asks for', z.literal('\ud83d'), '\ud83d'],
])('a world with %s is not stored as good', (_what, schema, thing) => {
  const game = gameOf(schema);
  expect(() => requireSavable(game, captureOf(game, thing))).toThrow('The world cannot be saved');
});

test("a world that fails its game's check is not stored as good, though it is mended after the capture", () => {
  const game = gameOf(z.array(z.int()), ({ thing }) => {
    if (thing.length > 0) throw new Error('too many');
  });
  const thing = [1];
  const captured = captureOf(game, thing);
  thing.pop();
  expect(() => requireSavable(game, captured)).toThrow('too many');
});

test('whatever is stored as good without being unpacked does load', () => {
  const game = gameOf(z.unknown());
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  const anything = fc.anything({
    ...kinds,
    withNullPrototype: true,
    withSparseArray: true,
    withBoxedValues: true,
  });
  let checked = 0;
  const loads = fc.property(anything, (thing) => {
    let captured;
    try {
      captured = captureOf(game, thing);
      requireSavable(game, captured);
    } catch {
      return;
    }
    if (!captured.isChecked) return;
    checked++;
    // Bytes load as a Buffer, which a clone turns back.
    expect(firstDifference(thing, structuredClone(reopen(game, captured).world.thing))).toBeUndefined();
  });
  fc.assert(loads, { seed: 1, numRuns: 1000 });
  expect(checked).toBeGreaterThan(100);
});
