import fc from 'fast-check';
import { expect, test } from 'vitest';
import { headOf, planPruning } from '../../server/storage/retention.ts';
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
