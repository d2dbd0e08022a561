import { describe, expect, test } from 'vitest';
import { checkResume, Refused, runGame } from '../../dist/server/testing/index.js';
import { limits } from '../../shared/protocol/limits.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { clerk, clerkWith } from '../support/clerk-game.mjs';

function start(game = clerk) {
  const run = runGame(game);
  run.join('p1', 'Ann', 'account-of-ann');
  run.join('p2');
  run.step();
  return run;
}

describe('alarms on the fake clock', () => {
  test('run once, in order of time, and not a millisecond early', () => {
    const run = start();
    run.request('p1', 'set', ['bell', 3 * DAY_MS]);
    run.request('p1', 'set', ['gong', DAY_MS]);
    run.advance(DAY_MS - 1);
    expect([run.world.log, run.alarms]).toEqual([[], { gong: 1, bell: 2 * DAY_MS + 1 }]);
    run.advance(30 * DAY_MS);
    expect([run.world, run.alarms]).toEqual([{ tick: 0, log: ['gong', 'bell'] }, {}]);
    expect(run.effects).toEqual(['gong', 'bell'].map((name) => ({ name: 'pay', payload: { for: name } })));
  });

  test('are moved by setting them again, and can be cleared', () => {
    const run = start();
    run.request('p1', 'set', ['bell', 100]);
    run.request('p1', 'set', ['gong', 100]);
    run.advance(99);
    run.request('p1', 'set', ['bell', 100]);
    run.request('p1', 'clear', 'gong');
    run.advance(99);
    expect(run.world.log).toEqual([]);
    run.advance(1);
    expect(run.world.log).toEqual(['bell']);
  });

  test('run before a command that comes too late', () => {
    const run = start();
    run.request('p1', 'set', ['bell', 0]);
    expect(run.fromServer('grant', 'late')).toBe(2);
    expect(run.world.log).toEqual(['bell', 'late']);
  });

  test('that are due together can put each other off', () => {
    const alarms = { bell: (_world, { setAlarm }) => setAlarm('gong', 5), gong: clerk.alarms.gong };
    const run = start(clerkWith({ alarms }));
    run.send('p1', 'set', ['bell', 10]);
    run.send('p1', 'set', ['gong', 10]);
    run.advance(10);
    expect([run.world.log, run.alarms]).toEqual([[], { gong: 5 }]);
  });

  test.each([1, 20, 60])(
    'follow the ticks of a game of %i a second, and run while it is paused',
    (tickRate) => {
      const run = start(clerkWith({ tickRate }));
      run.request('p1', 'set', ['bell', 2000]);
      run.run(2 * tickRate - 1);
      expect(run.world.log).toEqual([]);
      run.pause();
      run.step();
      expect(run.world.log).toEqual(['bell']);
    },
  );

  test('stop when the world ends, and so do its commands', () => {
    const run = start();
    run.request('p1', 'set', ['bell', 10]);
    run.request('p1', 'end');
    run.advance(DAY_MS);
    expect([run.request('p1', 'roll').code, run.fromServer('grant', 'gold').code]).toEqual([
      'ended',
      'ended',
    ]);
    expect([run.world.log, run.effects.length]).toEqual([[], 1]);
  });
});

test('an event reaches only those that it is for, in its place among the others', () => {
  const run = start();
  run.request('p1', 'whisper', 'p2');
  expect(['p1', 'p2', undefined].map((id) => run.eventsFor(id).join(' '))).toEqual([
    'before after',
    'before secret after',
    'before after',
  ]);
  run.request('p1', 'whisper', ['p1', 'p2']);
  expect(run.eventsFor('p1')).toContain('secret');
  expect(() => run.request('p1', 'whisper', undefined)).toThrow(/`to` must be a character's id/);
});

test('an address that is given in the wrong way is an error, and not a broadcast', () => {
  const emitting = (join) => () => start({ ...clerk, join: (_world, _character, { emit }) => join(emit) });
  for (const address of ['p1', ['p1'], { for: 'p1' }, null])
    expect(emitting((emit) => emit('secret', address))).toThrow('as in emit(event, { to })');
  expect(emitting((emit) => new Map([['key', 'news']]).forEach(emit))).not.toThrow();
});

test('a server command is checked, answered and refused like any other', () => {
  const run = start();
  expect(run.fromServer('grant', 'gold')).toBe(1);
  expect(run.fromServer('grant', '')).toBeInstanceOf(Refused);
  expect(() => run.send('p1', 'grant', 'gold')).toThrow('has no command "grant"');
  expect(() => run.fromServer('toString')).toThrow('It has: grant, set, pay');
  expect(() => run.fromServer('grant', 'x'.repeat(limits.serverCommandBytes))).toThrow(
    'can hold 65536 bytes',
  );
});

test('a loaded copy gets the same times, accounts and secret numbers', () => {
  const run = start(clerkWith({ tickRate: 20 }));
  const beforeTick = ({ tick }) => {
    if (tick % 4 === 0) run.send('p1', 'set', ['bell', 120]);
    run.send('p1', tick % 2 ? 'whoAmI' : 'roll');
  };
  expect(checkResume(run, { ticks: 20, beforeTick })).toBe(20);
  expect(run.world.log).toEqual(expect.arrayContaining(['bell', 'account-of-ann']));
  const numbers = run.world.log.filter((line) => line.includes(' ')).flatMap((line) => line.split(' '));
  expect(new Set(numbers).size).toBe(20);
});

test.each([
  ['an unknown alarm', ({ setAlarm }) => setAlarm('constructor', 1), 'There is no alarm "constructor"'],
  ['a negative time', ({ setAlarm }) => setAlarm('bell', -1), 'from 0 to 3650 days'],
  ['a time that is no number', ({ setAlarm }) => setAlarm('bell', Number.NaN), 'is set for NaN'],
  ['a time too far off', ({ setAlarm }) => setAlarm('bell', 3651 * DAY_MS), 'from 0 to 3650 days'],
  ['an effect with no name', ({ effect }) => effect(''), 'must be a word'],
  ['a Map in a payload', ({ effect }) => effect('pay', { to: new Map() }), 'it holds a Map'],
  ['NaN in a payload', ({ effect }) => effect('pay', [Number.NaN]), 'it holds NaN'],
  ['a large payload', ({ effect }) => effect('pay', 'x'.repeat(limits.effectBytes)), 'limit of 65536 bytes'],
  ['too many effects', ({ effect }) => Array.from({ length: 1001 }, () => effect('pay')), 'can ask for 1000'],
])('%s is refused with its cause', (_name, rule, message) => {
  const run = runGame(clerkWith({ join: (_world, _character, context) => void rule(context) }));
  run.join('p1');
  expect(() => run.step()).toThrow(message);
});

test.each([
  [{ tickRate: 61 }, 'from 1 to 60, or 0'],
  [{ tickRate: 0.5 }, 'from 1 to 60, or 0'],
  [{ alarms: { async bell() {} } }, 'alarms.bell is async'],
  [{ alarms: { '@delete'() {} } }, 'Rename the alarm'],
  [{ serverHandlers: {} }, 'Add serverHandlers.grant'],
])('a definition with %o is refused', (changes, message) => {
  expect(() => clerkWith(changes)).toThrow(message);
});
