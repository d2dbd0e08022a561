import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { WakeUp } from '../../server/core/wake-up.ts';

afterEach(() => vi.useRealTimers());

const step = fc.oneof(
  fc.record({ does: fc.constant('take'), afterMs: fc.option(fc.nat(100), { nil: undefined }) }),
  fc.record({ does: fc.constantFrom('land', 'confirm', 'claim', 'answer', 'settle', 'wait') }),
);

test("however commits and a claimant interleave, an unclaimed wake-up is never later than the world's stored alarm", () => {
  vi.useFakeTimers();
  const play = (steps) => {
    const wakeUp = new WakeUp('w', undefined, () => {});
    const store = {};
    let entry;
    let claimant;
    const actions = {
      wait: () => vi.advanceTimersByTime(20),
      take({ afterMs }) {
        const alarmAt = afterMs === undefined ? undefined : Date.now() + afterMs;
        entry ??= { alarmAt, change: wakeUp.changeFor(alarmAt) };
      },
      land() {
        if (!entry || entry.hasLanded) return;
        entry.hasLanded = true;
        store.alarmAt = entry.alarmAt;
        if (entry.change) Object.assign(store, { dueAt: entry.change.dueAt, claim: undefined });
      },
      confirm() {
        if (!entry?.hasLanded) return;
        entry = undefined;
        wakeUp.stored();
      },
      claim() {
        if (claimant || store.dueAt === undefined) return;
        store.claim = claimant = {};
      },
      answer() {
        if (claimant) claimant.answer ??= { dueAt: wakeUp.handToClaimant() };
      },
      settle() {
        if (!claimant?.answer) return;
        if (store.claim === claimant) Object.assign(store, claimant.answer, { claim: undefined });
        claimant = undefined;
      },
    };
    for (const each of steps) {
      actions[each.does](each);
      if (store.alarmAt !== undefined && !store.claim) expect(store.dueAt).toBeLessThanOrEqual(store.alarmAt);
    }
    wakeUp.stop();
  };
  fc.assert(fc.property(fc.array(step, { minLength: 60, maxLength: 100 }), play), { seed: 1, numRuns: 1000 });
});

test('a turn timer that each move puts off is written for only some of them', () => {
  vi.useFakeTimers();
  const wakeUp = new WakeUp('w', undefined, () => {});
  const changes = Array.from({ length: 40 }, () => {
    vi.advanceTimersByTime(10_000);
    return wakeUp.changeFor(Date.now() + 200_000);
  });
  expect(changes.filter(Boolean)).toHaveLength(4);
});
