import { expect, test } from 'vitest';
import { Scale } from '../../client/app/timeline/scale.ts';
import { planPruning, RECORDINGS } from '../../server/storage/retention.ts';
import { HOUR_MS } from '../../shared/protocol/time.ts';

/** The recordings that stay, of so many that each hold 600 frames. */
function staying(count, { ticks = 600, bytes = 7000, tickRate } = {}) {
  const recordings = Array.from({ length: count }, (_, at) => ({
    revision: at + 1,
    kind: 'kept',
    position: at * 600,
    tick: at * ticks,
    tickRate,
    bytes,
    recording: { to: (at + 1) * 600, toTick: (at + 1) * ticks, marks: [], restarts: [] },
  }));
  const head = {
    revision: count + 1,
    kind: 'automatic',
    position: count * 600,
    tick: 0,
    savedAt: 0,
    keepReplayMs: HOUR_MS,
  };
  const { revisions } = planPruning([...recordings, head]);
  expect(revisions).toEqual(revisions.map((_, at) => at + 1));
  return count - revisions.length;
}

test('an hour of play stays, at any tick rate, and frames in which the world was paused do not count', () => {
  expect(staying(500)).toBe(120);
  expect(staying(500, { tickRate: 60 })).toBe(360);
  expect(staying(500, { tickRate: 0, ticks: 0 })).toBe(6);
  expect(staying(500, { ticks: 300 })).toBe(240);
});

test('recordings never take more than their stated size and number', () => {
  expect(staying(500, { bytes: RECORDINGS.bytes / 10 })).toBe(10);
  expect(staying(3, { bytes: RECORDINGS.bytes + 1 })).toBe(0);
  expect(staying(2000, { ticks: 0 })).toBe(RECORDINGS.count);
});

test('the track gives older saves a slot each, from which the arrow keys lead into recorded play and back', () => {
  const marks = [0, 0, 50_000].map((position, at) => ({ position, revision: at + 1, kind: 'named' }));
  const scale = new Scale({ tickRate: 20, marks, stretches: [{ from: 900_000, to: 972_000 }] });
  const walk = [0];
  for (const frames of [100, 100, 100, 100, -100, -100]) walk.push(scale.stepFrom(walk.at(-1), frames));
  expect(walk.map((place) => scale.momentAt(place))).toEqual([
    ...[1, 2, 3].map((revision) => ({ revision })),
    ...[900_000, 900_100, 900_000].map((position) => ({ position })),
    { revision: 3 },
  ]);
  expect(marks.map((mark) => scale.placeOf(mark))).toEqual(walk.slice(0, 3));
  const savesAlone = new Scale({ tickRate: 20, marks, stretches: [] });
  expect(savesAlone.momentAt(savesAlone.length)).toEqual({ revision: 3 });
});
