import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { defineGame } from '../../server/define-game/game-api.ts';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { checkOldSaves, checkSchema, recordSaves, runGame } from '../../server/testing/index.ts';
import { garden, gardenWorld } from '../support/garden-game.ts';
import { scratchFolder } from '../support/processes.ts';

const changed = (changes) => defineGame({ ...garden, ...changes });

/** The garden as it was released before each of its migrations. */
const earlier = (version, fields, values) =>
  changed({
    world: gardenWorld.omit({ plants: true }).extend(fields),
    migrations: garden.migrations.slice(0, version - 1),
    create: () => ({ tick: 0, rng: 1, gardeners: [], ...values }),
    check: undefined,
  });
const version1 = earlier(1, { heightCm: z.number() }, { heightCm: 7 });
const version2 = earlier(2, { heightsCm: z.array(z.number()) }, { heightsCm: [1, 2] });

async function record(folder, ...releases) {
  for (const game of releases) {
    const run = runGame(game);
    run.join('p1', 'Ada');
    run.run(3);
    recordSaves(game, folder, { start: await run.save() });
  }
  return folder;
}

describe('old saves', () => {
  it('of every version open, play on and save again', async () => {
    const folder = await record(scratchFolder(), version1, version2, garden);
    const names = await checkOldSaves(garden, folder);
    expect(names.map((name) => name.slice(0, 2))).toEqual(['v1', 'v2', 'v3']);
    const { state } = await openSnapshot(garden, readFileSync(join(folder, names[0])));
    expect(state.world.plants).toEqual([{ kind: 'bean', heightMm: 70 }]);
  });

  it.each([
    ['a migration forgets a field', { migrations: [garden.migrations[0], (old) => old] }, /world\.plants/],
    ['a migration throws', { migrations: [(old) => old.none.none, garden.migrations[1]] }, /version 1 to 2/],
    ['the rules throw', { step: (world) => world.plants[1].kind }, /undefined/],
    ['the view throws', { project: (world) => world.plants[1].kind }, /undefined/],
    ['play leads to a world that cannot be saved', { step: (world) => (world.rng = 0.5) }, /world\.rng/],
  ])('fail the check, by name, when %s', async (_, changes, cause) => {
    const check = checkOldSaves(changed(changes), await record(scratchFolder(), version1));
    await expect(check).rejects.toThrow(/v1-\w+-start\.tide no longer opens/);
    await expect(check).rejects.toThrow(cause);
  });

  it('fail the check when there are none, or those of a version were deleted', async () => {
    const folder = scratchFolder();
    await expect(checkOldSaves(garden, folder)).rejects.toThrow('no save of version 3');
    await record(folder, version1, garden);
    rmSync(join(folder, readdirSync(folder).sort()[0]));
    await expect(checkOldSaves(garden, folder)).rejects.toThrow('no save of version 1');
  });

  it('are kept when a change with a default is recorded', async () => {
    const watered = changed({ world: gardenWorld.extend({ water: z.int().optional() }) });
    const folder = await record(scratchFolder(), garden, garden, watered);
    expect(await checkOldSaves(watered, folder)).toHaveLength(2);
    expect(() => checkSchema(garden, folder)).toThrow('world.water was removed');
  });
});

describe('a change of schema', () => {
  const { strictObject: object } = z;
  const tagged = (...cases) =>
    z.discriminatedUnion(
      'kind',
      cases.map(([kind, size]) => object({ kind: z.literal(kind), size })),
    );
  const tree = (leaf) => {
    const node = object({ leaf, children: z.array(z.lazy(() => node)) });
    return node;
  };

  function check(before, after) {
    const folder = scratchFolder();
    recordSaves(changed({ world: object({ tick: z.int(), it: before }) }), folder, {});
    checkSchema(changed({ world: object({ tick: z.int(), it: before }) }), folder);
    return () => checkSchema(changed({ world: object({ tick: z.int(), it: after }) }), folder);
  }

  it.each([
    ['a field with a default', object({}), object({ a: z.int().default(0) })],
    ['an optional field', object({}), object({ a: z.int().optional() })],
    ['a wider range', z.int().min(0).max(5), z.number().min(-1)],
    ['a closed bound', z.number().gt(0), z.number().min(0)],
    ['another kind', z.enum(['a', 'b']), z.enum(['c', 'b', 'a'])],
    ['any text', z.enum(['a', 'b']), z.string()],
    ['a range for a few numbers', z.literal([1, 2]), z.int().min(1).max(3)],
    ['null', z.int(), z.int().nullable()],
    ['another case', tagged(['a', z.int()]), tagged(['b', z.string()], ['a', z.int()])],
    ['a longer list', z.array(z.int()).max(3), z.array(z.int()).max(4)],
    ['a list for a pair', z.tuple([z.int(), z.int()]), z.array(z.number())],
    ['a wider leaf', tree(z.int()), tree(z.number())],
  ])('passes when it allows %s', (_, before, after) => {
    expect(check(before, after)).not.toThrow();
  });

  it.each([
    ['world.it.a is now required and has no default', object({}), object({ a: z.int() })],
    ['world.it.a is now required', object({ a: z.int().default(0) }), object({ a: z.int() })],
    ['world.it.a was removed', object({ a: z.int().optional() }), object({})],
    ['world.it.a was removed', z.object({ a: z.int() }), z.object({ b: z.int().default(0) })],
    [
      'world.it[].a can no longer be any number',
      z.array(object({ a: z.number() })),
      z.array(object({ a: z.int() })),
    ],
    ['world.it can no longer be "b"', z.enum(['a', 'b']), z.enum(['a', 'c'])],
    ['world.it can no longer be any null', z.int().nullable(), z.int()],
    ['world.it can no longer be any value', z.unknown(), z.int()],
    ['world.it has a tighter maximum', z.int().max(9), z.int().max(8)],
    ['world.it has a tighter minimum', z.number().min(0), z.number().gt(0)],
    ['world.it has a tighter maxItems', z.array(z.int()), z.array(z.int()).max(9)],
    ['world.it has another pattern', z.string(), z.string().regex(/a/)],
    ['world.it[1] was removed', z.tuple([z.int(), z.int()]), z.tuple([z.int()])],
    ['world.it has a tighter minItems', z.tuple([z.int()]), z.tuple([z.int(), z.int()])],
    [
      'world.it.* can no longer be any string',
      z.record(z.string(), z.string()),
      z.record(z.string(), z.int()),
    ],
    ['world.it.b is now required', z.record(z.enum(['a']), z.int()), z.record(z.enum(['a', 'b']), z.int())],
    [
      'a key of world.it',
      z.partialRecord(z.enum(['a', 'b']), z.int()),
      z.partialRecord(z.enum(['a']), z.int()),
    ],
    [
      'world.it.size has a tighter',
      tagged(['a', z.int()], ['b', z.int()]),
      tagged(['a', z.int()], ['b', z.int().max(1)]),
    ],
    ['world.it.kind can no longer be "b"', tagged(['a', z.int()], ['b', z.int()]), tagged(['a', z.int()])],
    ['world.it.leaf can no longer be any number', tree(z.number()), tree(z.int())],
  ])('fails with: %s', (message, before, after) => {
    expect(check(before, after)).toThrow(message);
  });

  it('is caught in a field that no recorded save holds, and says what to do', async () => {
    const folder = await record(scratchFolder(), garden);
    const numbered = changed({ world: gardenWorld.extend({ sign: z.int().optional() }) });
    await checkOldSaves(numbered, folder);
    expect(() => checkSchema(numbered, folder)).toThrow(/world\.sign.*migrations.*version 3 into version 4/s);
    await expect(record(folder, numbered)).rejects.toThrow('world.sign');

    const migrated = { ...numbered, migrations: [...garden.migrations, ({ sign, ...rest }) => rest] };
    expect(() => checkSchema(migrated, folder)).toThrow('Version 4 of garden is not recorded');
    await record(folder, migrated);
    checkSchema(migrated, folder);
    expect(() => checkSchema(garden, folder)).toThrow('A migration can never be removed');
  });
});
