import { expect, test } from 'vitest';
import { openSnapshot } from '../../server/define-game/snapshot.ts';
import { newObstacle, newPlayer } from '../../server/games/island/entities.ts';
import { island } from '../../server/games/island/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { at, NIGHT_MS, stage } from '../support/island.ts';
import { runUntil } from '../support/run-until.ts';

const reload = async (run) =>
  runGame(island, { state: (await openSnapshot(island, await run.save())).state });

test('saved 4 s into a 6 s respawn, with a buff running, each ends once and on its tick', async () => {
  const { run, world, player } = stage((world, player) => {
    world.clock.offsetMs = NIGHT_MS;
    player.health = 1;
    world.players.push({
      ...newPlayer('p2', 'Bo', { x: 64, y: 60 }),
      present: true,
      ready: true,
      invincibleUntil: 70,
    });
    world.players[1].items.clock = 1;
    world.obstacles.push(newObstacle('geyser', at(0, 2)), newObstacle('geyser', at(4, 0)));
  });
  runUntil(run, () => player.health === 0);
  expect(world.tick).toBe(10);
  run.run(49);
  run.send('p2', 'use', { item: 'clock' });
  run.run(31);
  const loaded = await reload(run);
  const changes = [];
  for (let before = [0, 100]; loaded.world.tick < 165; ) {
    expect(loaded.step().events).toEqual([]);
    const now = loaded.world.players.map(({ health }) => health);
    if (String(now) !== String(before)) changes.push([loaded.world.tick, ...now]);
    before = now;
  }
  expect(changes).toEqual([
    [130, 100, 100],
    [160, 100, 92],
  ]);
});

test("saved after 5 of a wave's 100 have landed, 95 more come", async () => {
  const { run, world } = stage((world) => {
    world.clock.offsetMs = NIGHT_MS;
    world.scenario = 'calm';
    Object.assign(world.wave, { size: 100, left: 100, startTick: 5, endTick: 425 });
  });
  runUntil(run, () => world.enemies.length === 5);
  const loaded = await reload(run);
  expect(loaded.run(550).filter(({ type }) => type === 'wave')).toEqual([]);
  expect([loaded.world.enemies.length, loaded.world.wave.left]).toEqual([100, 0]);
});

test('reloaded on every tick, each phase begins once and dawn pays once', async () => {
  let run = runGame(island, {
    options: { dawnMs: 1000, dayMs: 1025, duskMs: 1000, nightMs: 1000, offsetMs: 13 },
  });
  run.join('p1');
  run.send('p1', 'build', { kind: 'quarry', tile: at(2, 0) });
  const events = [];
  for (let tick = 0; tick < 90; tick++) {
    events.push(...run.step().events.map(({ type, phase }) => `${phase ?? type} ${run.world.tick}`));
    run = await reload(run);
  }
  expect(events).toEqual(['day 20', 'dusk 41', 'wave 41', 'night 61', 'dawn 81', 'income 81']);
  expect(run.world.players[0].stone).toBe(500 - 100 + 150);
});

test('a key held at a crash does not walk an absent character away', async () => {
  const { run, player } = stage();
  run.send('p1', 'move', { dx: 1, dy: 0, seq: 1, after: 0 });
  run.send('p1', 'move', { dx: 0, dy: 1, seq: 2, after: 60 });
  run.run(8);
  const loaded = await reload(run);
  loaded.leave('p1');
  loaded.join('p2');
  loaded.run(100);
  expect(player.x).toBeGreaterThan(61);
  expect(loaded.view.players.get('p1')).toMatchObject({ x: player.x, y: player.y, present: false });
});
