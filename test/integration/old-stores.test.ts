// Each folder of test/fixtures/stores is what a release left when it was killed in mid-play. They are never
// changed. To add this release's: RECORD_STORES=<new folder's name> npx vitest run old-stores
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { enter, serveLedger, startPlaying, ticksPass } from '../support/ledger.ts';
import { scratchFolder } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { guest, tidekeep } from '../support/serve.ts';
import { openForTest } from '../support/stored-worlds.ts';

const FIXTURES = fileURLToPath(new URL('../fixtures/stores', import.meta.url));
const RECEIPTS = ['in a save', 'in the journal'];

async function playAndKill(store) {
  const server = await serveLedger({ store });
  const { owner, world, session } = await startPlaying(server.url);
  await session.request('buy', RECEIPTS[0]);
  await session.save('Named');
  await session.request('buy', RECEIPTS[1]);
  await server.stop('SIGKILL');
  return { token: owner.token, id: world.id, invite: world.invite, character: session.character };
}

async function record(folder) {
  mkdirSync(folder);
  const [embedded, redis] = [scratchFolder(), await startRedis()];
  const keys = { lmdb: await playAndKill(embedded), redis: await playAndKill(redis.url) };
  writeFileSync(join(folder, 'keys.json'), `${JSON.stringify(keys, null, 2)}\n`);
  writeFileSync(join(folder, 'worlds.mdb.gz'), gzipSync(readFileSync(join(embedded, 'worlds.mdb'))));
  copyFileSync(join(embedded, 'layout-version'), join(folder, 'layout-version'));
  await tidekeep('backup', join(folder, 'lmdb.backup'), '--store', embedded);
  const operator = new Redis(redis.url);
  await operator.save().finally(() => operator.disconnect());
  copyFileSync(join(redis.folder, 'dump.rdb'), join(folder, 'dump.rdb'));
}

async function playsOn(store, { token, character, ...world }) {
  const { head, position } = await (await openForTest(store)).getWorld(world.id);
  expect(position).toBeGreaterThan(head.position);
  const { url } = await serveLedger({ store, args: ['--allow-unsafe-redis'] });
  const owner = new TidekeepClient({ url, token });
  expect((await owner.listWorlds()).map(({ id }) => id)).toEqual([world.id]);
  expect((await owner.history(world.id)).map(({ name }) => name)).toContain('Named');
  const session = await enter(owner, { id: world.id });
  expect([session.character, await session.request('receipts')]).toEqual([character, RECEIPTS]);
  await ticksPass(await enter(await guest(url), world));
}

const { RECORD_STORES } = process.env;
if (RECORD_STORES) test('records this release', () => record(join(FIXTURES, RECORD_STORES)));

describe.each(readdirSync(FIXTURES).concat(RECORD_STORES ?? []))(
  'play goes on from release %s',
  (release) => {
    const fixture = (name) => join(FIXTURES, release, name);
    const keys = () => JSON.parse(readFileSync(fixture('keys.json'), 'utf8'));

    test('on LMDB', async () => {
      const folder = scratchFolder();
      writeFileSync(join(folder, 'worlds.mdb'), gunzipSync(readFileSync(fixture('worlds.mdb.gz'))));
      copyFileSync(fixture('layout-version'), join(folder, 'layout-version'));
      await playsOn(folder, keys().lmdb);
    });

    test('on Redis', async () => {
      const folder = scratchFolder();
      copyFileSync(fixture('dump.rdb'), join(folder, 'dump.rdb'));
      // With an append-only file Redis would not read the dump.
      await playsOn((await startRedis('--dir', folder, '--appendonly', 'no')).url, keys().redis);
    });

    test('by way of its backup', async () => {
      const folder = scratchFolder();
      expect(await tidekeep('restore', fixture('lmdb.backup'), '--store', folder)).toMatchObject({
        status: 0,
      });
      await playsOn(folder, keys().lmdb);
    });
  },
);
