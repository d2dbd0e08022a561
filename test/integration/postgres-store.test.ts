import { chownSync, copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { openStore } from '../../server/storage/stores/open-store.ts';
import { selfSignedCertificate } from '../support/certificate.ts';
import { startLink } from '../support/link.ts';
import { startPostgres, startStandby } from '../support/postgres.ts';
import { freePort } from '../support/processes.ts';
import {
  chunks,
  openForTest,
  ownedWorld,
  ownerOf,
  playerRecord,
  revision,
  tickWrite,
} from '../support/stored-worlds.ts';

const at = (port, user = 'postgres', rest = 'postgres') => `postgres://${user}@127.0.0.1:${port}/${rest}`;
const isBack = (store) => expect.poll(() => store.readMark('id').then(() => true, String)).toBe(true);
const alertsOf = (store) => store.alerts.map(({ name }) => name);
const unavailable = { code: 'store_unavailable' };
const serving = async (url, options) => (await openForTest(url, options)).enlist({ id: 'one' });

test('processes that start at once make the tables once, and a tool makes none', async () => {
  const postgres = await startPostgres();
  await expect(openStore(postgres.url, { mustExist: true })).rejects.toThrow('There is no store in Postgres');
  const urls = [postgres.url, postgres.url.replace('postgres:', 'postgresql:')];
  const stores = await Promise.all([...urls, ...urls, ...urls].map((url) => openForTest(url)));
  await Promise.all(stores.map((store, i) => store.enlist({ id: `p${i}` })));
  expect(new Set(await Promise.all(stores.map((store) => store.readMark('id')))).size).toBe(1);
  await postgres.sql('update tidekeep.layout set version = 2');
  await expect(openStore(postgres.url)).rejects.toThrow('layout version 2, and this release knows version 1');
});

test('a role needs only a schema of its own, a backup only the right to read, and names a database in UTF8', async () => {
  const postgres = await startPostgres();
  await postgres.sql('create role game login; create role reader login in role pg_read_all_data');
  await expect(openStore(at(postgres.port, 'game'))).rejects.toThrow(
    'permission denied for database postgres',
  );
  await postgres.sql('create schema tidekeep authorization game');
  const store = await openForTest(at(postgres.port, 'game'));
  await store.enlist({ id: 'one' });
  await ownedWorld(store, 'w');
  const reader = await openForTest(at(postgres.port, 'reader'), { mustExist: true });
  expect((await reader.readWhole('w')).headBytes).toEqual(revision(1, 0).bytes);
  await postgres.sql(`create database old encoding 'LATIN1' template template0`);
  await expect(openStore(at(postgres.port, 'postgres', 'old'))).rejects.toThrow('its encoding is LATIN1');
});

test('settings that would lose commits are refused by name, and reported if they come later', async () => {
  const unsafe = ['fsync', 'full_page_writes', 'synchronous_commit'];
  const postgres = await startPostgres(Object.fromEntries(unsafe.map((name) => [name, 'off'])));
  await expect(serving(postgres.url)).rejects.toThrow(
    /fsync off.*full_page_writes off.*synchronous_commit off/,
  );
  for (const name of unsafe) await postgres.set(name, 'on');
  await expect(serving(`${postgres.url}?options=-c%20synchronous_commit%3Doff`)).rejects.toThrow(
    'synchronous_commit off',
  );
  await expect(serving(postgres.url, { replicas: 1 })).rejects.toThrow('wait for 0 of the 1 replicas');
  const store = await openForTest(postgres.url);
  await store.enlist({ id: 'one' });
  expect(store.alerts).toEqual([]);
  await postgres.set('fsync', 'off');
  await postgres.set('autovacuum', 'off');
  await expect.poll(() => alertsOf(store)).toEqual(['unsafe_settings', 'no_vacuum']);
});

test('no error and no printed store shows a password', async () => {
  const port = await freePort();
  for (const url of [
    at(port, 'game:s3cret'),
    at(port, 'game', 'db?password=s3cret'),
    at(port, 'game:12/s3cret'),
    at(port, 'game:s3cret#1'),
    at(port, 'game:s3cret?1'),
    at(port, 'game:s3cret%'),
    at(99_999, 'game:s3cret'),
    'postgres://game:s3cret',
    `postgres:/game:s3cret@127.0.0.1:${port}`,
  ]) {
    const error = await openStore(url).catch((cause) => cause);
    expect(error.code).toMatch(/^(bad_request|store_unavailable)$/);
    expect(inspect(error, { depth: 9 })).not.toContain('s3cret');
  }
});

test('it signs in with a password over TLS, and checks the certificate', async () => {
  const postgres = await startPostgres();
  const { key, cert } = selfSignedCertificate();
  const { uid, gid } = statSync(postgres.folder);
  for (const [from, name] of [
    [key, 'server.key'],
    [cert, 'server.crt'],
  ]) {
    copyFileSync(from, join(postgres.folder, name));
    chownSync(join(postgres.folder, name), uid, gid);
  }
  await postgres.sql(`create role game login superuser password 's3cret/@ é'`);
  await postgres.sql(`copy (values ('host all postgres all trust'), ('hostssl all game all scram-sha-256'))
    to '${join(postgres.folder, 'pg_hba.conf')}'`);
  await postgres.set('ssl', 'on');
  const url = (password, query) =>
    at(postgres.port, `game:${encodeURIComponent(password)}`, `postgres?sslmode=verify-full${query}`);
  const trusting = `&sslrootcert=${cert}`;
  await expect(openStore(url('s3cret/@ é', ''))).rejects.toThrow('self-signed certificate');
  const refusal = await openStore(url('s3cret', trusting)).catch((error) => error);
  expect(refusal.message).toContain('password authentication failed');
  await expect(openStore(url('', trusting))).rejects.toThrow('it needs a password');
  const store = await openForTest(url('s3cret/@ é', trusting));
  await ownedWorld(store, 'w');
  expect(inspect([refusal, store, JSON.stringify(store)], { depth: 9 })).not.toContain('s3cret');
});

test('a kill loses no write that was answered, and the store and its bus come back by themselves', async () => {
  // What is not flushed stays in Postgres's memory that long, and so would be lost.
  const postgres = await startPostgres({ wal_writer_delay: '10s' });
  const store = await openForTest(postgres.url);
  const heard = [];
  await store.bus.subscribe('news', (text) => heard.push(text));
  await ownedWorld(store, 'w');
  await Promise.all([0, 1, 2, 3].map((from) => store.commit([tickWrite('w', from)])));
  await postgres.kill();
  await expect(store.commit([tickWrite('w', 4)])).rejects.toMatchObject(unavailable);
  await postgres.start();
  await isBack(store);
  expect((await store.readJournal('w', 0)).chunks).toEqual(chunks(1, 2, 3, 4));
  store.bus.publish('news', 'back');
  await expect.poll(() => heard).toEqual(['back']);
});

test('a silent connection is replaced, and what was stuck in it is never applied', async () => {
  const postgres = await startPostgres();
  const link = await startLink(postgres.port);
  const store = await openForTest(
    `postgres://postgres@127.0.0.1:${link.port},127.0.0.1:${postgres.port}/postgres`,
  );
  link.stall();
  await expect(store.putPlayer({ ...playerRecord('a'), name: 'stale' })).rejects.toThrow('sent nothing');
  await isBack(store);
  await store.putPlayer(playerRecord('a'));
  link.restore();
  const sessions = `select from pg_stat_activity where application_name = 'tidekeep'`;
  await expect.poll(() => postgres.sql(sessions)).toHaveLength(1);
  expect(await store.getPlayer('a')).toEqual(playerRecord('a'));
});

test("a server's lease ends early only once its session has", async () => {
  const postgres = await startPostgres();
  const [server, other] = [await openForTest(postgres.url), await openForTest(postgres.url)];
  await server.enlist({ id: 'one' });
  await other.heartbeat({ id: 'tool' });
  const liveWithoutHeartbeat = async (store) => {
    await postgres.sql(`update tidekeep.leases set renewed_at = now() - interval '0.6 s'`);
    return (await store.listProcesses()).map(({ id }) => id);
  };
  await expect.poll(() => liveWithoutHeartbeat(server)).toEqual(['one', 'tool']);
  await expect.poll(() => liveWithoutHeartbeat(other)).toEqual(['one', 'tool']);
  await server.close();
  await expect.poll(() => liveWithoutHeartbeat(other)).toEqual(['tool']);
});

test('with a replica, a commit is confirmed only once the replica has it, however often it is tried', async () => {
  const primary = await startPostgres();
  const standby = await startStandby(primary);
  await expect(openStore(standby.url)).rejects.toThrow('it is a standby');
  await expect(serving(primary.url)).rejects.toThrow('a replica that commits do not wait for');
  await serving(primary.url, { replicas: 0 });
  await primary.set('synchronous_standby_names', '*');
  await expect(serving(`${primary.url}?options=-c%20synchronous_commit%3Dlocal`)).rejects.toThrow(
    'synchronous_commit local',
  );
  const both = `postgres://postgres@127.0.0.1:${standby.port},127.0.0.1:${primary.port}/postgres`;
  const store = await openForTest(both);
  await store.enlist({ id: 'one' });
  await ownedWorld(store, 'w');
  await store.commit([tickWrite('w', 0)]);
  const strict = await openForTest(both, { replicas: 1 });
  await strict.enlist({ id: 'strict' });

  // A wait that is cancelled, or whose session is ended, leaves the commit on the primary alone.
  standby.lag();
  const waiting = `from pg_stat_activity where wait_event = 'SyncRep'`;
  const cancelled = store.commit([tickWrite('w', 1)]).catch((error) => error);
  await expect.poll(() => primary.sql(`select pg_cancel_backend(pid) ${waiting}`)).toHaveLength(1);
  expect(await cancelled).toMatchObject(unavailable);
  await expect.poll(() => primary.sql(`select ${waiting} and query like '%flushes%'`)).toHaveLength(1);
  await expect(store.commit([tickWrite('w', 1)])).rejects.toMatchObject(unavailable);
  await standby.kill();
  await expect.poll(() => alertsOf(store)).toEqual(['waiting_for_replica']);

  await primary.kill();
  await standby.start();
  await standby.promote();
  await isBack(store);
  expect(await store.commit([tickWrite('w', 1)])).toEqual(['stored']);
  expect((await store.readJournal('w', 0)).chunks).toEqual(chunks(1, 2));
  expect(alertsOf(store)).toEqual(['no_replica']);
  await isBack(strict);
  await expect(strict.commit([tickWrite('w', 2)])).rejects.toThrow('wait for 0 of the 1 replicas');
});

test('commits do not bloat the table of worlds, and a vacuum lets the journal reuse its space', async () => {
  const postgres = await startPostgres({ autovacuum: 'off' });
  const store = await openForTest(postgres.url);
  const ids = Array.from({ length: 20 }, (_, i) => `w${i}`);
  await Promise.all(ids.map((id) => ownedWorld(store, id)));
  const sizeOf = async (table) =>
    Number((await postgres.sql(`select pg_total_relation_size('tidekeep.${table}') size`))[0].size);
  const sizes = [];
  for (let save = 1; save <= 6; save++) {
    const ticks = Array.from({ length: 200 }, (_, i) => 200 * (save - 1) + i);
    await Promise.all(ticks.map((from) => store.commit(ids.map((id) => tickWrite(id, from)))));
    const pruning = { revisions: [save], journalTo: 200 * save };
    await Promise.all(
      ids.map((id) => store.putRevision(id, ownerOf('one').fence, revision(save + 1, 200 * save), pruning)),
    );
    sizes.push({ worlds: await sizeOf('worlds'), chunks: await sizeOf('chunks') });
    await postgres.sql('vacuum tidekeep.chunks');
  }
  expect(sizes[5].worlds).toBeLessThan(100_000);
  expect(sizes[5].chunks).toBeLessThan(1.2 * sizes[2].chunks);
});
