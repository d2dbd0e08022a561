import { afterEach, describe, expect, test, vi } from 'vitest';
import { capture, reopen } from '../../server/define-game/snapshot.ts';
import { island } from '../../server/games/island/index.ts';
import { runGame } from '../../server/testing/index.ts';
import { structureTypes } from '../../shared/island/content.ts';
import { at, broadcast, freshView } from '../support/island.ts';

const characters = ['p1', 'p2', 'p3', 'p4'];

afterEach(() => vi.restoreAllMocks());

describe('the view', () => {
  test('catches up after thousands of ticks unprojected, having kept a bounded record', () => {
    const run = runGame(island, { scenario: 'siege' });
    const { view } = run;
    run.join('p1');
    run.run(4000);
    expect(run.view).toBe(view);
    expect(view.toJSON()).toEqual(freshView(run.world));
    run.run(4000);
    expect(run.cache.changes.enemies.take()).toBeUndefined();
  });

  test('is the same for a client who joins after a load and many changes, and no decoder complains', () => {
    const complaints = [vi.spyOn(console, 'warn'), vi.spyOn(console, 'error')];
    const saved = runGame(island, { scenario: 'siege' });
    saved.join('p1');
    saved.run(100);
    const run = runGame(island, { state: reopen(island, capture(island, saved.state)) });
    const room = broadcast(run);
    const first = room.join();
    const bots = characters.map((character, seed) => island.bot({ character, seed }));
    for (const character of characters) run.join(character);
    run.send('p1', 'build', { kind: 'wall', tile: at(1, 1) });
    for (let tick = 0; tick < 600; tick++) {
      if (tick === 9) run.send('p1', 'sell', { tile: at(1, 1) });
      if (tick === 9) run.send('p1', 'build', { kind: 'trap1', tile: at(1, 1) });
      for (const [index, bot] of bots.entries())
        for (const [type, input] of bot(first)) run.send(characters[index], type, input);
      run.step();
      room.patch();
    }
    expect(room.join().toJSON()).toEqual(first.toJSON());
    expect(first.toJSON()).toEqual(freshView(run.world));
    for (const spy of complaints) expect(spy).not.toHaveBeenCalled();
  });
});

describe.each([
  ['siege', 200, 5000],
  ['horde', 2000, 1500],
])('%s', (scenario, army, ticks) => {
  test('keeps its numbers while bots play from a decoded view', () => {
    const run = runGame(island, { scenario, seed: 7 });
    const { world } = run;
    const room = broadcast(run);
    const view = room.join();
    const counts = () => [view.enemies.size, view.structures.size + view.obstacles.size];
    expect([...counts(), view.players.size]).toEqual([army, 500, 0]);
    const bots = characters.map((character, seed) => island.bot({ character, seed }));
    for (const character of characters) run.join(character);
    const sums = { walking: 0, volleys: 0, bytes: 0, commands: 0 };
    while (world.tick < ticks) {
      bots.forEach((bot, index) => {
        for (const [type, input] of bot(view)) run.send(characters[index], type, input);
      });
      sums.commands += run.step().commands.length;
      sums.bytes += room.patch().length;
      const towers = world.structures.filter(({ kind }) => structureTypes[kind].role === 'tower');
      expect([...counts(), towers.length]).toEqual([army, 500, 40]);
      sums.volleys += towers.filter(({ firedTick }) => firedTick === world.tick).length;
      sums.walking += world.enemies.filter(({ from, to }) => from !== to).length;
    }
    const seconds = ticks / 20;
    expect(sums.walking / ticks / army).toBeGreaterThan(0.93);
    expect(sums.volleys / seconds).toBeGreaterThan(39.5);
    expect(sums.commands / seconds / 4).toSatisfy((rate) => rate > 0.5 && rate < 4);
    expect(sums.bytes / seconds).toBeLessThan(army * 14);
    for (const { built, gathered } of world.players) expect([built > 3, gathered > 0]).toEqual([true, true]);
    for (const { from, to, ticks } of world.enemies.filter(({ from, to }) => from !== to)) {
      const tiles = Math.hypot((from % 120) - (to % 120), Math.floor(from / 120) - Math.floor(to / 120));
      expect(tiles / (ticks / 20)).toBeCloseTo(1, 1);
    }
    expect([world.outcome, world.size]).toEqual(['playing', 3]);
  });
});

test('calm is an ordinary game that cannot be lost', () => {
  const run = runGame(island, { scenario: 'calm' });
  run.join('p1');
  expect(run.run(5000).filter(({ type }) => type === 'wave')).toHaveLength(2);
  expect([run.world.outcome, run.world.days]).toEqual(['playing', 0]);
});

test('the summary tells the time, the crystal, the players and the counts', () => {
  const run = runGame(island, { options: { offsetMs: 226_202, difficulty: 'hard' } });
  run.join('p1', 'Ada');
  run.step();
  expect(island.summary(run.world)).toEqual({
    day: 2,
    phase: 'night',
    dayMs: 106_252,
    offsetMs: 226_202,
    clockSegment: 7,
    crystal: { level: 1, health: 1000 },
    players: [{ name: 'Ada', gold: 500, wood: 500, stone: 500, health: 100, weapon: 'axe' }],
    counts: { obstacles: run.world.obstacles.length, structures: 0, enemies: run.world.enemies.length },
    difficulty: 'hard',
    outcome: 'playing',
  });
});
