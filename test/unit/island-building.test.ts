import { describe, expect, test } from 'vitest';
import { newEnemy, newObstacle, newStructure } from '../../server/games/island/entities.ts';
import { levelOf, structureKinds, structureTypes } from '../../shared/island/content.ts';
import { buildRefusal, towerTargets } from '../../shared/island/read-view.ts';
import { isLand } from '../../shared/island/terrain.ts';
import { at, NIGHT_MS, stage } from '../support/island.ts';
import { runUntil } from '../support/run-until.ts';

const rich = (_world, player) => Object.assign(player, { gold: 9000, wood: 9000, stone: 9000 });
const still = (world, tile) => world.enemies.push({ ...newEnemy(world, 'boss', tile), ticks: 9999 });
const beforeDawn = (world) => Object.assign(world.clock, { offsetMs: 120_000 - 150 });

describe('building', () => {
  test.each(structureKinds)('a %s is built, raised to its top level and sold for four fifths', (kind) => {
    const { world, player, ask } = stage(rich);
    const { price, levels } = structureTypes[kind];
    const tile = at(2, 2);
    expect(ask('build', { kind, tile })).toBe('done');
    expect([player.wood, player.stone]).toEqual([9000 - price.wood, 9000 - price.stone]);
    for (const { health } of levels.slice(1))
      expect([ask('upgrade', { tile }), world.structures[0].health]).toEqual(['done', health]);
    const gold = 9000 - player.gold;
    expect(gold).toBe(levels.reduce((sum, level) => sum + (level.gold ?? 0), 0));
    expect([ask('upgrade', { tile }), ask('sell', { tile }), ask('sell', { tile })]).toEqual([
      'top_level',
      'done',
      'no_structure',
    ]);
    expect([player.gold, player.wood, player.stone]).toEqual(
      [gold, price.wood, price.stone].map((paid) => 9000 - paid / 5),
    );
  });

  test.each([
    ['sea', 'wall', at(0, 16)],
    ['occupied', 'wall', at(0, 0)],
    ['occupied', 'wall', at(1, 0)],
    ['occupied', 'wall', at(2, 0)],
    ['too_far', 'wall', at(0, -8)],
    ['player_in_way', 'wall', at(0, 2)],
    ['enemy_in_way', 'wall', at(5, 5)],
    ['need_stone', 'tower3', at(3, 3)],
    [undefined, 'trap1', at(0, 2)],
  ])('the ghost and the server both answer %s to a %s', (code, kind, tile) => {
    const { run, ask } = stage((world, player) => {
      player.stone = 399;
      world.structures.push(newStructure('wall', at(1, 0)));
      world.obstacles.push(newObstacle('shell', at(2, 0)));
      still(world, at(5, 5));
    });
    expect(buildRefusal(run.view, run.view.players.get('p1'), kind, tile)).toBe(code);
    expect(ask('build', { kind, tile })).toBe(code ?? 'done');
  });

  test('a repair costs by the damage, and damage lowers a sale', () => {
    const halved = (tile) => ({ ...newStructure('tower1', tile), health: 100 });
    const { world, player, ask } = stage((world) =>
      world.structures.push(halved(at(2, 0)), halved(at(3, 0)), halved(at(0, -9))),
    );
    expect([ask('repair', { tile: at(2, 0) }), ask('repair', { tile: at(2, 0) })]).toEqual([
      'done',
      'undamaged',
    ]);
    expect([world.structures[0].health, player.stone, player.wood]).toEqual([200, 450, 475]);
    ask('sell', { tile: at(3, 0) });
    expect([player.stone, player.wood]).toEqual([530, 515]);
    expect(ask('repair', { tile: at(0, -9) })).toBe('too_far');
  });

  test('a wall turns', () => {
    const { world, ask } = stage();
    ask('build', { kind: 'wall', tile: at(2, 0), rotation: 3 });
    expect(world.structures[0].rotation).toBe(3);
    ask('rotate', { tile: at(2, 0) });
    expect(world.structures[0].rotation).toBe(0);
  });
});

describe('defences', () => {
  const towers = ['tower1', 'tower2', 'tower3'].flatMap((kind) => [1, 2, 3].map((level) => [kind, level]));

  test.each(towers)(
    '%s at level %i hits its nearest few once a second, as a client works out',
    (kind, level) => {
      const { damage, targets } = levelOf({ kind, level });
      const { run, world } = stage((world) => {
        world.structures.push(newStructure(kind, at(-4, -4), { level }));
        for (let count = 0; count < 8; count++) still(world, at(-8 + (count >> 1), -4 - (count & 1)));
        still(world, at(4, -4));
      });
      const full = world.enemies[0].health;
      runUntil(run, () => world.shots.length > 0);
      const aimedAt = world.shots.map(({ target }) => target);
      expect(aimedAt).toEqual([7, 8, 5, 6, 3, 4, 1].slice(0, targets));
      expect(towerTargets(run.view, run.view.structures.get(String(at(-4, -4)))).map(({ id }) => id)).toEqual(
        aimedAt,
      );
      run.run(59);
      expect(world.enemies.map(({ health }) => full - health)).toEqual(
        world.enemies.map(({ id }) => (aimedAt.includes(id) ? 3 * damage : 0)),
      );
    },
  );

  test.each([
    ['trap1', 1],
    ['trap2', 3],
  ])('%s kills %i of three crabs once, and is set again at dawn', (kind, killed) => {
    const { run, world, ask } = stage((world) => {
      world.clock.offsetMs = 110_000;
      for (const east of [8, 9, 9, 14]) world.enemies.push(newEnemy(world, 'crab', at(east, 0)));
    });
    ask('build', { kind, tile: at(5, 0) });
    run.run(190);
    expect([world.kills, world.structures[0].firedTick > 0]).toEqual([killed, true]);
    run.run(10);
    expect(world.structures[0].firedTick).toBe(0);
  });

  test('quarries and wood cutters pay at dawn, once', () => {
    const { run, player } = stage((world) => {
      beforeDawn(world);
      world.structures.push(
        newStructure('quarry', at(2, 0), { level: 2 }),
        newStructure('woodCutter', at(3, 0)),
      );
    });
    expect(run.run(100)).toContainEqual({ type: 'income', gold: 0, wood: 150, stone: 300 });
    expect([player.wood, player.stone]).toEqual([650, 800]);
  });
});

describe('the crystal', () => {
  test('heals 10 every 3 s, except at night', () => {
    const healed = (offsetMs) => {
      const { run, world } = stage((world) =>
        Object.assign(world, { clock: { ...world.clock, offsetMs }, crystal: { level: 1, health: 600 } }),
      );
      run.run(180);
      return world.crystal.health - 600;
    };
    expect([0, 20_000, 76_000, NIGHT_MS].map(healed)).toEqual([30, 30, 30, 0]);
  });

  test('grows the island with each level, and the new land is overgrown', () => {
    const { world, player, ask } = stage(rich);
    expect([ask('upgradeCrystal'), world.size, world.crystal.health]).toEqual(['done', 2, 1200]);
    expect(world.obstacles.filter(({ tile }) => isLand(2, tile) && !isLand(1, tile)).length).toBeGreaterThan(
      40,
    );
    expect([ask('upgradeCrystal'), world.size, world.crystal.health]).toEqual(['done', 3, 1500]);
    expect([ask('upgradeCrystal'), player.gold]).toEqual(['top_level', 7000]);
  });

  test('under 500 at dawn, lets the island sink with what stood on its edge; it rises again later', () => {
    const { run, world, player } = stage((world, player) => {
      beforeDawn(world);
      world.crystal.health = 499;
      player.x = 70;
      world.structures.push(newStructure('wall', at(10, 0)), newStructure('wall', at(2, 0)));
      world.obstacles.push(newObstacle('tree', at(0, 10)), newObstacle('rock', at(0, 30)));
    });
    expect(run.run(3)).toContainEqual({ type: 'island', change: 'sank', size: 0 });
    expect(world.structures.map(({ tile }) => tile)).toEqual([at(2, 0)]);
    expect(world.obstacles.filter(({ tile }) => !isLand(0, tile)).map(({ kind }) => kind)).toEqual(['rock']);
    expect(player).toMatchObject({ x: 60, y: 62 });
    run.run(1490);
    world.wave.day = 2;
    expect(run.run(910)).toContainEqual({ type: 'island', change: 'grew', size: 1 });
  });

  test('some of what was gathered grows back at dawn, off the plaza', () => {
    const { run, world } = stage(beforeDawn);
    run.run(3);
    expect(world.obstacles.length).toBeGreaterThan(15);
    expect(world.obstacles.some(({ tile }) => !isLand(1, tile) || tile === at(0, 1))).toBe(false);
  });
});

test('an upgrade that names its level is bought once, however often it is asked for', () => {
  const { world, player, ask } = stage((world, player) => {
    player.gold = 5000;
    world.structures.push(newStructure('tower1', at(2, 0)));
  });
  const twice = (type, input) => [ask(type, input), ask(type, input)];
  expect(twice('upgrade', { tile: at(2, 0), level: 2 })).toEqual(['done', 'level_changed']);
  expect(twice('upgradeCrystal', { level: 2 })).toEqual(['done', 'level_changed']);
  expect([world.structures[0].level, world.crystal.level, player.gold]).toEqual([2, 2, 5000 - 150 - 500]);
});
