import { describe, expect, test } from 'vitest';
import { newEnemy, newObstacle, newPlayer, newStructure } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { runGame } from '../../server/testing/index.ts';
import {
  itemTypes,
  obstacleKinds,
  obstacleTypes,
  wareKinds,
  wareTypes,
} from '../../shared/island/content.ts';
import { islandLimits } from '../../shared/island/limits.ts';
import { isLand, tileAt } from '../../shared/island/terrain.ts';
import { at, NIGHT_MS, stage } from '../support/island.ts';
import { runUntil } from '../support/run-until.ts';

function distanceIn(ticks, move, arrange) {
  const { run, player } = stage(arrange);
  run.send('p1', 'move', move);
  run.run(ticks);
  return Math.hypot(player.x - 60, player.y - 62);
}

const still = (world, kind, tile, tier = 1) =>
  world.enemies.push({ ...newEnemy(world, kind, tile, tier), ticks: 9999 });

describe('walking', () => {
  test('is as fast on a diagonal as straight', () => {
    expect(distanceIn(20, { dx: 1, dy: 0 })).toBeCloseTo(4.69, 1);
    expect(distanceIn(20, { dx: 1, dy: 1 })).toBeCloseTo(4.66, 1);
  });

  test('is slower through a vine, and faster after a chalice', () => {
    const over = (kind) =>
      distanceIn(20, { dx: 1, dy: 0 }, (world) => world.obstacles.push(newObstacle(kind, at(1, 2))));
    expect(over('vine')).toBeLessThan(4);
    expect(over('chalice')).toBeGreaterThan(6);
  });

  test('stops at the coast, the crystal and a wall, but not at a trap', () => {
    const { run, player } = stage();
    run.send('p1', 'move', { dx: 0, dy: 1 });
    run.run(200);
    expect([isLand(1, tileAt(player.x, player.y)), isLand(1, tileAt(player.x, player.y + 1))]).toEqual([
      true,
      false,
    ]);
    expect(distanceIn(20, { dx: 0, dy: -1 })).toBe(1.1875);
    const into = (kind) =>
      distanceIn(20, { dx: 1, dy: 0 }, (world) => world.structures.push(newStructure(kind, at(2, 2))));
    expect([into('wall'), into('trap1') > 4]).toEqual([1.1875, true]);
  });

  test('slips round a corner that is only clipped', () => {
    const clipped = (world, player) => {
      player.y += 0.375;
      world.obstacles.push(newObstacle('tree', at(2, 3)));
    };
    expect(distanceIn(20, { dx: 1, dy: 0 }, clipped)).toBeGreaterThan(4);
  });

  test('is no faster for a flood of input that claims many steps', () => {
    const { run, player } = stage();
    for (let seq = 1; seq <= 200; seq++) {
      run.send('p1', 'move', { dx: 1, dy: 0, seq, after: seq % 2 ? 150 : 0 });
      if (seq % 10 === 0) run.step();
    }
    expect(player.x - 60).toBeLessThanOrEqual(distanceIn(20, { dx: 1, dy: 0 }));
  });
});

describe('gathering', () => {
  test.each(obstacleKinds)('a %s gives its yield on each swing until it is gone', (kind) => {
    const { run, world, player } = stage((world) => world.obstacles.push(newObstacle(kind, at(1, 2))));
    const { resource, yield: each, swings } = obstacleTypes[kind];
    run.send('p1', 'act', { held: true });
    run.run(10 * (swings - 1));
    expect(world.obstacles).toHaveLength(1);
    run.run(50);
    expect([world.obstacles, player[resource]]).toEqual([[], 500 + each * swings]);
  });

  test('a tap swings once, tapping is no faster than holding, and facing chooses', () => {
    const { run, player } = stage((world) =>
      world.obstacles.push(newObstacle('tree', at(1, 2)), newObstacle('rock', at(-1, 2))),
    );
    const tap = (facing) => {
      run.send('p1', 'act', { held: true, facing });
      run.send('p1', 'act', { held: false });
    };
    tap(16);
    run.run(40);
    expect([player.wood, player.stone]).toEqual([500, 510]);
    for (let tick = 0; tick < 40; tick++) {
      tap(0);
      run.step();
    }
    expect([player.wood, player.stone]).toEqual([540, 510]);
  });

  test('a newcomer has wood within two seconds, and a wall and a tower at once', () => {
    for (let seed = 1; seed <= 10; seed++) {
      const run = runGame(island, { seed });
      run.join('p1');
      run.step();
      run.send('p1', 'build', { kind: 'wall', tile: at(1, 1) });
      run.send('p1', 'build', { kind: 'tower1', tile: at(2, 0) });
      run.send('p1', 'move', { dx: -1, dy: 0 });
      run.send('p1', 'act', { held: true, facing: 12 });
      run.run(40);
      expect(run.world.players[0]).toMatchObject({
        built: 2,
        gathered: expect.toSatisfy((amount) => amount > 0),
      });
    }
  });
});

describe('fighting', () => {
  test.each([
    [null, [10, 0, 0, 0]],
    ['axe', [20, 0, 0, 0]],
    ['bow', [30, 0, 0, 0]],
    ['sword', [40, 40, 0, 0]],
    ['trident', [50, 50, 50, 0]],
  ])('one swing with %s takes %j from a crowd', (weapon, damage) => {
    const { run, world } = stage((world, player) => {
      player.weapon = weapon;
      for (let count = 0; count < 4; count++) still(world, 'starfish', at(1, 2));
    });
    run.send('p1', 'act', { held: true });
    run.run(9);
    expect(world.enemies.map(({ health }) => 60 - health)).toEqual(damage);
  });

  test('only the bow reaches far, and its arrow takes time', () => {
    const { run, world, player } = stage((world) => still(world, 'crab', at(6, 2)));
    run.send('p1', 'act', { held: true });
    run.run(10);
    player.weapon = 'bow';
    run.run(5);
    expect([world.enemies[0].health, world.shots.length]).toEqual([40, 1]);
    run.step();
    expect([world.enemies[0].health, world.shots.length]).toEqual([10, 0]);
  });

  test('those present share the gold for a kill', () => {
    const { run, world } = stage((world) => {
      world.players.push({ ...newPlayer('p2', 'Bo'), present: true }, newPlayer('p3', 'Cy'));
      still(world, 'crab', at(1, 2));
    });
    run.send('p1', 'act', { held: true });
    expect(run.run(11)).toEqual([{ type: 'cleared', day: 1 }]);
    expect(world.players.map(({ gold, kills }) => [gold, kills])).toEqual([
      [504, 1],
      [504, 0],
      [500, 0],
    ]);
  });

  test.each([
    [{}, 8],
    [{ armour: ['helmet'] }, 2],
    [{ defence: 0 }, 8],
    [{ defence: 10, armour: ['shield', 'helmet', 'chestplate'] }, 1],
    [{ ready: false }, 0],
    [{ invincibleUntil: 100 }, 0],
  ])('a geyser hurts a player with %j by %i', (fields, damage) => {
    const { run, player } = stage((world, player) => {
      Object.assign(player, fields);
      world.obstacles.push(newObstacle('geyser', at(0, 2)));
    });
    run.run(10);
    expect(100 - player.health).toBe(damage);
  });

  test('death costs a tenth of the gold, and the player is back at the crystal after 6 s', () => {
    const { run, world, player, ask } = stage((world, player) => {
      Object.assign(player, { health: 1, x: 66 });
      world.obstacles.push(newObstacle('spikyBush', at(6, 2)));
    });
    expect(runUntil(run, () => player.health === 0)).toEqual([
      { type: 'died', character: 'p1', goldLost: 50 },
    ]);
    const diedTick = world.tick;
    expect(ask('build', { kind: 'wall', tile: at(2, 2) })).toBe('dead');
    runUntil(run, () => player.health > 0);
    expect(world.tick - diedTick).toBe(120);
    expect(player).toMatchObject({ health: 100, gold: 450, x: 60, y: 62, deaths: 1 });
  });
});

describe('the shop', () => {
  test.each(wareKinds)('sells a %s for its price', (ware) => {
    const { run, player, ask } = stage((_, player) => Object.assign(player, { weapon: null, weapons: [] }));
    player.gold = wareTypes[ware].gold - 1;
    expect(ask('buy', { ware })).toBe('need_gold');
    player.gold++;
    expect([ask('buy', { ware }), player.gold]).toEqual(['done', 0]);
    expect(run.view.players.get('p1').owned.toJSON()).toEqual({ [ware]: 1 });
  });

  test('is closed at night, and sells equipment once', () => {
    expect(
      stage((world) => Object.assign(world.clock, { offsetMs: NIGHT_MS })).ask('buy', { ware: 'bow' }),
    ).toBe('shop_closed');
    expect(stage().ask('buy', { ware: 'axe' })).toBe('owned');
  });

  test('a player changes between weapons that they own', () => {
    const { run, ask } = stage();
    const attack = () => run.view.players.get('p1').attack;
    expect([ask('equip', { weapon: 'sword' }), attack()]).toEqual(['not_owned', 20]);
    expect([ask('buy', { ware: 'sword' }), attack()]).toEqual(['done', 40]);
    expect([ask('equip', { weapon: 'axe' }), attack()]).toEqual(['done', 20]);
  });

  test('a potion heals at once, a bed over 15 s, and a clock protects for 5 s', () => {
    const { run, world, player, ask } = stage((world, player) => {
      world.clock.offsetMs = NIGHT_MS;
      player.items = { potion: 1, clock: 1, bed: 1 };
    });
    expect(ask('use', { item: 'potion' })).toBe('full_health');
    player.health = 1;
    expect([ask('use', { item: 'potion' }), player.health, ask('use', { item: 'potion' })]).toEqual([
      'done',
      100,
      'not_owned',
    ]);
    player.health = 1;
    ask('use', { item: 'bed' });
    run.run(149);
    expect(player.health).toBe(51);
    run.run(150);
    expect(player.health).toBe(100);
    ask('use', { item: 'clock' });
    expect(player.invincibleUntil - world.tick).toBe(100);
  });

  test.each(['bed', 'clock'])('a second %s is kept until the last second of the first', (item) => {
    const { run, player, ask } = stage((_, player) => {
      player.items[item] = 2;
      player.health = 1;
    });
    expect(ask('use', { item })).toBe('done');
    run.run(itemTypes[item].ticks - 22);
    player.health = 1;
    expect([ask('use', { item }), player.items[item]]).toEqual(['in_effect', 1]);
    expect([ask('use', { item }), player.items[item]]).toEqual(['done', 0]);
  });
});

describe('company', () => {
  test('each newcomer gets a colour and a tile of their own', () => {
    const { run, world } = stage();
    for (let number = 2; number <= 8; number++) run.join(`p${number}`);
    run.step();
    expect(new Set(world.players.map(({ colour }) => colour)).size).toBe(8);
    expect(new Set(world.players.map(({ x, y }) => tileAt(x, y))).size).toBe(8);
  });

  test('a player may change to any colour that no other has, present or not', () => {
    const { run, player, ask } = stage();
    run.join('p2');
    expect([ask('colour', { colour: 1 }), player.colour]).toEqual(['colour_taken', 0]);
    run.leave('p2');
    expect([1, 0, 5].map((colour) => ask('colour', { colour }))).toEqual(['colour_taken', 'done', 'done']);
    expect(player.colour).toBe(5);
  });

  test('players who share a colour in a save each have their own once they join', () => {
    const { run, world } = stage((world, player) => {
      player.colour = 7;
      for (let number = 2; number <= 8; number++)
        world.players.push({ ...newPlayer(`p${number}`, 'Twin'), colour: 7 });
    });
    for (let number = 2; number <= 8; number++) run.join(`p${number}`);
    run.step();
    expect(world.players.map(({ colour }) => colour)).toEqual([7, 0, 1, 2, 3, 4, 5, 6]);
  });

  test.each([
    ['stays', true],
    ['leaves', false],
  ])('a player who %s under a blow, on a geyser and beside an eel is hurt: %s', (action, isHurt) => {
    const { run, world, player } = stage((world) => {
      world.obstacles.push(newObstacle('geyser', at(0, 2)));
      world.enemies.push(newEnemy(world, 'eel', at(0, 5)));
    });
    world.blows.push({ kind: 'starfish', tile: at(0, 2), damage: 50, hitTick: world.tick + 1 });
    run.join('p2');
    if (action === 'leaves') run.leave('p1');
    run.run(40);
    expect(player.health < 100).toBe(isHurt);
  });

  test('an absent player stands still and keeps everything, unless they have been built over', () => {
    const { run, player } = stage();
    run.join('p2');
    run.send('p1', 'move', { dx: 1, dy: 0 });
    run.send('p1', 'act', { held: true });
    run.run(17);
    run.leave('p1');
    run.step();
    const left = structuredClone(player);
    run.run(100);
    run.join('p1', 'Ada');
    run.run(10);
    expect(player).toEqual({ ...left, present: true });
    run.leave('p1');
    run.send('p2', 'build', { kind: 'wall', tile: tileAt(player.x, player.y) });
    run.join('p1', 'Ada');
    run.step();
    expect(player).toMatchObject({ x: 60, y: 62 });
  });

  test('chat and pings reach everyone, a few at a time', () => {
    const { run, ask } = stage();
    run.send('p1', 'ping', { tile: 7 });
    for (let line = 0; line < 9; line++) run.send('p1', 'chat', { text: ` <b>${line}</b> ` });
    const { events, answers } = run.step();
    expect(events).toHaveLength(islandLimits.talkBurst);
    expect(events.slice(0, 2)).toEqual([
      { type: 'ping', character: 'p1', tile: 7 },
      { type: 'chat', character: 'p1', text: '<b>0</b>' },
    ]);
    expect(answers.at(-1).code).toBe('too_fast');
    run.run(islandLimits.talkEveryTicks);
    expect(ask('chat', { text: 'again' })).toBe('done');
    expect(() => ask('chat', { text: 'x'.repeat(islandLimits.chatLength + 1) })).toThrow('at most 140');
  });

  test('a pause allows talk and letting go of a key, and nothing else', () => {
    const { run, world, player, ask } = stage((world) =>
      world.structures.push(newStructure('wall', at(2, 0))),
    );
    ask('move', { dx: 1, dy: 0 });
    run.pause();
    run.step();
    const before = structuredClone(world);
    expect(ask('build', { kind: 'wall', tile: at(3, 0) })).toBe('paused');
    expect([ask('sell', { tile: at(2, 0) }), ask('buy', { ware: 'bow' }), ask('upgradeCrystal')]).toEqual(
      Array(3).fill('paused'),
    );
    expect(world).toEqual(before);
    expect([ask('chat', { text: 'Back soon' }), ask('move', { dx: 0, dy: 0 })]).toEqual(['done', 'done']);
    run.pause(false);
    run.run(5);
    expect(player.x).toBe(before.players[0].x);
  });
});
