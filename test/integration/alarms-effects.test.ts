import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { DAY_MS } from '../../shared/protocol/time.ts';
import { clerk, fast, odd, slow } from '../support/clerk-game.mjs';
import { useServer } from '../support/in-process.ts';
import { ADMIN_TOKEN } from '../support/serve.ts';

const RATES = [1, 7, 60];
const tries = [];
const mailing = [];
let isReceiverDown = false;
const context = useServer({
  games: [clerk, slow, odd, fast],
  gameModules: [new URL('../support/clerk-game.mjs', import.meta.url)],
  identify: (token) => ({ id: `account/${token}`, name: token }),
  effects: {
    mail: () => new Promise((resolve) => mailing.push(resolve)),
    pay(payload, info) {
      tries.push({ ...payload, ...info });
      if (isReceiverDown) throw new Error('<the bank is shut>');
    },
  },
});

const as = (token) => new TidekeepClient({ url: context.url, token, adminToken: ADMIN_TOKEN });
const paidIn = (id) => tries.filter(({ worldId }) => worldId === id);
const logOf = async (id) => (await context.server.worlds.read(id)).world.log;
const unloaded = (id) => expect.poll(async () => (await context.store.getWorld(id)).owner).toBeUndefined();
const noEffectWaits = () => expect.poll(() => context.store.readTasks('effect')).toEqual([]);
const create = async (game = 'clerk') =>
  (
    await context.server.worlds.create({
      game,
      accounts: [{ id: 'account/ann', name: 'ann' }],
      owner: 'account/ann',
    })
  ).id;

async function enter(id, token = 'ann') {
  const session = await as(token).join(id);
  onTestFinished(() => session.leave());
  return session;
}

describe('server code', () => {
  test('makes a world for accounts, which only they can enter, and whose rules know them', async () => {
    const { worlds } = context.server;
    const accounts = ['ann', 'ben'].map((name) => ({ id: `account/${name}`, name }));
    const wanted = { game: 'clerk', accounts, id: 'final-1' };
    const made = await worlds.create(wanted);
    expect(await worlds.create(wanted)).toMatchObject({ id: 'final-1', createdAt: made.createdAt });
    await expect(as('eve').join('final-1')).rejects.toMatchObject({ code: 'forbidden' });
    const ben = await enter('final-1', 'ben');
    await ben.request('whoAmI');
    await ben.request('roll');
    expect(await worlds.read('final-1')).toMatchObject({
      world: { log: ['account/ben', ben.view.log[1]] },
      members: [
        { character: 'p1', account: 'account/ann', present: false },
        { character: 'p2', account: 'account/ben', present: true },
      ],
    });
  });

  test('sends commands that no client can, whether or not the world is loaded', async () => {
    const { worlds } = context.server;
    const id = await create();
    const gifts = Array.from({ length: 20 }, (_, index) => `gift ${index}`);
    const answers = await Promise.all(gifts.map((gift) => worlds.send(id, 'grant', gift)));
    expect(await logOf(id)).toEqual(
      gifts.toSorted((a, b) => answers[gifts.indexOf(a)] - answers[gifts.indexOf(b)]),
    );
    await unloaded(id);
    const ann = await enter(id);
    await expect(worlds.send(id, 'grant', '')).rejects.toMatchObject({ code: 'no_gift' });
    await expect(worlds.send(id, 'grant', 5)).rejects.toMatchObject({ code: 'bad_request' });
    await expect(worlds.send('none', 'grant', 'x')).rejects.toMatchObject({ code: 'not_found' });
    for (const type of ['grant', '@server']) {
      await expect(ann.request(type, ['grant', 'forged'])).rejects.toThrow();
      await expect.poll(() => ann.link).toBe('connected');
    }
    expect(await worlds.send(id, 'grant', 'last')).toBe(21);
  });
});

test('a private event goes down one socket', async () => {
  const accounts = ['ann', 'ben'].map((name) => ({ id: `account/${name}`, name }));
  const { id } = await context.server.worlds.create({ game: 'clerk', accounts });
  const sessions = [await enter(id), await enter(id, 'ben')];
  const heard = sessions.map(() => []);
  for (const [index, session] of sessions.entries())
    session.on('events', (events) => heard[index].push(...events));
  await sessions[0].request('whisper', 'p2');
  await expect
    .poll(() => heard.map((events) => events.join(' ')))
    .toEqual(['before after', 'before secret after']);
});

describe('tick rates', () => {
  test.each(RATES)('a world of %i a second ticks no faster, and saves with its rate', async (rate) => {
    const id = await create(`clerk-${rate}`);
    const started = performance.now();
    const ann = await enter(id);
    ann.send('whoAmI');
    const { revision } = await ann.save();
    await expect.poll(() => ann.view.tick).toBeGreaterThan(rate / 2);
    const { tick } = ann.view;
    expect(tick).toBeLessThanOrEqual(((performance.now() - started) / 1000) * rate + 1);
    const revisions = await context.store.listRevisions(id);
    expect(revisions.find((info) => info.revision === revision).tickRate).toBe(rate);
    expect(await logOf(id)).toEqual(['account/ann']);
  });

  test('an idle game of turns writes nothing, even with an alarm waiting', async () => {
    const id = await create();
    const ann = await enter(id);
    await ann.request('set', ['bell', DAY_MS]);
    const commit = vi.spyOn(context.store, 'commit');
    onTestFinished(() => commit.mockRestore());
    const writes = () => commit.mock.calls.flatMap(([all]) => all).filter(({ worldId }) => worldId === id);
    await expect.poll(() => writes().length).toBeGreaterThan(2);
    expect(writes().filter(({ from, to, bytes, tasks }) => from !== to || bytes || tasks)).toEqual([]);
    expect(ann.view.tick).toBe(0);
  });
});

describe('an alarm', () => {
  test('runs once and on time, in a loaded world and in one that nobody is in', async () => {
    const id = await create();
    const ann = await enter(id);
    const setAt = Date.now();
    await ann.request('set', ['bell', 100]);
    await expect.poll(() => [...ann.view.log]).toEqual(['bell']);
    expect(Date.now() - setAt).toBeGreaterThanOrEqual(100);
    await ann.request('set', ['gong', DAY_MS]);
    await ann.request('set', ['gong', 800]);
    ann.leave();
    await expect.poll(() => paidIn(id).map((each) => each.for)).toEqual(['bell', 'gong']);
    await unloaded(id);
    expect(await logOf(id)).toEqual(['bell', 'gong']);
    await expect.poll(() => context.store.readTasks('wake', [id])).toEqual([]);
  });

  test('that was put off wakes its world early at worst, and then waits', async () => {
    const id = await create();
    const ann = await enter(id);
    await ann.request('set', ['bell', 1000]);
    await ann.request('set', ['bell', 1500]);
    const { alarms } = await context.server.worlds.read(id);
    ann.leave();
    await expect.poll(() => paidIn(id)).toHaveLength(1);
    expect(Date.now()).toBeGreaterThanOrEqual(alarms.bell);
  });

  test('starts again after a rollback, and in an import once someone comes', async () => {
    const id = await create();
    const ann = await enter(id);
    await ann.request('set', ['bell', 1000]);
    const { revision } = await ann.save('armed');
    const { bytes } = await as('ann').exportWorld(id);
    await ann.request('clear', 'bell');
    ann.leave();
    const copy = await as('ann').importWorld(bytes);
    await sleep(1000);
    const [before, paidBefore] = [Date.now(), paidIn(id).length];
    await as('ann').rollback(id, revision);
    await expect.poll(() => paidIn(id)).toHaveLength(paidBefore + 1);
    expect(Date.now() - before).toBeGreaterThanOrEqual(1000);

    expect(paidIn(copy.id)).toEqual([]);
    const joinedAt = Date.now();
    await enter(copy.id);
    await expect.poll(() => paidIn(copy.id)).toHaveLength(1);
    expect(Date.now() - joinedAt).toBeGreaterThanOrEqual(1000);
  });

  test('that rings again after a rollback asks for its effect under the same key', async () => {
    const id = await create();
    const ann = await enter(id);
    const [, { revision }] = await Promise.all([ann.request('set', ['bell', 1500]), ann.save('armed')]);
    await expect.poll(() => paidIn(id)).toHaveLength(1);
    await noEffectWaits();
    await as('ann').rollback(id, revision);
    await expect.poll(() => paidIn(id)).toHaveLength(2);
    expect(paidIn(id)[1].key).toBe(paidIn(id)[0].key);
  });

  test('that throws parks its own world, and is logged', async () => {
    const id = await create();
    await context.server.worlds.send(id, 'set', ['broken', 0]);
    await expect.poll(async () => (await context.store.getWorld(id)).record.parked).toMatch('parked');
    expect(context.logged.join()).toContain('the alarm is broken');
    await context.store.deleteWorld(id);
  });
});

describe('an effect', () => {
  test('waits for its tick to be stored', async () => {
    const id = await create();
    const ann = await enter(id);
    const commit = vi.spyOn(context.store, 'commit').mockRejectedValue(new Error('away'));
    onTestFinished(() => commit.mockRestore());
    ann.send('effect', ['pay', { for: 'a win' }]);
    await expect.poll(() => commit.mock.calls.length).toBeGreaterThan(4);
    expect(paidIn(id)).toEqual([]);
    commit.mockRestore();
    await expect.poll(() => paidIn(id)).toHaveLength(1);
  });

  test('is not run again by a replay, an export, an import, a rollback or its undoing', async () => {
    const id = await create();
    const ann = await enter(id);
    const before = await ann.save('before');
    await ann.request('effect', ['pay', { for: 'one win' }]);
    await logOf(id);
    const copy = await as('ann').importWorld((await as('ann').exportWorld(id)).bytes);
    await (await enter(copy.id)).request('roll');
    const { undo } = await as('ann').rollback(id, before.revision);
    await as('ann').rollback(id, undo);
    await context.server.worlds.send(id, 'pay', 'another');
    await noEffectWaits();
    expect([paidIn(id).map((each) => each.for), paidIn(copy.id)]).toEqual([['one win', 'another'], []]);
    expect(paidIn(id)[0].key).not.toBe(paidIn(id)[1].key);
  });

  test('whose receiver hangs holds up none of another name', async () => {
    const id = await create();
    const ann = await enter(id);
    await Promise.all(Array.from({ length: 70 }, () => ann.request('effect', ['mail', null])));
    await ann.request('effect', ['pay', { for: 'a win' }]);
    await expect.poll(() => paidIn(id)).toHaveLength(1);
    expect(mailing).toHaveLength(64);
    for (const finish of mailing.splice(0)) finish();
    await expect.poll(() => mailing).toHaveLength(6);
    for (const finish of mailing) finish();
    await noEffectWaits();
  });

  test('that fails is shown to the operator, and tried with one key until it succeeds, though its world is gone', async () => {
    const id = await create();
    isReceiverDown = true;
    onTestFinished(() => {
      isReceiverDown = false;
    });
    await (await enter(id)).request('end');
    await expect.poll(() => context.store.getWorld(id)).toBeUndefined();
    const failing = async () => (await as('ann').ops()).processes[0].failingEffects;
    await expect.poll(failing).toMatchObject({
      count: 1,
      oldest: [{ name: 'pay', worldId: id, error: '<the bank is shut>', key: paidIn(id)[0].key }],
    });
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    expect(await (await fetch(`${context.url}/metrics`, { headers })).text()).toContain(
      'tidekeep_failing_effects 1',
    );
    expect(context.logged.join()).toContain('an effect keeps failing');
    isReceiverDown = false;
    await noEffectWaits();
    expect(await failing()).toBeUndefined();
    expect(new Set(paidIn(id).map(({ key }) => key)).size).toBe(1);
  });
});
