import { expect, test } from 'vitest';
import { droppedSince, lostProcesses } from '../../client/console/overview/figures.ts';
import { scan } from '../../server/console/search.ts';
import { stateLevel } from '../../server/console/state-level.ts';
import { tryDecodePlayer } from '../../server/storage/stores/decode.ts';
import { lookInto } from '../support/ledger.ts';
import { scratchFolder } from '../support/processes.ts';

test("a search gives each match once, across its own pages and the store's", async () => {
  const store = await lookInto(scratchFolder());
  const players = Array.from({ length: 2500 }, (_, at) => ({
    id: `p${at}`,
    name: at % 7 === 0 ? `Straße "${at}"` : 'Other',
    tokenHash: 'strasse',
    createdAt: 0,
  }));
  await Promise.all(players.map((player) => store.putPlayer(player)));
  const found = [];
  let cursor;
  do {
    const query = {
      search: 'STRASSE',
      limit: 100,
      cursor,
      decode: tryDecodePlayer,
      textsOf: ({ name }) => [name],
    };
    const { rows, next } = await scan(store, 'player', query);
    found.push(...rows.map(({ id }) => id));
    cursor = next;
  } while (cursor);
  expect(found.sort()).toEqual(players.flatMap(({ id, name }) => (name === 'Other' ? [] : id)).sort());
});

test('a state with cycles, maps and long values is shown a level at a time', () => {
  const state = {
    byObject: new Map([[{}, new Set(['a'])]]),
    bytes: new Uint8Array(500),
    text: 'x'.repeat(1e6),
  };
  state.self = state;
  expect(JSON.stringify(stateLevel(state, {})).length).toBeLessThan(5000);
  expect(stateLevel(state, { path: ['self', 'self', 'byObject', '#0'] }).entries).toEqual([
    { key: '0', text: "'a'" },
  ]);
  expect(stateLevel(state, { path: ['bytes'], offset: 450 })).toMatchObject({
    size: 500,
    entries: { length: 50 },
  });
  expect(() => stateLevel(state, { path: ['text', 'text'] })).toThrow('no text.text');
});

const poll = (at, ...processes) => ({ at, info: { processes, store: {} } });

test('the plot of dropped ticks misses none while the server does not answer', () => {
  const dropped = (...totals) => poll(0, ...totals.map((droppedTicks, id) => ({ id, droppedTicks })));
  const polls = [dropped(7), dropped(9), { at: 0 }, dropped(69, 5), dropped(68, 6), dropped(69)];
  expect(droppedSince(polls)).toEqual([0, 2, null, 60, 1, 0]);
});

test('a process that vanishes is named for a minute, unless it said that it was stopping', () => {
  const first = poll(0, { id: 'frozen', state: 'open' }, { id: 'stopped', state: 'stopping' });
  expect(lostProcesses([first, poll(3000)])).toEqual(['frozen']);
  expect(lostProcesses([first, poll(61_000)])).toEqual([]);
});
