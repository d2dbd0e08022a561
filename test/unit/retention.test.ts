import fc from 'fast-check';
import { expect, test } from 'vitest';
import { displacedBy, headOf, lastCheckpoint, planPruning } from '../../server/storage/retention.ts';
import { limits } from '../../shared/protocol/limits.ts';

const MINUTE = 60_000;

/** Adds revisions as a writer does, pruning after each. */
function history() {
  const log = { revisions: [], journalTo: 0, now: 0, count: 0 };
  log.add = (kind, afterMs, source) => {
    log.now += afterMs;
    const revision = ++log.count;
    const parent = source || kind === 'kept' ? undefined : headOf(log.revisions)?.revision;
    log.revisions.push({ revision, kind, parent, source, position: revision * 10, savedAt: log.now });
    const plan = planPruning(log.revisions);
    log.revisions = log.revisions.filter((info) => !plan.revisions.includes(info.revision));
    log.journalTo = Math.max(log.journalTo, plan.journalTo ?? 0);
  };
  return log;
}

test('a week of autosaves leaves a few, close together when recent and far apart when old', () => {
  const log = history();
  for (let count = 0; count < 7 * 24 * 120; count++) log.add('automatic', MINUTE / 2);
  const ages = log.revisions.map(({ savedAt }) => (log.now - savedAt) / MINUTE);
  expect(ages.length).toBeLessThanOrEqual(limits.automaticSavesPerWorld + 2);
  for (const [from, to] of [
    [0, 1],
    [1, 10],
    [10, 60],
    [60, 600],
    [1440, 6000],
  ]) {
    expect(
      ages.some((age) => age >= from && age < to),
      `one from ${from} to ${to} minutes old`,
    ).toBe(true);
  }
});

test('whatever is saved, named saves and a fallback stay, and the rest is bounded', () => {
  const kinds = fc.constantFrom(
    'automatic',
    'automatic',
    'manual',
    'named',
    'checkpoint',
    'rollback',
    'kept',
  );
  const saves = fc.array(fc.tuple(kinds, fc.nat(600 * MINUTE), fc.nat()), { minLength: 100, maxLength: 200 });
  const bound =
    limits.automaticSavesPerWorld +
    limits.manualSavesPerWorld +
    limits.checkpointsPerWorld +
    limits.rollbackSavesPerWorld +
    limits.fruitlessLoads +
    3;
  const property = fc.property(saves, (steps) => {
    const log = history();
    log.add('checkpoint', 0);
    for (const [kind, afterMs, choice] of steps) {
      log.add(
        kind,
        afterMs,
        kind === 'rollback' ? log.revisions[choice % log.revisions.length].revision : undefined,
      );
      const head = headOf(log.revisions);
      const fallback = log.revisions.find(({ revision }) => revision === (head.parent ?? head.source ?? 1));
      expect(log.journalTo).toBeLessThanOrEqual((head.source ? head : fallback).position);
      expect(fallback).toBeDefined();
    }
    const named = log.revisions.filter(({ kind }) => kind === 'named').length;
    expect(named).toBe(steps.filter(([kind]) => kind === 'named').length);
    expect(log.revisions.length - named).toBeLessThanOrEqual(bound);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

/** A history in which the world is played and rolled back, with the fields that a writer and a rollback give. */
function playedHistory() {
  const log = { revisions: [], tick: 0, played: 0, count: 0 };
  const add = (facts, prune = true) => {
    const from = log.revisions.find(({ revision }) => revision === facts.source) ?? headOf(log.revisions);
    const info = { revision: ++log.count, tick: log.tick, savedAt: 0, position: log.count, ...facts };
    if (facts.source === undefined) info.parent = from?.revision;
    if (facts.kind !== 'checkpoint') info.checkpoint = (lastCheckpoint(log.revisions, from) ?? info).revision;
    log.revisions.push(info);
    const gone = prune ? planPruning(log.revisions).revisions : [];
    log.revisions = log.revisions.filter(({ revision }) => !gone.includes(revision));
    return info;
  };
  log.play = (ticks, kind) => {
    log.tick += ticks;
    log.played += ticks;
    return add({ kind });
  };
  log.rollBack = ({ revision, tick }) => {
    const present = add({ kind: 'rollback', played: log.played }, false);
    Object.assign(log, { tick, played: 0 });
    add({ kind: 'rollback', source: revision });
    return present;
  };
  return log;
}

test('the furthest play, the latest real play and the checkpoint of the furthest outlast any rollbacks', () => {
  const log = playedHistory();
  log.play(0, 'checkpoint');
  const early = log.play(10, 'named');
  const dawn = log.play(90_000, 'checkpoint');
  log.play(500, 'automatic');
  const furthest = log.rollBack(early);
  for (let day = 0; day < 2 * limits.checkpointsPerWorld; day++) log.play(1000, 'checkpoint');
  const latest = log.rollBack(early);
  for (let look = 0; look < 50; look++) {
    log.play(look, 'automatic');
    log.rollBack(early);
  }
  expect(log.revisions).toEqual(expect.arrayContaining([furthest, dawn, latest]));
  expect(log.revisions.length).toBeLessThan(25);
  log.rollBack(furthest);
  expect(lastCheckpoint(log.revisions, headOf(log.revisions))).toBe(dawn);
});

test('a store that is nearly full does not give up the furthest play for a newer save', () => {
  const saves = [900, 10, 20, 30].map((tick, at) => ({
    revision: at + 1,
    parent: at,
    kind: 'automatic',
    tick,
  }));
  expect(displacedBy(saves)).toBe(saves[1]);
});

test('in a history of version 0.1, the last checkpoint is found through parents and rollbacks', () => {
  const revisions = [
    { revision: 1, kind: 'checkpoint', tick: 0 },
    { revision: 3, kind: 'named', tick: 10, parent: 2 },
    { revision: 4, kind: 'checkpoint', tick: 20, parent: 3 },
    { revision: 6, kind: 'rollback', tick: 10, source: 3 },
    { revision: 9, kind: 'automatic', tick: 50, parent: 8 },
  ];
  expect(lastCheckpoint(revisions, revisions.at(-1))).toBe(revisions[0]);
});
