import { expect, test } from 'vitest';
import { checkResume, runGame } from '../../dist/server/testing/index.js';
import { game } from '../../examples/briscola/game.ts';

function deal(seed = 1) {
  const run = runGame(game, { seed });
  run.join('p1', 'Ann', 'a');
  run.join('p2', 'Ben', 'b');
  run.step();
  return run;
}

test('each player sees their own three cards, and nobody else does', () => {
  const run = deal();
  for (const id of ['p1', 'p2']) {
    expect([...run.mine(id).hand]).toEqual(run.world.hands[id]);
    expect(run.eventsFor(id).map(({ card }) => card)).toEqual(run.world.hands[id]);
  }
  expect(run.eventsFor()).toEqual([]);
  expect(JSON.stringify(run.view).match(/"[AKQJ2-7][SHDC]"/g)).toEqual([`"${run.world.trump}"`]);
  expect(run.state.seating).toEqual({ closed: true });
});

test.each([
  ['KH', '3H', 'p2', 14],
  ['2H', 'AD', 'p1', 11],
  ['AH', '2S', 'p2', 11],
  ['4S', '2S', 'p1', 0],
])('with spades as trumps, %s and then %s go to %s for %i points', (led, followed, taker, points) => {
  const run = deal();
  Object.assign(run.world, { trump: '7S', hands: { p1: [led], p2: [followed] } });
  expect(run.request('p2', 'play', { card: followed }).code).toBe('not_your_turn');
  expect(run.request('p1', 'play', { card: followed }).code).toBe('no_such_card');
  run.request('p1', 'play', { card: led });
  run.request('p2', 'play', { card: followed });
  expect(run.eventsFor()).toEqual([{ type: 'trick', taker, cards: [led, followed], points }]);
});

test.each([1, 2, 3])('game %i resumes at every move, shares out 120 points and is rated once', (seed) => {
  const run = deal(seed);
  checkResume(run, {
    ticks: 40,
    beforeTick: ({ turn, hands }) => run.send(turn, 'play', { card: hands[turn][0] }),
  });
  const [ann, ben] = run.world.players.map(({ points }) => points);
  const score = (Math.sign(ann - ben) + 1) / 2;
  expect([run.world.phase, ann + ben]).toEqual(['over', 120]);
  const payload = [
    { account: 'a', name: 'Ann', score },
    { account: 'b', name: 'Ben', score: 1 - score },
  ];
  expect(run.effects).toEqual([{ name: 'rate', payload }]);
});

test('a turn that runs out is played for you, and a second in a row loses', () => {
  const run = deal();
  expect(run.advance(20_000)).toEqual([{ type: 'timeout', player: 'p1' }]);
  expect(run.world.moves).toBe(1);
  while (run.world.turn === 'p2') run.request('p2', 'play', { card: run.world.hands.p2[0] });
  run.advance(20_000);
  expect(run.world).toMatchObject({ phase: 'over', winner: 'p2', forfeit: true });
});

test('a waiting player keeps their seat through a restart, but not for long', () => {
  const run = runGame(game);
  run.join('p1');
  run.leave('p1');
  run.advance(9000);
  run.join('p1');
  run.advance(60_000);
  expect(run.world.players).toHaveLength(1);
  run.leave('p1');
  run.advance(10_000);
  expect([run.world.players, run.state.seating.ended]).toEqual([[], true]);
});
