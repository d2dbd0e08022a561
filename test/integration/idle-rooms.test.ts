import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { SocketWriter } from '../../dist/server/colyseus/socket-writer.js';
import { SILENCE_MS } from '../../shared/protocol/time.ts';
import { useServer } from '../support/in-process.ts';
import { next } from '../support/ledger.ts';
import { ownTable, serveLounge, stranger } from '../support/lounge.ts';
import { games } from '../support/lounge-games.mjs';

const server = useServer({ games, gameModules: undefined });

test('an idle world of turns sends nothing, reads nothing, and keeps its client', async () => {
  const { session } = await stranger(server.url, ownTable());
  // Most frames go past the stream, which does not count them.
  const { mock: writes } = vi.spyOn(SocketWriter.prototype, 'write');
  await session.request('say');
  expect(writes.calls).not.toEqual([]);
  const { room } = session;
  const [{ ref: socket }] = server.colyseus.getRoomById(room.roomId).clients;
  const traffic = () => [writes.calls.length, socket._socket.bytesWritten, socket._socket.bytesRead];
  const before = traffic();
  const calls = ['getWorld', 'updateWorld', 'putRevision'].map((name) => vi.spyOn(server.store, name));
  // Only time can show that nothing happens. This is longer than a ticking room may be silent.
  await sleep(SILENCE_MS + 1200);
  expect(traffic()).toEqual(before);
  expect(calls.flatMap(({ mock }) => mock.calls)).toEqual([]);
  expect(session.room).toBe(room);
});

test('a command to a frozen world of turns is soon followed by a rejoin', async () => {
  const process = await serveLounge();
  const { session } = await stranger(process.url, ownTable());
  process.signal('SIGSTOP');
  const link = next(session, 'link');
  session.send('say');
  expect(await link).toBe('rejoining');
  process.signal('SIGCONT');
  await expect.poll(() => session.request('say').catch(() => 0)).toBeGreaterThan(0);
});
