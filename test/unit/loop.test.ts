import fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { IN_FLIGHT } from '../../server/core/commit-pipeline.ts';
import { handOverInWaves } from '../../server/core/hand-over.ts';
import { Lease } from '../../server/core/lease.ts';
import { Loop } from '../../server/core/loop.ts';
import { OwnedWorld } from '../../server/core/owned-world.ts';
import { limits } from '../../shared/protocol/limits.ts';

vi.mock('node:timers/promises', () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'setInterval', 'performance'] });
/** A world that holds the thread moves the clock on at once, and timers that are set after that count from there. */
let heldUntil = 0;
const [fakeNow, fakeTimeout] = [performance.now.bind(performance), setTimeout];
performance.now = () => Math.max(fakeNow(), heldUntil);
globalThis.setTimeout = (run, ms, ...args) => fakeTimeout(run, ms + performance.now() - fakeNow(), ...args);
function holdThread(ms) {
  heldUntil = performance.now() + ms;
}
afterAll(() => void vi.useRealTimers());

const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function pass(ms) {
  for (const end = performance.now() + ms; performance.now() < end; ) await vi.advanceTimersByTimeAsync(10);
}

const started = [];
async function endAll() {
  for (const owned of started) owned.abandon();
  await Promise.all(started.splice(0).map(({ ended }) => ended));
}
afterEach(endAll);

/** A loop on a store whose commits go through `link`, which is given a function that applies them. */
function startLoop(link = async (apply) => apply(), shardOf = () => '') {
  const rows = new Map();
  const apply = (writes) =>
    writes.map(({ worldId, from, to, bytes, tasks = [] }) => {
      const row = rows.get(worldId);
      if (row.position === to) return 'duplicate';
      if (row.position !== from) return 'gap';
      row.position = to;
      row.frames.push(...bytes);
      row.effects.push(...tasks.map(({ id }) => id));
      return 'stored';
    });
  const store = {
    shardOf,
    commit: vi.fn((writes) => link(() => apply(writes), writes)),
    getWorld: async (id) => rows.get(id),
    updateWorld: async () => {},
    release: async () => {},
  };
  const listener = { turned: vi.fn(), storeLost: vi.fn(), storeBack: vi.fn() };
  const loop = new Loop(store, listener);
  const core = { store, loop, effects: { poll() {} }, emit() {} };

  /** Its state is the number of its frame. Every third frame has an answer, and every fifth an effect. */
  function addWorld(
    id,
    { stepMs = 0, showMs = 0, showsAhead = true, savesEvery = 1e9, sleeps, failsAt } = {},
  ) {
    const row = { position: 0, frames: [], effects: [] };
    rows.set(id, row);
    const world = { row, stepMs, frame: 0, batches: [], shown: [], answers: [], saves: [], early: [] };
    const output = (list, frame) => () => {
      list.push(frame);
      if (frame > row.position) world.early.push(frame);
    };
    const history = {
      base: { position: 0 },
      settled() {},
      async add(draft) {
        const { position, bytes } = await draft();
        world.saves.push({ position, frame: bytes });
        history.base = { position };
        return { tick: bytes };
      },
    };
    const source = {
      nextEntry(from, { ticks }) {
        const count = sleeps ? 1 : world.stepMs > 0 ? Math.min(ticks, 1) : ticks;
        if (count === 0 || world.isPaused) return undefined;
        world.batches.push(count);
        const bytes = Array.from({ length: count }, (_, index) => from + index + 1);
        for (const frame of bytes) {
          if (frame === failsAt) throw new Error('A rule failed');
          holdThread(world.stepMs);
          world.frame++;
          if (frame % 3 === 0) world.owned.gate.hold(output(world.answers, frame));
          if (frame % 5 === 0) world.owned.addEffect({ id: frame });
        }
        return { frames: count, bytes };
      },
      show() {
        holdThread(showMs);
        world.owned.gate.holdWhileAhead(output(world.shown, world.frame));
      },
      canShowAhead: () => showsAhead,
      dueSave: (unsaved) => (unsaved >= savesEvery ? { kind: 'automatic' } : undefined),
      capture() {
        const { frame } = world;
        if (frame > row.position) world.early.push(frame);
        return async () => ({ bytes: frame });
      },
      windUp() {},
    };
    world.owned = new OwnedWorld(new Lease(core, id, () => {}), { history, position: 0 }, source);
    world.owned.start({ sleeps });
    started.push(world.owned);
    return world;
  }
  return { loop, store, listener, addWorld };
}

const roundTrip = (ms) => async (apply) => {
  await after(ms / 2);
  const verdicts = apply();
  await after(ms / 2);
  return verdicts;
};

/** Patches and ticks a second, for each of these worlds. */
async function ratesOf(worlds, seconds = 10) {
  const counts = () => worlds.map(({ shown }) => [shown.length, shown.at(-1)]);
  const [before, from] = [counts(), performance.now()];
  await pass(1000 * seconds);
  const perSecond = (count) => (1000 * count) / (performance.now() - from);
  return counts().map(([patches, ticks], at) => ({
    patches: perSecond(patches - before[at][0]),
    ticks: perSecond(ticks - before[at][1]),
  }));
}

describe('a store that is far or away', () => {
  test.each([2, 60, 250])('a round trip of %i ms costs no tick and no patch', async (ms) => {
    const world = startLoop(roundTrip(ms)).addWorld('a');
    await pass(1000);
    const [{ patches, ticks }] = await ratesOf([world], 30);
    expect(patches).toBeCloseTo(20, 0);
    expect(ticks).toBeCloseTo(20, 0);
    expect(world.early).toEqual([]);
  });

  test('a world that cannot show ahead has one entry in flight, and loses no tick', async () => {
    const world = startLoop(roundTrip(70)).addWorld('a', { showsAhead: false });
    await pass(1000);
    const [{ patches, ticks }] = await ratesOf([world], 30);
    expect(patches).toBeLessThan(1000 / 70 + 0.1);
    expect(ticks).toBeCloseTo(20, 0);
  });

  test('a commit that hangs stops the world soon, which then makes up a few ticks and gives up the rest', async () => {
    const isBack = after(3000);
    const { loop, listener, addWorld } = startLoop((apply) => isBack.then(apply));
    const world = addWorld('a');
    await pass(2000);
    const ahead = world.frame;
    expect(ahead).toBeLessThanOrEqual(IN_FLIGHT.ms / 50 + 1);
    expect([world.shown, loop.waitingForStore]).toEqual([[], true]);
    await pass(1140);
    expect([world.batches.slice(ahead), loop.waitingForStore]).toEqual([[limits.catchUpTicks, 1, 1], false]);
    const dropped = listener.turned.mock.calls.reduce((sum, [turn]) => sum + turn.droppedTicks, 0);
    expect(Math.abs(dropped + world.frame - 3140 / 50)).toBeLessThanOrEqual(1);
  });

  test('a failed write is made again unchanged, and nothing steps meanwhile', async () => {
    const { store, listener, addWorld } = startLoop();
    for (let count = 0; count < 3; count++) store.commit.mockRejectedValueOnce(new Error('No reply'));
    const world = addWorld('a');
    await pass(300);
    expect(store.commit.mock.calls).toEqual(Array(3).fill([[expect.objectContaining({ from: 0, to: 1 })]]));
    expect([world.frame, world.owned.isWaitingForStore]).toEqual([1, true]);
    await pass(100);
    expect([world.shown[0], world.owned.isWaitingForStore]).toEqual([1, false]);
    expect([listener.storeLost.mock.calls.length, listener.storeBack.mock.calls.length]).toEqual([1, 1]);
  });

  test.each([
    ['fails', () => Promise.reject(new Error('Away'))],
    ['hangs', () => new Promise(() => {})],
  ])('a shard that %s pauses only its own worlds', async (_how, away) => {
    const link = async (apply, [{ worldId }]) => (worldId === 'lost' ? away() : apply());
    const { loop, addWorld } = startLoop(link, (id) => id);
    const [lost, calm] = [addWorld('lost'), addWorld('calm')];
    await pass(2000);
    expect((await ratesOf([calm]))[0].patches).toBeCloseTo(20, 0);
    expect(lost.shown).toEqual([]);
    expect([lost, calm].map(({ owned }) => owned.isWaitingForStore)).toEqual([true, false]);
    expect(loop.waitingForStore).toBe(false);
    loop.abandon();
  });

  test('a rule that throws ends its world once the frames before it are stored and shown', async () => {
    const world = startLoop(roundTrip(200)).addWorld('a', { failsAt: 10 });
    await pass(1000);
    expect(await world.owned.ended).toMatchObject({ reason: 'fault' });
    expect([world.row.position, world.shown.at(-1), world.early]).toEqual([9, 9, []]);
  });

  test.each([2, 120])('a store %i ms away that goes back is noticed, and by how much', async (ms) => {
    const world = startLoop(roundTrip(ms)).addWorld('a');
    await pass(2000);
    world.row.position = 7;
    await pass(2000);
    expect(await world.owned.ended).toMatchObject({ reason: 'fenced', lostFrames: world.shown.at(-1) - 7 });
  });

  test('however commits are delayed, lost, overtaken or left unanswered, all is stored once and shown after', async () => {
    const delay = fc.oneof(fc.nat(40), fc.nat(400));
    const fate = fc.record({
      there: delay,
      back: delay,
      outcome: fc.constantFrom(...Array(9).fill('answered'), 'lost', 'unanswered', 'lands late'),
    });
    const kind = fc.record({ showsAhead: fc.boolean(), savesEvery: fc.integer({ min: 3, max: 60 }) });
    const action = fc.tuple(fc.nat(300), fc.nat(3), fc.constantFrom('save', 'pause', 'check'));
    const lists = [
      fc.array(fate, { minLength: 30, maxLength: 80 }),
      fc.array(kind, { minLength: 1, maxLength: 4 }),
      fc.array(action, { minLength: 5, maxLength: 15 }),
    ];
    const property = fc.asyncProperty(...lists, async (fates, kinds, actions) => {
      let sent = 0;
      const link = async (apply) => {
        const { there = 1, back = 1, outcome = 'answered' } = fates[sent++] ?? {};
        await after(there);
        const verdicts = outcome === 'answered' || outcome === 'unanswered' ? apply() : undefined;
        if (outcome === 'lands late') void after(3 * back).then(apply);
        await after(back);
        if (outcome !== 'answered') throw new Error('No reply');
        return verdicts;
      };
      const { addWorld } = startLoop(link, (id) => id % 2);
      const worlds = kinds.map((options, index) => addWorld(index, options));
      const savedTooEarly = [];
      for (const [waitMs, which, what] of actions) {
        await pass(waitMs);
        const world = worlds[which % worlds.length];
        const { frame } = world;
        if (what === 'pause') world.isPaused = !world.isPaused;
        else if (what === 'check') world.owned.hurry({ check: true });
        else
          world.owned.save().then(
            ({ tick }) => tick < frame && savedTooEarly.push(tick),
            () => {},
          );
      }
      let endings;
      for (const { owned } of worlds) owned.close();
      void Promise.all(worlds.map(({ owned }) => owned.ended)).then((all) => (endings = all));
      for (let seconds = 0; !endings && seconds < 100; seconds++) await vi.advanceTimersByTimeAsync(1000);

      expect(endings).toEqual(worlds.map(() => ({ reason: 'closed', saved: true })));
      expect(savedTooEarly).toEqual([]);
      for (const { frame, row, batches, shown, answers, saves, early } of worlds) {
        const frames = Array.from({ length: frame }, (_, index) => index + 1);
        let end = 0;
        expect({ ...row, shown, answers, early }).toEqual({
          position: frame,
          frames,
          effects: frames.filter((each) => each % 5 === 0),
          shown: batches.map((count) => (end += count)),
          answers: frames.filter((each) => each % 3 === 0),
          early: [],
        });
        expect(saves.filter((save) => save.position !== save.frame)).toEqual([]);
      }
    });
    await fc.assert(property.afterEach(endAll), { seed: 16, numRuns: 150 });
  });
});

test('the timings hold worlds that keep their own time', async () => {
  const { listener, addWorld } = startLoop();
  const { owned } = addWorld('a', { sleeps: true, stepMs: 3, showMs: 2 });
  await pass(20);
  owned.hurry();
  await pass(50);
  expect(listener.turned).toHaveBeenCalledWith(
    expect.objectContaining({ worlds: 1, stepMs: 3, publishMs: 2 }),
  );
});

test.each([
  [8, 1],
  [20, 3],
  [240, 12],
])(
  '%i worlds are handed over in %i waves, none of which waits for the last to finish',
  async (count, waves) => {
    const startedAt = [];
    const handOver = () => startedAt.push(performance.now()) && after(1000).then(() => true);
    const handedOver = handOverInWaves(Array(count).fill({ handOver }));
    await pass(500);
    expect([startedAt.length, new Set(startedAt).size]).toEqual([count, waves]);
    await pass(1000);
    expect(await handedOver).toEqual(Array(count).fill(true));
  },
);

describe('a world that overruns', () => {
  test.each([
    [1, { stepMs: 60 }],
    [1, { stepMs: 200 }],
    [1, { stepMs: 900 }],
    [1, { showMs: 200 }],
    [5, { stepMs: 200 }],
    [3, { stepMs: 30 }],
    [15, { stepMs: 8 }],
  ])('%i of %o are slowed, and a calm one keeps its patches and its speed', async (count, costs) => {
    const { addWorld } = startLoop(roundTrip(2));
    const calm = addWorld('calm');
    const slow = Array.from({ length: count }, (_, index) => addWorld(`slow ${index}`, costs));
    await pass(15_000);
    const [rates, ...slowRates] = await ratesOf([calm, ...slow], 30);
    expect(rates.patches).toBeGreaterThan(15);
    expect(rates.ticks).toBeGreaterThan(19.5);
    expect(Math.min(...slowRates.map(({ patches }) => patches))).toBeGreaterThan(0.1);
    expect([calm, ...slow].map(({ owned }) => owned.cost.isSlowed)).toEqual([false, ...slow.map(() => true)]);
  });

  test('is back at full speed once it fits', async () => {
    const { addWorld } = startLoop();
    addWorld('calm');
    const world = addWorld('slow', { stepMs: 200 });
    await pass(5000);
    expect(world.owned.cost.isSlowed).toBe(true);
    world.stepMs = 30;
    await pass(15_000);
    expect((await ratesOf([world]))[0].ticks).toBeGreaterThan(19.5);
    expect(world.owned.cost).toMatchObject({ isSlowed: false, msPerSecond: expect.closeTo(600, -2) });
  });

  test('once is not slowed', async () => {
    const { addWorld } = startLoop();
    addWorld('calm');
    const world = addWorld('spike', { stepMs: 1500 });
    const changed = vi.spyOn(world.owned.cost, 'onSlowedChange');
    while (world.frame === 0) await vi.advanceTimersByTimeAsync(1);
    world.stepMs = 0;
    await pass(5000);
    expect(changed).not.toHaveBeenCalled();
  });
});
