import { schema, t } from '@colyseus/schema';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { loadWorld } from '../../dist/server/define-game/load-world.js';
import { defineGame } from '../../dist/server/index.js';
import { limits } from '../../shared/protocol/limits.ts';
import { useServer } from '../support/in-process.ts';
import { enter, next, ticksPass } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const Inner = schema({ text: t.string() }, 'Inner');
const View = schema(
  { text: t.string(), inner: Inner, list: t.array('string'), byText: t.map('string'), tick: t.uint32() },
  'AtticView',
);

const attic = defineGame({
  id: 'attic',
  allow: { export: true },
  world: z.strictObject({
    tick: z.int(),
    box: z.strictObject({ n: z.int() }),
    text: z.string(),
    byText: z.record(z.string(), z.int()),
    junk: z.array(z.union([z.string(), z.int()])),
  }),
  create: () => ({ tick: 0, box: { n: 0 }, text: '', byText: {}, junk: [] }),
  join() {},
  commands: { raise: z.undefined(), cut: z.string(), bytes: z.int(), values: z.int() },
  handlers: {
    raise({ box }, _input, { emit }) {
      box.n++;
      emit(box);
      return box;
    },
    cut(world, text, { emit }) {
      world.text = `${text.slice(0, -1)}!`;
      world.byText[world.text] = 1;
      emit(world.text);
      return world.text;
    },
    bytes: (world, count) => void world.junk.push('x'.repeat(count)),
    values(world, count) {
      world.junk = world.junk.concat(Array(count).fill(0));
    },
  },
  view: View,
  project({ tick, text }, view) {
    view.tick = tick;
    if (view.text === text) return;
    Object.assign(view, { text, inner: Object.assign(new Inner(), { text }) });
    view.list.push(text);
    view.byText.set(text, text);
  },
});

const here = useServer({ games: [attic], gameModules: undefined });

async function play() {
  const owner = await guest(here.url, 'Ada', { adminToken: ADMIN_TOKEN });
  const world = await owner.createWorld({ game: 'attic' });
  const session = await enter(owner, world);
  const events = [];
  session.on('events', (some) => events.push(...some));
  return { owner, world, session, events };
}

const exported = async (owner, world) =>
  JSON.parse(Buffer.from((await owner.exportWorld(world.id, 'json')).bytes)).world;

test('answers and events show the world as it was when the rule gave them', async () => {
  const { session, events } = await play();
  const boxes = [{ n: 1 }, { n: 2 }, { n: 3 }];
  expect(await Promise.all(boxes.map(() => session.request('raise')))).toEqual(boxes);
  expect(events).toEqual(boxes);
});

// msgpackr writes short and long text in different ways.
test.each([1, 200])('half an emoji after %i letters is U+FFFD wherever it goes', async (letters) => {
  const { owner, world, session, events } = await play();
  const text = `${'a'.repeat(letters)}\ufffd!`;
  expect(await session.request('cut', `${'a'.repeat(letters)}🌊`)).toBe(text);
  expect(events).toEqual([text]);
  await session.save();
  const friend = await enter(await guest(here.url), world);
  for (const { view } of [session, friend])
    expect(view.toJSON()).toMatchObject({
      text,
      inner: { text },
      list: ['', text],
      byText: { [text]: text },
    });
  expect(await exported(owner, world)).toMatchObject({ text, byText: { [text]: 1 } });
  // What a load after a crash would find: the snapshot, and then a hash of the world that was played.
  await expect.poll(() => session.view.tick).toBeGreaterThan(100);
  const loaded = await loadWorld(here.store, attic, await here.store.getWorld(world.id));
  expect([loaded.hashesChecked, loaded.divergedAt]).toEqual([1, undefined]);
});

describe('a rollback', () => {
  test('is told once to each who was playing, and not to whoever comes later', async () => {
    const { owner, world, session } = await play();
    const friend = await enter(await guest(here.url), world);
    const { revision } = await session.save('Before the storm');
    const rejoins = [session, friend].map((each) => next(each, 'rejoined'));
    await owner.rollback(world.id, revision);
    await Promise.all(rejoins);
    const late = await enter(await guest(here.url), world);
    friend.room.connection.close();
    await next(friend, 'rejoined');
    const notice = { code: 'rolled_back', message: 'Ada rolled the world back to Before the storm.' };
    expect([session.notices, friend.notices, late.notices]).toEqual([[notice], [notice], []]);
  });
});

test.each([
  ['bytes', limits.expandedBytes, /16 MiB/],
  ['values', limits.valuesPerSave, /400000/],
])(
  'a world that outgrows the %s of a save is warned of, stops whole, and has a way out',
  async (grow, limit, cause) => {
    const { owner, world, session } = await play();
    const small = await session.save('Small');
    await session.request(grow, Math.round(0.75 * limit));
    const warning = { code: 'too_large', message: expect.stringMatching(cause) };
    await expect.poll(() => session.notices).toEqual([warning]);
    expect(here.logged.filter((line) => line.includes(world.id)).join()).toContain('growing too large');
    expect((await enter(await guest(here.url), world)).character).toBe('p2');

    await session.request(grow, Math.round(0.3 * limit));
    await session.request('raise');
    await expect(session.save()).rejects.toMatchObject(warning);
    await expect.poll(() => session.closedBy).toEqual({ code: 'parked', message: warning.message });
    await owner.changeWorld(world.id, { parked: false });
    await expect(owner.join(world.id)).rejects.toMatchObject({ code: 'parked', message: warning.message });
    expect((await exported(owner, world)).box).toEqual({ n: 1 });
    expect((await owner.exportWorld(world.id)).bytes.length).toBeGreaterThan(0);

    await owner.rollback(world.id, small.revision);
    await ticksPass(await enter(owner, world));
    expect((await owner.history(world.id)).map(({ kind }) => kind)).toContain('kept');
  },
);
