import { expect, test } from 'vitest';
import { distance } from '../../shared/arcade/movement.ts';
import { Prediction } from '../../shared/arcade/prediction.ts';
import { emptyLevel } from '../support/arcade.ts';

const ways = [
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: -1, y: -1 },
  { x: 0, y: 0 },
];

test.each([0, 2, 6])('with moves %i ticks late, what is drawn is where things turn out to be', (delay) => {
  const { run, put, ship } = emptyLevel();
  put('obstacles', 'LARGE', { x: 560, y: 350 });
  const enemy = put('enemies', 'BOUNCER', { x: 100, y: 20, dx: 9, dy: 0 });
  const { view } = run;
  const prediction = new Prediction(view, view.players.get('p1'), view.tick * 50);
  const arriving = new Map();
  const drawn = new Map();
  const errors = [];
  let sent = 0;
  for (let count = 0; count < 200; count++) {
    const nowMs = run.view.tick * 50;
    prediction.update(nowMs);
    const move = prediction.steer(ways[Math.floor(count / 8) % ways.length], nowMs);
    if (move) arriving.set(count + delay, move);
    if (move) sent++;
    const tick = prediction.tick(nowMs);
    drawn.set(count + delay, [
      prediction.shipAt(tick),
      prediction.enemyAt(view.enemies.get(`${enemy.id}`), tick),
    ]);
    // The first moves are what teach it the delay.
    const [ownGuess, enemyGuess] = count > 120 ? drawn.get(count) : [ship, enemy];
    errors.push(distance(ownGuess, ship), distance(enemyGuess, enemy));
    if (arriving.has(count)) run.send('p1', 'move', arriving.get(count));
    run.step();
  }
  expect(Math.max(...errors)).toBeLessThan(3);
  expect(sent).toBe(25);
});

test('a ship answers before the server has, and stops when the server falls silent', () => {
  const { view } = emptyLevel().run;
  const prediction = new Prediction(view, view.players.get('p1'), 0);
  prediction.steer({ x: 1, y: 0 }, 0);
  expect([100, 500, 9000].map((nowMs) => prediction.shipAt(prediction.tick(nowMs)).x)).toEqual([
    505, 625, 625,
  ]);
});
