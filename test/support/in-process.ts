import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ColyseusTestServer } from '@colyseus/testing';
import { pino } from 'pino';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { createServer } from '../../dist/server/index.js';
import { ledger } from './ledger-game.mjs';
import { ADMIN_TOKEN } from './serve.ts';

/** One server in the test's own process for a whole file, so that tests can reach its rooms. */
export function useServer(options = {}) {
  const context = { logged: [] };
  let folder;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tidekeep-'));
    const log = pino({ level: 'debug' }, { write: (line) => context.logged.push(line) });
    const settings = { store: folder, port: 0, adminToken: ADMIN_TOKEN, handleSignals: false, log };
    const gameModules = [new URL('./ledger-game.mjs', import.meta.url)];
    context.server = await createServer({ games: [ledger], gameModules, ...settings, ...options });
    context.url = `http://127.0.0.1:${context.server.port}`;
    context.folder = folder;
    context.store = context.server.host.store;
    context.colyseus = new ColyseusTestServer(
      Object.assign(context.server.colyseus, { port: context.server.port }),
    );
  });
  afterAll(async () => {
    await context.server.stop();
    rmSync(folder, { recursive: true });
  });

  /** Joins with the bare SDK. `room` is the server's side and `client` the SDK's. */
  context.connect = async (player, world) => {
    const seat = await player.reserveSeat(world.id, world.invite);
    const client = await context.colyseus.sdk.consumeSeatReservation(seat);
    client.reconnection.enabled = false;
    client.onMessage('*', () => {});
    const closed = new Promise((resolve) => client.onLeave(resolve));
    onTestFinished(() => client.connection.close());
    const welcome = await client.waitForMessage('welcome', 30_000);
    return { client, closed, welcome, room: context.colyseus.getRoomById(seat.roomId) };
  };
  return context;
}
