import { describe, expect, test } from 'vitest';
import { Simulation } from '../../server/define-game/simulation.ts';
import { newEnemy, newObstacle, newPlayer, newStructure } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { waveSize } from '../../server/games/island/systems/waves.ts';
import { runGame } from '../../server/testing/index.ts';
import { enemyKinds } from '../../shared/island/content.ts';
import { facingVector } from '../../shared/island/facing.ts';
import { legPosition } from '../../shared/island/legs.ts';
import { CRYSTAL_TILE, distanceToTile, isLand, tileAt, tileX, tileY } from '../../shared/island/terrain.ts';
import { at, NIGHT_MS, stage } from '../support/island.ts';
import { runUntil } from '../support/run-until.ts';

/** One enemy at night. The player is out of its sight unless moved. */
function face(kind, tile, arrange = (_world, _player) => {}) {
  const staged = stage((world, player) => {
    world.clock = { ...world.clock, offsetMs: NIGHT_MS, nightMs: 600_000 };
    player.x = 50;
    world.enemies.push(newEnemy(world, kind, tile));
    arrange(world, player);
  });
  const [enemy] = staged.world.enemies;
  const trodden = new Set();
  const until = (holds) =>
    runUntil(staged.run, () => {
      const { x, y } = legPosition(enemy, staged.world.tick, {});
      trodden.add(tileAt(x, y));
      return holds();
    });
  return {
    ...staged,
    enemy,
    trodden,
    until,
    untilCrystalHit: () => until(() => staged.world.crystal.health < 1000),
  };
}

function wallIn(world) {
  for (let dx = -2; dx <= 2; dx++) {
    for (let dy = -2; dy <= 2; dy++) {
      if (Math.max(Math.abs(dx), Math.abs(dy)) === 2) world.structures.push(newStructure('wall', at(dx, dy)));
    }
  }
}

describe('a crab', () => {
  test('walks round a short wall and a tree, and past a player', () => {
    const { world, player, trodden, untilCrystalHit } = face('crab', at(12, 0), (world, player) => {
      Object.assign(player, { x: 70, y: 61 });
      for (const dy of [-2, -1, 0, 1, 2]) world.structures.push(newStructure('wall', at(4, dy)));
      world.obstacles.push(newObstacle('tree', at(8, 0)));
    });
    untilCrystalHit();
    expect(world.structures.map(({ health }) => health)).toEqual(Array(5).fill(120));
    expect([...world.structures, ...world.obstacles].filter(({ tile }) => trodden.has(tile))).toEqual([]);
    expect(player.health).toBe(100);
  });

  test('breaks through when there is no way round', () => {
    const { world, untilCrystalHit } = face('crab', at(12, 0), wallIn);
    untilCrystalHit();
    expect([world.structures.length, world.losses]).toEqual([15, 1]);
  });

  test('does not squeeze between walls that touch at a corner', () => {
    const { world, untilCrystalHit } = face('crab', at(6, 6), (world) => {
      for (const [dx, dy] of [
        [1, 0],
        [0, 1],
        [-1, 0],
        [0, -1],
      ])
        world.structures.push(newStructure('wall', at(dx, dy)));
    });
    untilCrystalHit();
    expect(world.losses).toBe(1);
  });

  test('does not walk through a wall that is built on its leg', () => {
    const { enemy, trodden, ask, untilCrystalHit } = face('crab', at(12, 0), (_, player) =>
      Object.assign(player, { x: 60 }),
    );
    expect([enemy.from, enemy.to]).toEqual([at(12, 0), at(1, 0)]);
    ask('build', { kind: 'wall', tile: at(6, 0) });
    untilCrystalHit();
    expect(trodden.has(at(6, 0))).toBe(false);
  });

  test.each([
    ['easy', 5],
    ['medium', 7],
    ['hard', 9],
  ])('on %s pinches the crystal for %i', (difficulty, damage) => {
    const { world, untilCrystalHit } = face('crab', at(2, 0), (world) =>
      Object.assign(world, { difficulty }),
    );
    untilCrystalHit();
    expect(1000 - world.crystal.health).toBe(damage);
  });
});

test.each(enemyKinds)(
  'the %s finds the crystal from each corner of the map, and from on top of it',
  (kind) => {
    for (const tile of [0, 119, tileAt(0, 119), tileAt(119, 119), tileAt(3, 70), CRYSTAL_TILE]) {
      const { run, world } = face(kind, tile, (_, player) => Object.assign(player, { ready: false }));
      runUntil(run, () => world.crystal.health < 1000);
      island.check(world);
    }
  },
);

describe('an eel', () => {
  test('runs a player down, and darts aside between bolts', () => {
    const { player, enemy, until } = face('eel', at(9, 0), (_, player) =>
      Object.assign(player, { x: 69, y: 66 }),
    );
    until(() => player.health < 100);
    const first = enemy.to;
    until(() => player.health < 80);
    expect([enemy.to === first, tileY(first) > 60]).toEqual([false, true]);
  });

  test('leaves alone a player who has only just arrived', () => {
    const { player, untilCrystalHit } = face('eel', at(9, 0), (_, player) =>
      Object.assign(player, { x: 61, y: 60, ready: false }),
    );
    untilCrystalHit();
    expect(player.health).toBe(100);
  });
});

test.each(['eel', 'starfish'])('the %s strikes the crystal over a wall', (kind) => {
  const { world, untilCrystalHit } = face(kind, at(12, 0), wallIn);
  untilCrystalHit();
  expect(world.structures.every(({ health }) => health === 120)).toBe(true);
});

describe('a starfish', () => {
  test('shells a building from a distance', () => {
    const { world, enemy, until } = face('starfish', at(14, 0), (world) =>
      world.structures.push(newStructure('quarry', at(6, 1))),
    );
    until(() => world.losses === 1);
    expect(distanceToTile(66, 61, enemy.from)).toBeGreaterThan(3);
  });

  test.each([
    [0, 78],
    [1, 100],
  ])('lobs at where a player stood: with dy %i they are left with %i health', (dy, health) => {
    const { run, player } = face('starfish', at(9, 0), (_, player) =>
      Object.assign(player, { x: 66, y: 60 }),
    );
    run.send('p1', 'move', { dx: 0, dy });
    run.run(25);
    expect(player.health).toBe(health);
  });
});

describe('the boss', () => {
  test('turns from the crystal to hunt a player, through a wall', () => {
    const { world, player, until } = face('boss', at(2, 0), (world, player) => {
      Object.assign(player, { x: 69, y: 60 });
      for (const dy of [-1, 0, 1]) world.structures.push(newStructure('wall', at(5, dy)));
    });
    until(() => player.health < 100);
    expect([world.crystal.health, world.losses]).toEqual([1000, 3]);
  });

  test('makes enemies near it faster and stronger', () => {
    const crabBeside = (bossTile) => {
      const { world, untilCrystalHit } = face('crab', at(4, 0), (world) =>
        world.enemies.push({ ...newEnemy(world, 'boss', bossTile), ticks: 9999 }),
      );
      untilCrystalHit();
      return { ticks: world.tick, damage: 1000 - world.crystal.health };
    };
    expect([crabBeside(at(3, 3)), crabBeside(at(9, 9))]).toEqual([
      { ticks: 35, damage: 11 },
      { ticks: 44, damage: 7 },
    ]);
  });
});

describe('a wave', () => {
  test('is announced at dusk, and comes out of the sea at night from where it said', () => {
    const run = runGame(island, { options: { offsetMs: 74_000 } });
    run.join('p1');
    const { world } = run;
    const warning = run.run(20).at(-1);
    expect(warning).toMatchObject({ type: 'wave', day: 1, size: 8, boss: false });
    const ahead = facingVector(warning.bearings[0]);
    const landed = new Map();
    while (world.tick < 900) {
      run.step();
      for (const { id, from } of world.enemies)
        if (!landed.has(id)) landed.set(id, { from, tick: world.tick });
    }
    expect([landed.size, landed.get(1).tick]).toEqual([8, 320]);
    for (const { from } of landed.values()) {
      expect(isLand(1, from)).toBe(false);
      expect(
        ((tileX(from) - 60) * ahead.x + (tileY(from) - 60) * ahead.y) / distanceToTile(60, 60, from),
      ).toBeGreaterThan(0.9);
    }
  });

  test('grows with the night, the players present and the difficulty, to hundreds', () => {
    const { world } = stage();
    const alone = [1, 2, 3, 4, 10].map((day) => waveSize(world, day));
    expect(alone).toEqual(alone.toSorted((a, b) => a - b));
    expect(alone.at(-1)).toBeGreaterThan(300);
    expect(waveSize({ ...world, difficulty: 'hard' }, 3)).toBeGreaterThan(alone[2]);
    world.players.push(newPlayer('p2', 'Bo'));
    expect(waveSize(world, 3)).toBe(alone[2]);
    world.players[1].present = true;
    expect(waveSize(world, 3)).toBeGreaterThan(alone[2]);
  });

  test('comes early once everyone present has called for it', () => {
    const { run, ask } = stage((world) => {
      world.wave.day = 0;
      world.players.push({ ...newPlayer('p2', 'Bo'), present: true }, newPlayer('p3', 'Cy'));
    });
    ask('callNight');
    expect(run.run(20)).toEqual([]);
    run.send('p2', 'callNight');
    expect(run.run(20).map(({ type, phase }) => phase ?? type)).toEqual(['dusk', 'wave']);
    expect([ask('callNight'), run.view.players.get('p1').callsNight]).toEqual(['not_day', false]);
  });

  const withCall = () => {
    const staged = stage((world) => world.players.push({ ...newPlayer('p2', 'Bo'), present: true }));
    staged.ask('callNight');
    return { ...staged, phase: () => island.summary(staged.world).phase };
  };

  test('does not come because the one who has not called reloads', () => {
    const { run, phase } = withCall();
    run.leave('p2');
    run.run(100);
    run.join('p2');
    run.run(20);
    expect(phase()).toBe('dawn');
    run.request('p2', 'callNight');
    expect(phase()).toBe('dusk');
  });

  test('comes when a player who was left alone calls again', () => {
    const { run, ask, phase } = withCall();
    run.leave('p2');
    run.run(20);
    expect([phase(), ask('callNight'), phase()]).toEqual(['dawn', 'done', 'dusk']);
  });

  test('does not come on a call that was taken back', () => {
    const { run, ask, phase } = withCall();
    expect([ask('takeBackCall'), run.view.players.get('p1').callsNight]).toEqual(['done', false]);
    run.request('p2', 'callNight');
    run.run(20);
    expect(phase()).toBe('dawn');
  });
});

describe('the end', () => {
  const slayBoss = (days) => {
    const staged = face('boss', at(-9, 2), (world) => {
      world.days = days;
      world.enemies[0].health = 1;
      world.enemies.push(newEnemy(world, 'crab', 0));
    });
    staged.run.send('p1', 'act', { held: true });
    return { ...staged, events: staged.run.step().events };
  };

  test("killing the last night's boss wins, holds the clock, and offers endless mode", () => {
    const { run, world, events, ask } = slayBoss(1);
    expect([events, world.enemies]).toEqual([[{ type: 'outcome', outcome: 'won' }], []]);
    const { dayMs } = island.summary(world);
    run.run(500);
    expect([island.summary(world).dayMs, ask('build', { kind: 'wall', tile: at(-7, 2) })]).toEqual([
      dayMs,
      'over',
    ]);
    expect([ask('goEndless'), ask('goEndless')]).toEqual(['done', 'not_won']);
    expect([world.days, world.outcome, island.summary(world).dayMs]).toEqual([0, 'playing', dayMs + 100]);
  });

  test('going on after a win is a checkpoint, so that no retry undoes the win', () => {
    const { run, world } = slayBoss(1);
    const simulation = new Simulation(island, run.state);
    simulation.runFrame([['p1', 'goEndless', null]]);
    expect([simulation.checkpoint, world.days]).toEqual(['Start of endless mode', 0]);
  });

  test.each([0, 2])('with days set to %i, the boss of night 1 is just a boss', (days) => {
    expect(slayBoss(days).world).toMatchObject({ kills: 1, outcome: 'playing' });
  });

  test('losing the crystal ends the game, once', () => {
    const { run, ask } = face('crab', at(1, 0), (world) => Object.assign(world.crystal, { health: 3 }));
    expect(run.run(3000)).toEqual([{ type: 'outcome', outcome: 'lost' }]);
    expect([ask('goEndless'), run.view.outcome, run.view.crystal.health]).toEqual(['not_won', 'lost', 0]);
  });

  test('each dawn, the first too, is a checkpoint to retry from', () => {
    const run = runGame(island, { options: { dawnMs: 1000, dayMs: 1000, duskMs: 1000, nightMs: 1000 } });
    const simulation = new Simulation(island, run.state);
    const checkpoints = {};
    for (let tick = 1; tick <= 150; tick++) {
      simulation.runFrame(tick === 1 ? [['p1', '@join', 'Ada']] : []);
      if (simulation.checkpoint) checkpoints[tick] = simulation.checkpoint;
    }
    expect(checkpoints).toEqual({ 1: 'Dawn of day 1', 80: 'Dawn of day 2' });
  });

  test('but not while the crystal is about to fall, or the retry would be lost too', () => {
    const { run, world } = stage((world) => {
      world.clock.offsetMs = 120_000 - 150;
      world.crystal.health = 60;
      world.enemies.push(newEnemy(world, 'crab', at(1, 1)));
    });
    const simulation = new Simulation(island, run.state);
    const checkpoints = {};
    while (world.tick < 100) {
      simulation.runFrame(world.tick === 20 ? [['p1', 'act', { held: true }]] : []);
      if (simulation.checkpoint) checkpoints[world.tick] = simulation.checkpoint;
    }
    expect(checkpoints).toEqual({ 32: 'Dawn of day 2' });
  });
});
