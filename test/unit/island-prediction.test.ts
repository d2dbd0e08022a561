import { describe, expect, test } from 'vitest';
import { newObstacle, newStructure } from '../../server/games/island/entities.ts';
import { STEP_MS, TOP_SPEED } from '../../shared/island/movement.ts';
import { Track } from '../../shared/island/playback.ts';
import { Prediction } from '../../shared/island/prediction.ts';
import { pick, random, randomInt } from '../../shared/math/random.ts';
import { Playhead } from '../../shared/net/playhead.ts';
import { at, broadcast, stage } from '../support/island.ts';

const FRAME_MS = 16;
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function village(world) {
  for (let along = -4; along <= 4; along++) {
    if (along !== 1)
      world.structures.push(newStructure('wall', at(along, 5)), newStructure('wall', at(5, along)));
  }
  world.obstacles.push(
    newObstacle('tree', at(-2, 2)),
    newObstacle('vine', at(2, 3)),
    newObstacle('chalice', at(-1, 3)),
  );
}

/** One direction of a socket: late by a varying time, but in order. */
function wire(dice, jitterMs) {
  const queue = [];
  return {
    send: (nowMs, message) => queue.push({ dueMs: nowMs + 75 + (random(dice) * 2 - 1) * jitterMs, message }),
    *arrived(nowMs) {
      while (queue[0]?.dueMs <= nowMs) yield queue.shift().message;
    },
  };
}

/** Plays keys over a link of 150 ms round trip, millisecond by millisecond. */
function play({ keys, seed = 1, jitterMs = 0, meddle = () => {}, cutDownAtMs = Infinity }) {
  const { run, player } = stage(village);
  const room = broadcast(run);
  const client = room.connect();
  const view = client.state;
  const [up, down] = [wire({ rng: seed }, jitterMs), wire({ rng: -seed }, jitterMs)];
  let nowMs = 0;
  const prediction = new Prediction(view, 'p1', (move) => up.send(nowMs, move), 0);
  // The same keys with no word of the player from the server: any difference from this is a correction.
  const start = { x: player.x, y: player.y, hasteSteps: 0, health: 100, seq: 0 };
  const { size, structures, obstacles } = view;
  const unheard = { tick: 0, size, structures, obstacles, players: new Map([['p1', start]]) };
  const ideal = new Prediction(unheard, 'p1', () => {}, 0);
  const [playhead, track] = [new Playhead(), new Track()];
  const frames = [];
  const served = [];
  for (; nowMs < keys.at(-1).ms + 2000; nowMs++) {
    for (const { dx, dy } of keys.filter(({ ms }) => ms === nowMs)) {
      prediction.input(dx, dy, nowMs);
      ideal.input(dx, dy, nowMs);
    }
    for (const move of up.arrived(nowMs)) run.send('p1', 'move', move);
    meddle(nowMs, run);
    if (nowMs % 50 === 0) {
      run.step();
      served.push({ x: player.x, y: player.y });
      if (nowMs < cutDownAtMs) down.send(nowMs, room.patch());
    }
    for (const patch of down.arrived(nowMs)) {
      client.decode(patch);
      prediction.update(nowMs);
      playhead.update(view.tick, nowMs);
      track.update(view.tick, view.players.get('p1'));
      unheard.tick = view.tick;
      ideal.update(nowMs);
    }
    if (nowMs % FRAME_MS !== 0) continue;
    const seen = track.position(playhead.tick(nowMs));
    frames.push({ ms: nowMs, own: prediction.position(nowMs), ideal: ideal.position(nowMs), seen });
  }
  return { frames, served, player };
}

function wander(seed) {
  const dice = { rng: seed };
  let ms = 300;
  const keys = Array.from({ length: 40 }, () => {
    ms += randomInt(dice, 15, 600);
    return { ms, dx: pick(dice, [-1, 0, 1]), dy: pick(dice, [-1, 0, 1]) };
  });
  return [...keys, { ms: ms + 200, dx: 0, dy: 0 }];
}

const steps = (points) => points.slice(1).map((point, index) => apart(point, points[index]));

describe('over a link of 150 ms round trip', () => {
  test('setting off, turning and stopping each show in the next frame', () => {
    const keys = [
      { ms: 321, dx: 1, dy: 0 },
      { ms: 641, dx: 0, dy: -1 },
      { ms: 961, dx: 0, dy: 0 },
    ];
    const { frames } = play({ keys, jitterMs: 30 });
    const own = (ms) => frames.find((frame) => frame.ms === ms).own;
    expect(own(336).x).toBeGreaterThan(own(320).x);
    expect(own(656).y).toBeLessThan(own(640).y);
    expect(own(976)).toEqual(frames.at(-1).own);
  });

  test.each([0, 30, 70])(
    'with %i ms of jitter, no frame is corrected and the server ends on the same spot',
    (jitterMs) => {
      for (let seed = 1; seed <= 12; seed++) {
        const { frames, served, player } = play({ keys: wander(seed), seed, jitterMs });
        expect(Math.max(...frames.map(({ own, ideal }) => apart(own, ideal))), `seed ${seed}`).toBe(0);
        expect(frames.at(-1).own, `seed ${seed}`).toEqual({ x: player.x, y: player.y });
        expect(Math.max(...steps(served)), `seed ${seed}`).toBeLessThanOrEqual(TOP_SPEED * 1.01);
        const fastest = (TOP_SPEED * (FRAME_MS + STEP_MS)) / 50;
        expect(Math.max(...steps(frames.map(({ own }) => own))), `seed ${seed}`).toBeLessThanOrEqual(fastest);
      }
    },
  );

  test('sliding along a wall never goes backwards', () => {
    const keys = [
      { ms: 300, dx: 0, dy: 1 },
      { ms: 900, dx: -1, dy: 1 },
      { ms: 1600, dx: 0, dy: 0 },
    ];
    const path = play({ keys, jitterMs: 60 }).frames.map(({ own }) => own);
    expect(path.at(-1)).toMatchObject({ x: expect.toSatisfy((x) => x < 58), y: 64.1875 });
    expect(path.slice(1).every(({ x, y }, index) => x <= path[index].x && y >= path[index].y)).toBe(true);
  });

  test('others see an even walk', () => {
    const keys = [
      { ms: 500, dx: -1, dy: -1 },
      { ms: 2800, dx: 0, dy: 0 },
    ];
    const { frames } = play({ keys, jitterMs: 30 });
    const strides = steps(frames.filter(({ ms }) => ms > 1800 && ms < 2800).map(({ seen }) => seen));
    expect(Math.min(...strides)).toBeGreaterThan(Math.max(...strides) * 0.7);
  });

  test('a wall that the player could not know of is eased into', () => {
    const keys = [
      { ms: 300, dx: 1, dy: 0 },
      { ms: 1500, dx: 0, dy: 0 },
    ];
    const meddle = (ms, run) => ms === 700 && run.send('p1', 'build', { kind: 'wall', tile: at(3, 2) });
    const { frames, player } = play({ keys, meddle });
    expect(player.x).toBe(62.1875);
    expect(Math.max(...frames.map(({ own }) => own.x))).toBeGreaterThan(player.x);
    expect(apart(frames.at(-1).own, player)).toBeLessThan(0.001);
    expect(Math.max(...steps(frames.map(({ own }) => own)))).toBeLessThan(0.2);
  });

  test('the player stops within a second when the server falls silent', () => {
    const keys = [{ ms: 100, dx: 1, dy: -1 }];
    const { frames } = play({ keys, cutDownAtMs: 200 });
    expect(frames.find(({ ms }) => ms === 1312).own).toEqual(frames.at(-1).own);
  });
});
