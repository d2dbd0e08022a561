import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EnemyIndex } from '../../server/games/island/cache/enemy-index.ts';
import { FlowField, MAX_TOLL } from '../../server/games/island/cache/flow-field.ts';
import { bareWorld, newEnemy } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { readClock, usualClock } from '../../shared/island/clock.ts';
import { compassName, facingToward, facingVector } from '../../shared/island/facing.ts';
import { legPosition } from '../../shared/island/legs.ts';
import { decodePreview } from '../../shared/island/preview.ts';
import { coastRadius, isLand, TILE_COUNT, tileAt } from '../../shared/island/terrain.ts';
import { randomInt } from '../../shared/math/random.ts';
import { at } from '../support/island.ts';

describe('the clock', () => {
  test.each([
    [0, 1, 'dawn', 0],
    [14_999, 1, 'dawn', 0],
    [15_000, 1, 'day', 1],
    [30_000, 1, 'day', 2],
    [74_999, 1, 'day', 4],
    [75_000, 1, 'dusk', 5],
    [90_000, 1, 'night', 6],
    [105_000, 1, 'night', 7],
    [120_000, 2, 'dawn', 0],
  ])('at %i ms it is day %i, %s, segment %i', (offsetMs, day, phase, segment) => {
    expect(readClock({ ...usualClock, offsetMs }, 0)).toMatchObject({ day, phase, segment });
  });

  test('adds ticks to the offset', () => {
    const reading = readClock({ ...usualClock, offsetMs: 226_252 - 5000 }, 100);
    expect(reading).toMatchObject({ day: 2, segment: 7, sinceDawnMs: 106_252, untilDawnMs: 13_748 });
  });
});

describe('the island', () => {
  test.each([
    [1, 56, 64],
    [2, 54, 66],
    [3, 50, 71],
  ])('at size %i covers tiles %i to %i', (size, low, high) => {
    for (let x = low; x <= high; x++)
      for (let y = low; y <= high; y++) expect(isLand(size, tileAt(x, y))).toBe(true);
    expect(isLand(size, at(28, 0))).toBe(false);
  });

  test('has a coast without steps, by direction and by size', () => {
    const radius = (size, degrees) => coastRadius(size, Math.cos(degrees / 57.3), Math.sin(degrees / 57.3));
    for (let degrees = 0; degrees < 360; degrees++) {
      expect(Math.abs(radius(3, degrees) - radius(3, degrees + 1))).toBeLessThan(0.2);
      expect(radius(1.5, degrees)).toBeCloseTo((radius(1, degrees) + radius(2, degrees)) / 2);
    }
  });

  test('has a thumbnail of under a kilobyte that shows what stands on it', () => {
    const { world } = runGame(island, { scenario: 'siege', options: { offsetMs: 100_000 } });
    const preview = island.preview(world);
    const { size, night, marks } = decodePreview(preview);
    const marked = (mark) => marks.filter((entry) => entry.mark === mark).map(({ tile }) => tile);
    expect([preview.length < 1000, size, night]).toEqual([true, 3, true]);
    expect(new Set(marked('nature'))).toEqual(new Set(world.obstacles.map(({ tile }) => tile)));
    expect([marked('wall').length, marked('building').length]).toEqual([160, 40]);
  });
});

test('facings are even turns from east towards south', () => {
  for (let facing = 0; facing < 32; facing++) {
    const { x, y } = facingVector(facing);
    expect([x, y]).toEqual([Math.cos, Math.sin].map((wave) => expect.closeTo(wave((facing * Math.PI) / 16))));
    expect(facingToward(x * 3, y * 3)).toBe(facing);
  }
  expect([0, 8, 24, 31].map(compassName)).toEqual(['east', 'south', 'north', 'east']);
});

test('a flow field that was repaired equals one built afresh', () => {
  const near = fc.integer({ min: -5, max: 5 });
  const change = fc.tuple(near, near, fc.constantFrom(0, 0, 30, 50, MAX_TOLL));
  const costs = (field) => {
    field.settle();
    return Uint16Array.from({ length: TILE_COUNT }, (_, tile) => field.costFrom(tile));
  };
  const batches = fc.array(fc.array(change, { minLength: 1, maxLength: 8 }), {
    minLength: 20,
    maxLength: 30,
  });
  const property = fc.property(batches, fc.constantFrom(0, 7, 28), (changes, east) => {
    const repaired = new FlowField();
    const tolls = new Map();
    for (const batch of changes) {
      for (const [dx, dy, toll] of batch) {
        repaired.setToll(at(east + dx, dy), toll);
        tolls.set(at(east + dx, dy), toll);
      }
      const fresh = new FlowField();
      for (const [tile, toll] of tolls) fresh.setToll(tile, toll);
      expect(Buffer.from(costs(repaired).buffer).equals(Buffer.from(costs(fresh).buffer))).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

test('the enemy index finds what a search of every enemy finds', () => {
  const world = bareWorld(5);
  const index = new EnemyIndex(world.enemies);
  const anywhere = () => randomInt(world, 16, 103);
  for (let round = 0; round < 1500; round++) {
    const enemy = newEnemy(world, 'crab', tileAt(anywhere(), anywhere()));
    const to =
      enemy.from + randomInt(world, 0, 16) * (randomInt(world, -1, 1) * 120 + randomInt(world, -1, 1));
    index.add(Object.assign(enemy, { to, ticks: 100 }));
    if (round % 3 === 1) index.remove(world.enemies[randomInt(world, 0, world.enemies.length - 1)]);
    const [x, y, tick] = [anywhere(), anywhere(), randomInt(world, 0, 100)];
    const expected = world.enemies
      .map((other) => ({ id: other.id, ...legPosition(other, tick, {}) }))
      .map((other) => ({
        id: other.id,
        squared: (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y),
      }))
      .filter(({ squared }) => squared <= 49)
      .sort((a, b) => a.squared - b.squared || a.id - b.id)
      .slice(0, 5);
    const count = index.findNearest(x, y, 7, tick, 5);
    expect(index.found.slice(0, count).map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
  }
});
