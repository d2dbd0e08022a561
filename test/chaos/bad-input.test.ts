// BAD_INPUTS=100000 npx vitest run bad-input is the long run, and BAD_INPUT_SEED gives another stream.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { capture, seal } from '../../server/define-game/snapshot.ts';
import { games } from '../../server/games/index.ts';
import { writeTide } from '../../server/storage/tide-file.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { badFrames, badRequests } from '../support/bad-input.ts';
import { bareSocket } from '../support/frames.ts';
import { fullArcade, fullIsland } from '../support/fullest.ts';
import { enter, LEDGER, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest, tidekeep } from '../support/serve.ts';

const COUNT = Number(process.env.BAD_INPUTS ?? 2000);
const SEED = Number(process.env.BAD_INPUT_SEED ?? 1);
const SENDERS_PER_WORLD = 4;

/** A server with little memory, and a room whose player buys all along and must notice nothing. */
async function besideAQuietRoom(disturb, expectedLines = /^$/) {
  const server = await serveLedger({
    args: ['--trust-proxy', '--max-load', '100'],
    env: { NODE_OPTIONS: '--max-old-space-size=192' },
  });
  const { session } = await startPlaying(server.url);
  const { roomId } = session.room;
  const bought = [];
  let done = false;
  const shopping = (async () => {
    while (!done) {
      await session.request('buy', `${bought.length}`);
      bought.push(`${bought.length}`);
      await ticksPass(session, 10);
    }
  })();
  // Quotas would refuse most of what follows unread, so it comes from a player who has none.
  const newPlayer = () => guest(server.url, 'Mallory', { adminToken: ADMIN_TOKEN });
  await Promise.all([
    shopping,
    disturb(server, newPlayer).finally(() => {
      done = true;
    }),
  ]);
  expect([await session.request('receipts'), session.room.roomId]).toEqual([bought, roomId]);
  expect(await server.stop()).toBe(0);
  expect(
    server.stderr.split('\n').filter((line) => !expectedLines.test(line) && !/^\{"level":[34]0/.test(line)),
  ).toEqual([]);
  expect(await tidekeep('--games', LEDGER, 'verify', '--store', server.store)).toMatchObject({ status: 0 });
}

/** Sends every frame, joining again when it is put out or is about to be for flooding. Counts its sockets. */
async function sendFrames(url, player, world, frames) {
  let sockets = 0;
  for (let sent = 0; sent < frames.length; sockets++) {
    const { socket, admitted, answer, closed } = bareSocket(
      url,
      await player.reserveSeat(world.id, world.invite),
    );
    await admitted;
    answer();
    let onPong;
    socket.on('pong', () => onPong(true));
    // Each frame waits for a pong, so that none is lost behind one that closed the socket.
    for (
      let open = true, left = limits.messageBurst / 2 - 1;
      open && left > 0 && sent < frames.length;
      left--
    ) {
      socket.send(frames[sent++]);
      socket.ping();
      open = await Promise.race([
        new Promise((resolve) => {
          onPong = resolve;
        }),
        closed.then(() => false),
      ]);
    }
    socket.close();
    await closed;
  }
  return sockets;
}

test(
  'a seeded stream of bad messages and requests fails nothing and disturbs no other room',
  { timeout: 120_000 + COUNT * 10 },
  () =>
    besideAQuietRoom(async ({ url }, newPlayer) => {
      const owner = await newPlayer();
      const worlds = await Promise.all(games.map(({ id }) => owner.createWorld({ game: id, seed: SEED })));
      const { games: listed } = await owner.server();
      const saves = await Promise.all(
        worlds.flatMap(({ id, game }) =>
          listed
            .find((each) => each.id === game)
            .formats.map(async (format) => (await owner.exportWorld(id, format.id)).bytes),
        ),
      );
      const statuses = {};
      const requesting = async () => {
        const requests = fc.sample(badRequests(games, saves), { seed: SEED, numRuns: COUNT / 5 });
        for (const [index, { method, path, body, headers }] of requests.entries()) {
          const response = await fetch(url + path.replace('WORLD', worlds[index % worlds.length].id), {
            method,
            body,
            headers: {
              Authorization: `Bearer ${owner.token}`,
              'X-Forwarded-For': `198.51.100.${index % 250}`,
              ...headers,
            },
          });
          const text = await response.text();
          statuses[response.status] = (statuses[response.status] ?? 0) + 1;
          expect(response.status, `seed ${SEED}, request ${index}: ${text}`).toBeLessThan(500);
          if (!response.ok) expect(JSON.parse(text).error.message).toBeTruthy();
        }
      };
      const share = (COUNT * 0.8) / (games.length * SENDERS_PER_WORLD);
      const sending = games.flatMap((game, index) =>
        Array.from({ length: SENDERS_PER_WORLD }, async (_, sender) => {
          const frames = fc.sample(badFrames(game), { seed: SEED * 100 + sender, numRuns: share });
          return sendFrames(url, await newPlayer(), worlds[index], frames);
        }),
      );
      const [, ...sockets] = await Promise.all([requesting(), ...sending]);
      if (process.env.BAD_INPUTS) console.log({ inputs: COUNT, sockets, statuses });
      expect(Object.keys(statuses)).toEqual(expect.arrayContaining(['200', '201', '400', '404', '422']));
      for (const world of worlds) {
        const session = await enter(owner, world);
        await session.resume();
        await ticksPass(session);
      }
    }),
);

// The fullest island's view is over `viewBufferBytes`, and Colyseus says so when it makes its buffer larger.
const BUFFER_GREW = /^$|BUFFER_SIZE|import \{ Encoder \}/;

test('the fullest worlds and the costliest files are taken or refused in a small heap', () =>
  besideAQuietRoom(async (_server, newPlayer) => {
    const owner = await newPlayer();
    const header = { game: 'island', gameVersion: 1, rulesVersion: 1, tick: 0, summary: {} };
    const world = Object.fromEntries(
      Array.from({ length: limits.valuesPerSave - 100 }, (_, n) => [`k${n}`, 0]),
    );
    const json = JSON.stringify({
      format: 'tidekeep',
      formatVersion: 1,
      ...header,
      characters: [],
      paused: false,
      world,
    });
    await expect(owner.importWorld(Buffer.from(json))).rejects.toMatchObject({ code: 'save_invalid' });
    const zeros = await writeTide(header, Buffer.alloc(limits.expandedBytes + 1));
    await expect(owner.importWorld(zeros)).rejects.toMatchObject({ code: 'too_large' });
    for (const [index, state] of [fullIsland(), fullArcade()].entries()) {
      const game = games[index];
      const session = await enter(owner, await owner.importWorld(await seal(game, capture(game, state))));
      await ticksPass(session, 20);
      await session.save();
    }
  }, BUFFER_GREW));
