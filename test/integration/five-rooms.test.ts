import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { StateView, schema, t } from '@colyseus/schema';
import { ColyseusTestServer } from '@colyseus/testing';
import { defineServer, logger, matchMaker } from 'colyseus';
import { SavedRoom } from 'tidekeep';
import { checkRestarts } from 'tidekeep/testing';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { freePort, scratchFolder } from '../support/processes.ts';
import { classIn, joinRoom, rooms } from '../support/rooms/index.mjs';

const server = defineServer({ rooms: {}, greet: false, gracefullyShutdown: false });
let colyseus;

beforeAll(async () => {
  await server.listen(await freePort(), '127.0.0.1');
  colyseus = new ColyseusTestServer(server);
  vi.stubEnv('STORE', mkdtempSync(join(tmpdir(), 'tidekeep-')));
});
afterEach(() => colyseus.cleanup());
afterAll(async () => {
  await server.gracefullyShutdown(false);
  rmSync(process.env.STORE, { recursive: true });
});

/** The room as it was before it was adopted. It is put where it could not even import Tidekeep. */
function plainCopy({ source, adoption }) {
  const [path, folder] = [fileURLToPath(source), scratchFolder()];
  cpSync(dirname(path), folder, { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  let text = readFileSync(path, 'utf8');
  for (const [was, is] of adoption) {
    expect(text).toContain(is);
    text = text.replace(is, was);
  }
  expect(text).not.toMatch(/tidekeep|saving|saved|onLoad/i);
  writeFileSync(join(folder, basename(path)), text);
  return join(folder, basename(path));
}

/** Two play until each has seen six moves, while a third comes and goes. */
async function play(name) {
  const { act, counts } = rooms[name];
  const players = [await joinRoom(colyseus.sdk, name, 'ann'), await joinRoom(colyseus.sdk, name, 'bob')];
  await (await joinRoom(colyseus.sdk, name, 'cy')).leave();
  const progress = (room) => {
    const { cards, fired, said, kicks, sown } = counts(room);
    return cards ?? fired ?? said ?? kicks ?? sown;
  };
  for (let round = 1; round <= 6; round++) {
    while (players.some((room) => progress(room) < round)) {
      for (const room of players) await act(room, () => 0.9);
      await sleep(20);
    }
  }
}

describe.each(Object.keys(rooms))('the %s', (name) => {
  test('is played as a plain Colyseus room', async () => {
    server.define(name, await classIn(plainCopy(rooms[name])));
    await play(name);
  });

  test('is the same after a restart at every patch', async () => {
    server.define(name, await classIn(rooms[name].source));
    const { restarts } = await checkRestarts(colyseus, () => play(name));
    expect(restarts).toBeGreaterThan(3);
  });
});

describe('the test kit names', () => {
  const Hand = schema({ cards: t.uint8().default(3), secret: t.string().view() }, 'Hand');
  const State = schema({ hands: t.map(Hand) }, 'State');
  class Sound extends SavedRoom {
    saving = { store: process.env.STORE };
    state = new State();
    scores = { best: [1] };
    onJoin(client) {
      const hand = new Hand({ secret: 'ace' });
      this.state.hands.set('first', hand);
      client.view = new StateView();
      client.view.add(hand);
      this.view = client.view;
      this.scores.best.push(2);
      this.savedClock.setTimeout('endTurn', 60_000, 'first');
    }
    endTurn() {}
  }
  const check = (changes) => {
    server.define('faulty', class extends Sound {});
    Object.assign(matchMaker.getRoomClass('faulty').prototype, changes);
    return checkRestarts(colyseus, async () =>
      (await colyseus.sdk.joinOrCreate('faulty')).waitForInitialState(),
    );
  };

  test('nothing in a sound room, whose clients then reconnect as they did before', async () => {
    server.define('sound', Sound);
    const stock = await colyseus.sdk.create('sound');
    const { maxRetries, minUptime } = stock.reconnection;
    await stock.leave();
    let room;
    await checkRestarts(colyseus, async () => {
      room = await colyseus.sdk.create('sound');
    });
    expect(room.reconnection).toMatchObject({ maxRetries, minUptime });
  });

  test.each([
    [
      /this\.state\.hands\.get\("first"\), in the view this\.view, was visible, and is missing/,
      (room) => room.view.remove(room.state.hands.get('first')),
    ],
    [/this\.scores\.best\[1\] was 2, and is missing/, (room) => room.scores.best.pop()],
    [
      /this\.state\.hands\.get\("first"\)\.cards was 3, and is 0/,
      (room) => room.state.hands.get('first').assign({ cards: 0 }),
    ],
    [
      /the timer endTurn\("first"\) was due in \d+ ms, and is due in 9 ms/,
      (room) => room.savedClock.setTimeout('endTurn', 9, 'first'),
    ],
  ])('what an onLoad has spoilt: %s', (message, spoil) =>
    expect(
      check({
        onLoad() {
          spoil(this);
        },
      }),
    ).rejects.toThrow(message),
  );

  test('a closure that would be lost, even in production', async () => {
    vi.stubEnv('NODE_ENV', 'production');
    vi.spyOn(logger, 'error').mockImplementation(() => {});
    const onJoin = function () {
      this.clock.setTimeout(() => {}, 60_000);
    };
    await expect(check({ onJoin })).rejects.toThrow(
      /a timer on this.clock cannot be saved \(.*five-rooms.test.ts:\d+/,
    );
  });

  test('a test that joins no room', () =>
    expect(checkRestarts(colyseus, () => {})).rejects.toThrow('No room was restarted'));
});
