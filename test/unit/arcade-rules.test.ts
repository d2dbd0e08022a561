import { describe, expect, test } from 'vitest';
import { arcade } from '../../server/games/arcade/index.ts';
import { startingPlace } from '../../server/games/arcade/world.ts';
import { runGame } from '../../server/testing/index.ts';
import { overlaps } from '../../shared/arcade/movement.ts';
import { emptyLevel } from '../support/arcade.ts';
import { runUntil } from '../support/run-until.ts';

const placeOf = ({ x, y }) => ({ x, y });

describe('ships', () => {
  test('fly 300 pixels a second, no faster on a slant, and stop at the edge', () => {
    const { run, ship } = emptyLevel();
    run.send('p1', 'move', { x: 1, y: 0 });
    run.run(20);
    expect(placeOf(ship)).toEqual({ x: 775, y: 375 });
    run.send('p1', 'move', { x: -1, y: -1 });
    run.run(20);
    expect(Math.hypot(775 - ship.x, 375 - ship.y)).toBeCloseTo(300);
    run.run(60);
    expect(placeOf(ship)).toEqual({ x: 0, y: 0 });
  });

  test('stop at an obstacle even at top speed, and can leave one that they start in', () => {
    const { run, put, ship } = emptyLevel();
    put('obstacles', 'SQUARE', { x: 480, y: 380 });
    put('obstacles', 'NARROW', { x: 700, y: 350 });
    ship.effects.push({ kind: 'Faster', magnitude: 24, ticksLeft: 100 });
    run.send('p1', 'move', { x: 1, y: 0 });
    run.run(20);
    expect(ship.x).toBe(650);
  });

  test('lose 30 health a second to an enemy that has appeared, and score 10', () => {
    const { run, put, ship } = emptyLevel();
    put('enemies', 'BOUNCER', { ...placeOf(ship), appearsInTicks: 20 });
    run.run(20);
    expect(ship).toMatchObject({ health: 100, score: 10 });
    run.run(20);
    expect(ship).toMatchObject({ health: 70, score: 20 });
  });

  test('stand still, unhurt and unscored, while their player is away', () => {
    const { run, put, ship } = emptyLevel(2);
    put('enemies', 'BOUNCER', { x: ship.x + 20, y: ship.y });
    run.send('p1', 'move', { x: 1, y: 0 });
    run.leave('p1');
    run.run(20);
    expect(ship).toMatchObject({ ...startingPlace(0), health: 100, score: 0, effects: [] });
  });

  function awayFor(ticks, ships, shipFields = {}) {
    const level = emptyLevel(ships);
    level.put('enemies', 'BOUNCER', { x: level.ship.x + 20, y: level.ship.y });
    Object.assign(level.ship, shipFields);
    level.run.leave('p1');
    level.run.run(ticks);
    level.run.join('p1');
    return level;
  }

  test('cannot be hurt for 3 s when they return to a level that went on without them', () => {
    const { run, ship } = awayFor(20, 2);
    run.run(60);
    expect(ship.health).toBe(100);
    run.step();
    expect(ship.health).toBe(98.5);
  });

  test('keep a longer shield when they return, and a wreck gets none', () => {
    const shield = { kind: 'TemporaryInvincible', magnitude: 0 };
    const shielded = awayFor(20, 2, { effects: [{ ...shield, ticksLeft: 90 }] });
    const wrecked = awayFor(20, 2, { health: 0 });
    for (const { run } of [shielded, wrecked]) run.step();
    expect(shielded.ship.effects).toEqual([{ ...shield, ticksLeft: 89 }]);
    expect(wrecked.ship.effects).toEqual([]);
  });

  test('find a solo level just as they left it', () => {
    const { run, ship, world } = awayFor(20, 1);
    run.step();
    expect(world.ticksLeft).toBe(219);
    expect(ship).toMatchObject({ health: 98.5, effects: [] });
  });

  test('stop when their player joins from a second tab', () => {
    const { run, ship } = emptyLevel();
    run.request('p1', 'move', { x: 1, y: 0 });
    run.join('p1');
    run.run(5);
    expect(ship).toMatchObject({ x: 490, effects: [] });
  });

  test('cannot be hurt for 3 s when they first arrive in mid-level', () => {
    const { run, put, world } = emptyLevel();
    put('enemies', 'BOUNCER', startingPlace(1));
    run.join('p2');
    run.run(61);
    expect(world.players[1].health).toBe(98.5);
  });
});

describe('colours', () => {
  const coloursOf = ({ players }) => players.map(({ colour }) => colour);

  test('one that another pilot has is refused, also while that pilot is away', () => {
    const { run, world } = emptyLevel(2);
    expect(run.request('p1', 'paint', { colour: 5 })).toBeUndefined();
    expect(run.request('p1', 'paint', { colour: 5 })).toBeUndefined();
    run.leave('p1');
    expect(run.request('p2', 'paint', { colour: 5 }).code).toBe('colour_taken');
    expect(coloursOf(world)).toEqual([5, 1]);
  });

  test('each newcomer gets a free one, up to the eighth', () => {
    const { run, world } = emptyLevel();
    run.request('p1', 'paint', { colour: 1 });
    for (let seat = 2; seat <= 8; seat++) run.join(`p${seat}`);
    run.step();
    expect(coloursOf(world)).toEqual([1, 0, 2, 3, 4, 5, 6, 7]);
  });

  test('a pilot who shares one in an old save gets another on joining', () => {
    const { run, world } = emptyLevel(2);
    world.players[1].colour = 0;
    run.join('p2');
    run.step();
    expect(coloursOf(world)).toEqual([0, 1]);
  });
});

describe('enemies', () => {
  test('a bouncer turns at an obstacle that a ghost passes through', () => {
    const { run, put } = emptyLevel();
    put('obstacles', 'LARGE', { x: 200, y: 50 });
    const [bouncer, ghost] = ['BOUNCER', 'GHOST'].map((kind) =>
      put('enemies', kind, { x: 100, y: 60, dx: 5 }),
    );
    run.run(12);
    expect(bouncer).toMatchObject({ x: 30, dx: -5 });
    expect(ghost).toMatchObject({ x: 280, dx: 5 });
  });

  test.each(['TRACKER', 'GHOST'])('a %s finds a ship that sits still', (kind) => {
    const { run, put, ship } = emptyLevel();
    put('enemies', kind, { x: 20, y: 100, dx: -2 });
    run.run(120);
    expect(ship.health).toBeLessThan(90);
  });
});

describe('power-ups', () => {
  function collect(kind) {
    const level = emptyLevel();
    const { run, put, ship } = level;
    ship.health = 60;
    const enemies = [700, 100].map((y) => put('enemies', 'BOUNCER', { x: 400, y, dx: 1 }));
    put('powerUps', kind, placeOf(ship));
    return { ...level, enemies, events: run.step().events };
  }

  test.each([
    ['HealthGainSmall', 70],
    ['HealthGainBig', 100],
  ])('%s heals, up to full health, and is used up', (kind, health) => {
    const { ship, world, events } = collect(kind);
    expect(ship).toMatchObject({ health, score: 25 });
    expect(world.powerUps).toEqual([]);
    expect(events).toMatchObject([{ type: 'collected', player: 'p1', kind }]);
  });

  test('Freeze holds every enemy for exactly 5 s', () => {
    const { run, enemies } = collect('Freeze');
    run.run(100);
    expect(enemies.map(({ x }) => x)).toEqual([403, 403]);
    run.step();
    expect(enemies.map(({ x }) => x)).toEqual([406, 406]);
  });

  test('Faster doubles the speed for 20 s, and a second one only renews it', () => {
    const { run, put, ship } = collect('Faster');
    put('powerUps', 'Faster', placeOf(ship));
    run.step();
    expect(ship.effects).toEqual([{ kind: 'Faster', magnitude: 5, ticksLeft: 400 }]);
    run.request('p1', 'move', { x: 1, y: 0 });
    expect(ship.x).toBe(505);
  });

  test('TemporaryInvincible shields for exactly 5 s', () => {
    const { run, put, ship } = collect('TemporaryInvincible');
    put('enemies', 'BOUNCER', placeOf(ship));
    run.run(101);
    expect(ship.health).toBe(58.5);
  });

  test('DestroyShip takes the nearest enemy', () => {
    const { world, enemies } = collect('DestroyShip');
    expect(world.enemies).toEqual([enemies[0]]);
  });
});

describe('levels', () => {
  test.each([1, 2, 3, 4, 5])('level %i lasts 60 s after a countdown, with every start clear', (level) => {
    const run = runGame(arcade);
    run.world.level = level;
    for (let seat = 1; seat <= 8; seat++) run.join(`p${seat}`);
    run.run(61);
    const { phase, ticksLeft, players, obstacles } = run.world;
    expect({ phase, ticksLeft }).toEqual({ phase: 'playing', ticksLeft: 1200 });
    expect(obstacles.length).toBeGreaterThan(0);
    expect(players.filter(({ x, y }) => obstacles.some((block) => overlaps(x, y, block)))).toEqual([]);
  });

  test.each([
    ['easy', 155],
    ['medium', 255],
    ['hard', 355],
  ])('a level on %s with a score of 110 pays %i coins', (difficulty, coins) => {
    const { run, ship, world } = emptyLevel(1, { difficulty });
    run.run(220);
    expect(world).toMatchObject({ phase: 'shop', level: 2, enemies: [], powerUps: [] });
    expect(ship).toMatchObject({ score: 110, totalScore: 110, coins });
  });

  test('the view shows what each pilot was paid, whatever their score', () => {
    const { run, world } = emptyLevel(3);
    world.players[1].health = 0;
    run.leave('p3');
    run.run(220);
    run.join('p4');
    run.step();
    const shown = () => [...run.view.players.values()].map(({ coinsWon }) => coinsWon);
    expect(world.players.map(({ coins }) => coins)).toEqual([155, 100, 0, 0]);
    expect(shown()).toEqual([155, 100, 0, 0]);
    runUntil(run, ({ phase }) => phase === 'countdown');
    expect(shown()).toEqual([0, 0, 0, 0]);
  });

  test('the shop closes when everyone present is ready, or after 20 s', () => {
    const [eager, slow] = [emptyLevel(3), emptyLevel(3)].map(({ run }) => {
      run.run(220);
      run.leave('p3');
      run.request('p1', 'ready', { ready: true });
      return run;
    });
    eager.request('p2', 'ready', { ready: true });
    expect(eager.world.phase).toBe('countdown');
    slow.run(398);
    expect(slow.world.phase).toBe('shop');
    slow.step();
    expect(slow.world.phase).toBe('countdown');
  });

  test('a skin is paid for once, between levels, by a player who can afford it', () => {
    const { run, ship } = emptyLevel();
    const wear = (skin) => run.request('p1', 'wear', { skin })?.code;
    ship.coins = 1000;
    expect(wear('SHIP9')).toBe('shop_closed');
    runUntil(run, ({ phase }) => phase === 'shop');
    expect(['SHIP9', 'SHIP1', 'SHIP9', 'SHIP2'].map(wear)).toEqual([
      undefined,
      undefined,
      undefined,
      'too_few_coins',
    ]);
    expect(ship).toMatchObject({ skin: 'SHIP9', ownedSkins: ['SHIP1', 'SHIP9'], coins: 155 });
  });

  test('the last level wins the game, and playing again keeps the coins', () => {
    const { run, world, ship } = emptyLevel();
    Object.assign(world, { level: 5, ticksLeft: 2 });
    run.run(50);
    expect(world).toMatchObject({ phase: 'won', level: 5 });
    run.request('p1', 'retry', { difficulty: 'hard' });
    expect(world).toMatchObject({ phase: 'countdown', level: 1, difficulty: 'hard' });
    expect(ship).toMatchObject({ coins: 100, totalScore: 0 });
  });
});

describe('wrecks', () => {
  function wreckFirstOf(ships) {
    const level = emptyLevel(ships);
    level.ship.health = 1;
    level.put('enemies', 'BOUNCER', { x: level.ship.x + 20, y: level.ship.y });
    expect(level.run.step().events).toMatchObject([{ type: 'wrecked', player: 'p1' }]);
    return level;
  }

  test('the last one loses the level, which can then be tried again', () => {
    expect(emptyLevel().run.request('p1', 'retry', {}).code).toBe('not_over');
    const { run, world, ship } = wreckFirstOf(1);
    expect(world.phase).toBe('lost');
    run.request('p1', 'retry', {});
    expect(world).toMatchObject({ phase: 'countdown', level: 1, enemies: [] });
    expect(ship).toMatchObject({ health: 100, score: 0, coins: 0 });
  });

  test('a friend revives one by touching it', () => {
    const { run, ship } = wreckFirstOf(2);
    run.request('p2', 'move', { x: 1, y: 0 });
    expect(ship).toMatchObject({ health: 40, effects: [{ kind: 'TemporaryInvincible' }] });
  });

  test('the level waits for a survivor whose link has dropped', () => {
    const { run, world } = wreckFirstOf(2);
    run.leave('p2');
    run.run(50);
    run.join('p2');
    run.step();
    expect(world).toMatchObject({ phase: 'playing', ticksLeft: 218 });
  });
});

test('a world with an id used twice fails its check', () => {
  const { put, world } = emptyLevel();
  const { id } = put('enemies', 'GHOST', { x: 0, y: 0 });
  put('powerUps', 'Freeze', { x: 0, y: 0, id });
  expect(() => arcade.check(world)).toThrow('used twice');
});

test('a bot wins on easy, and is hurt more on each harder difficulty', () => {
  const games = ['easy', 'medium', 'hard'].map((difficulty) => {
    const run = runGame(arcade, { seed: 5, options: { difficulty } });
    run.addBot('p1');
    run.step();
    const [ship] = run.world.players;
    let damage = 0;
    while (run.world.phase !== 'won' && run.world.phase !== 'lost') {
      const before = ship.health;
      run.step();
      damage += Math.max(0, before - ship.health);
    }
    return { phase: run.world.phase, damagePerTick: damage / run.world.tick };
  });
  const [easy, medium, hard] = games.map(({ damagePerTick }) => damagePerTick);
  expect(games[0].phase).toBe('won');
  expect(medium).toBeGreaterThan(easy * 1.3);
  expect(hard).toBeGreaterThan(medium * 1.3);
});
