import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arcade } from '../../server/games/arcade/index.ts';
import { fieldObjects } from '../../server/games/arcade/world.ts';
import { firstDifference } from '../../server/storage/canonical.ts';
import { checkResume, runGame } from '../../server/testing/index.ts';
import { effects, enemySpeeds, obstacleSizes, powerUps, skins } from '../../shared/arcade/content.ts';
import { runUntil } from '../support/run-until.ts';

test('a whole game resumes exactly, with every kind of object and effect in some snapshot', () => {
  const run = runGame(arcade, { seed: 3, options: { difficulty: 'medium' } });
  for (const id of ['p1', 'p2']) run.addBot(id);
  // This one never steers, so it is wrecked and revived.
  run.join('p3');
  const seen = new Set();
  let lastPhase = '';
  const saveWhen = (world) => {
    const isEdge = world.ticksLeft <= 2 || world.phase !== lastPhase;
    lastPhase = world.phase;
    if (world.tick % 11 !== 0 && !isEdge) return false;
    seen.add(world.phase);
    for (const object of [...fieldObjects(world), ...world.players]) {
      seen.add(object.kind ?? object.skin);
      if (object.appearsInTicks > 0) seen.add('announced');
      if (object.health === 0) seen.add('wreck');
      for (const { kind } of object.effects) seen.add(`effect ${kind}`);
    }
    return true;
  };
  checkResume(run, { ticks: 20_000, saveWhen, followTicks: 12, until: ({ phase }) => phase === 'won' });
  expect(run.world.phase).toBe('won');
  const kinds = Object.keys({ ...enemySpeeds, ...obstacleSizes, ...powerUps });
  const lasting = Object.keys(effects).map((kind) => `effect ${kind}`);
  const expected = [...kinds, ...lasting, 'announced', 'wreck', 'shop', 'countdown', 'playing'];
  expect(expected.filter((each) => !seen.has(each))).toEqual([]);
});

test('any commands in any order leave a world that loads, resumes and shows the same to a late joiner', () => {
  const axis = fc.integer({ min: -4, max: 4 });
  const action = fc.oneof(
    fc.tuple(fc.constant('move'), fc.record({ x: axis, y: axis, sequence: fc.nat(0xffff) })),
    fc.tuple(fc.constant('wear'), fc.record({ skin: fc.constantFrom(...skins) })),
    fc.tuple(fc.constant('paint'), fc.record({ colour: fc.nat(7) })),
    fc.tuple(fc.constant('ready'), fc.record({ ready: fc.boolean() })),
    fc.tuple(fc.constant('retry'), fc.record({ difficulty: fc.constantFrom('easy', 'hard') })),
    fc.tuple(fc.constant('pause'), fc.constantFrom(false, false, false, true)),
    fc.tuple(fc.constant('leave')),
    // Random moves seldom last a level out.
    fc.tuple(fc.constant('skip to the last second')),
  );
  const turns = fc.array(fc.tuple(fc.constantFrom('p1', 'p2', 'p3'), action, fc.nat(80)), { minLength: 60 });
  const phases = new Set();
  const property = fc.property(fc.integer(), fc.integer({ min: 1, max: 5 }), turns, (seed, level, script) => {
    const run = runGame(arcade, { seed });
    run.world.level = level;
    for (const [id, [type, input], ticks] of script) {
      if (!run.view.players.get(id)?.present) run.join(id);
      if (type === 'pause') run.pause(input);
      else if (type === 'leave') run.leave(id);
      else if (type === 'skip to the last second') run.world.ticksLeft = Math.min(run.world.ticksLeft, 20);
      else run.send(id, type, input);
      checkResume(run, { ticks: 1 });
      run.run(ticks);
      phases.add(run.view.clock.phase);
    }
    const fresh = runGame(arcade, { state: run.state }).view;
    expect(firstDifference(fresh.toJSON(), run.view.toJSON())).toBeUndefined();
  });
  fc.assert(property, { seed: 20_221_017, numRuns: 20, endOnFailure: true });
  expect([...phases].sort()).toEqual(['countdown', 'lost', 'playing', 'shop', 'won']);
});

test('the preview of a full field stays near a kilobyte', () => {
  const run = runGame(arcade, { options: { difficulty: 'hard' } });
  run.world.level = 5;
  for (let seat = 1; seat <= 8; seat++) run.addBot(`p${seat}`);
  runUntil(run, ({ phase, ticksLeft }) => phase === 'playing' && ticksLeft < 100);
  expect(arcade.preview(run.world).length).toBeLessThan(1100);
});
