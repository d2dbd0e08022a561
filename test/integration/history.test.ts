import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { limits } from '../../shared/protocol/limits.ts';
import {
  enter,
  LEDGER,
  lookInto,
  next,
  serveLedger,
  startPlaying,
  ticksPass,
  unloaded,
} from '../support/ledger.ts';
import { startLink } from '../support/link.ts';
import { scratchFolder } from '../support/processes.ts';
import { ADMIN_TOKEN, emptyStore, guest, STORE_KINDS, tidekeep } from '../support/serve.ts';
import { contentsOf, flipBit, tamper } from '../support/tamper.ts';

describe.each(STORE_KINDS)('on %s', (kind) => {
  async function playing() {
    const server = await serveLedger({ store: await emptyStore(kind) });
    const cli = (...args) => tidekeep('--games', LEDGER, ...args, '--store', server.store);
    return { server, cli, store: await lookInto(server.store), ...(await startPlaying(server.url)) };
  }

  test('a rollback of a live world can be undone, to the last tick played', async () => {
    const { owner, world, session } = await playing();
    await session.request('buy', 'early');
    const early = await session.save('Early');
    const { tick } = await session.request('buy', 'late');
    const [made] = await Promise.all([owner.rollback(world.id, early.revision), next(session, 'rejoined')]);
    expect(made).toMatchObject({ kind: 'rollback', tick: early.tick });
    expect(await session.request('receipts')).toEqual(['early']);
    const undo = (await owner.history(world.id)).find(({ revision }) => revision === made.revision - 1);
    expect(undo.tick).toBeGreaterThanOrEqual(tick);
    await Promise.all([owner.rollback(world.id, undo.revision), next(session, 'rejoined')]);
    expect(await session.request('receipts')).toEqual(['early', 'late']);
    await expect(owner.rollback(world.id, 999)).rejects.toMatchObject({ code: 'not_found' });
  });

  test('a look at many old saves loses no play, and each rollback says who made it and to what', async () => {
    const { owner, world, session } = await playing();
    const saves = [];
    for (const name of ['A', 'B', 'C', 'D', 'E']) {
      saves.push(await session.save(name));
      await ticksPass(session, 1);
    }
    await session.request('buy', 'furthest');
    session.leave();
    for (const { revision } of saves) await owner.rollback(world.id, revision);
    const history = await owner.history(world.id);
    expect(history.slice(0, 2)).toMatchObject([
      { name: 'Back to E', by: 'Owner', undo: history[1].revision, needed: true },
      { name: 'Before the rollback to E' },
    ]);
    const { revision } = history.find(({ name }) => name === 'Before the rollback to A');
    expect((await owner.rollback(world.id, revision)).name).toMatch(/^Back to \d+:\d\d of play$/);
    expect(await (await enter(owner, world)).request('receipts')).toEqual(['furthest']);
  });

  test('a retry goes to the last checkpoint of this line of play, not to one of a line that was given up', async () => {
    const { owner, world, session } = await playing();
    const rejoined = async (change) => (await Promise.all([change, next(session, 'rejoined')]))[0];
    await session.request('mark', 'Dawn 1');
    const morning = await session.save('Morning');
    await session.request('mark', 'Dawn 2');
    const abandoned = await session.save();
    await rejoined(owner.rollback(world.id, morning.revision));
    await ticksPass(session, abandoned.tick - morning.tick + 2);
    await session.save();
    for (const _ of [1, 2]) expect((await rejoined(owner.retry(world.id))).name).toBe('Back to Dawn 1');
    await rejoined(owner.rollback(world.id, abandoned.revision));
    expect((await owner.retry(world.id)).name).toBe('Back to Dawn 2');
  });

  test('named saves come along in an export, through convert, and into its import', async () => {
    const { server, owner, world, session } = await playing();
    for (const name of ['hat', 'boots']) {
      await session.request('buy', name);
      await session.save(`With ${name}`);
    }
    const named = async (client, id) =>
      (await client.history(id))
        .filter(({ kind }) => kind === 'named')
        .map(({ name, tick, savedAt }) => [name, tick, savedAt]);
    const [tide, json] = ['a.tide', 'b.json'].map((name) => join(scratchFolder(), name));
    writeFileSync(tide, (await owner.exportWorld(world.id)).bytes);
    expect((await tidekeep('--games', LEDGER, 'convert', tide, json)).status).toBe(0);
    const heir = await guest(server.url, 'Heir');
    const copy = await heir.importWorld(readFileSync(json));
    expect([copy.notes, await named(heir, copy.id)]).toEqual([[], await named(owner, world.id)]);
    await heir.rollback(
      copy.id,
      (await heir.history(copy.id)).find(({ name }) => name === 'With hat').revision,
    );
    expect((await heir.retry(copy.id)).name).toBe('Back to With hat');
    expect(await (await enter(heir, copy)).request('receipts')).toEqual(['hat']);
  });

  test('an import whose answer was lost makes no twin when it is sent again', async () => {
    const { server, owner, world } = await playing();
    const { bytes } = await owner.exportWorld(world.id);
    const link = await startLink(server.port);
    const client = new TidekeepClient({ url: `http://127.0.0.1:${link.port}`, token: owner.token });
    link.swallowReplies();
    const lost = client.importWorld(bytes).catch(({ code }) => code);
    await expect.poll(() => link.swallowedBytes).toBeGreaterThan(0);
    link.restore();
    expect(await lost).toBe('unreachable');
    const { id } = await client.importWorld(bytes.slice());
    expect((await owner.listWorlds()).map((each) => each.id).sort()).toEqual([id, world.id].sort());
    expect((await client.importWorld(bytes)).id).not.toBe(id);
  });

  test('a damaged rollback falls back to its source and what was played since, not to what it undid', async () => {
    const { server, store, owner, world, session } = await playing();
    const { revision } = await session.save();
    await session.request('buy', 'undone');
    await Promise.all([owner.rollback(world.id, revision), next(session, 'rejoined')]);
    await session.request('buy', 'since');
    await server.stop('SIGKILL');
    await tamper(store, world.id, ({ revisions }) => flipBit(revisions.at(-1)));
    await Promise.all([next(session, 'rejoined'), serveLedger({ store: server.store, port: server.port })]);
    expect(await session.request('receipts')).toEqual(['since']);
    expect(session.notices).toMatchObject([{ code: 'rolled_back' }, { code: 'fell_back' }]);
  });

  test('history and the journal stay bounded however much is saved, and keep named saves', async () => {
    const { server, store, world } = await playing();
    const session = await enter(await guest(server.url, 'Saver', { adminToken: ADMIN_TOKEN }), world);
    await session.save('Keep me');
    for (let count = 0; count < 20; count++)
      await Promise.all([session.request('mark', `Dawn ${count}`), session.save()]);
    await session.save();
    const { revisions, journal } = await contentsOf(store, world.id);
    const saves = revisions.map(({ info }) => info).filter(({ recording }) => !recording);
    // The save from which the next recording will start stays too, with under a minute of journal.
    const start = saves.find(({ revision }) => revision === saves.at(-1).unrecordedFrom) ?? saves.at(-2);
    const counted = saves.filter((info) => info !== start || saves.slice(-10).includes(info));
    expect(counted).toHaveLength(1 + limits.manualSavesPerWorld + limits.checkpointsPerWorld);
    expect(counted[0].name).toBe('Keep me');
    expect(journal.trimmedTo).toBe(start.position);
    expect(saves.at(-1).position - journal.trimmedTo).toBeLessThan(60 * 20);
  });

  test('an export is of the latest stored tick, and imports as a world in which namesakes get their characters', async () => {
    const { server, owner, world, session } = await playing();
    const friend = await guest(server.url, 'Friend');
    await (await enter(friend, world)).request('buy', 'unsaved');
    const { bytes } = await owner.exportWorld(world.id);
    const copy = await friend.importWorld(bytes);
    expect(copy).toMatchObject({
      ownerId: friend.playerId,
      members: [{ character: 'p2' }],
      summary: { receipts: 1 },
    });
    expect([copy.id, copy.invite]).not.toContain(world.invite);
    expect((await enter(await guest(server.url, 'Newcomer'), copy)).character).toBe('p1');
    await ticksPass(session);
  });

  test('a cut, flipped, foreign or too-new file gets its own error, and nothing stored changes', async () => {
    const { store, owner, world, session } = await playing();
    session.leave();
    await unloaded(store, world);
    const before = await contentsOf(store, world.id);
    const { bytes } = await owner.exportWorld(world.id);
    const [flipped, tooNew] = [{ bytes }, Buffer.from(bytes)];
    flipBit(flipped);
    tooNew.writeUInt16BE(9, 8);
    tooNew.writeUInt32BE(crc32(tooNew.subarray(8, 22)), 22);
    const files = {
      save_cut: bytes.slice(0, -9),
      save_damaged: flipped.bytes,
      save_foreign: Buffer.from('GIF89a'),
      save_too_new: tooNew,
    };
    for (const [code, file] of Object.entries(files))
      await expect(owner.importWorld(file)).rejects.toMatchObject({ code });
    expect([await store.listWorldIds(), await contentsOf(store, world.id)]).toEqual([[world.id], before]);
  });

  test('the CLI lists, exports, imports, verifies and replays beside a running server', async () => {
    const { server, cli, world, session } = await playing();
    await session.request('buy', 'hat');
    await session.save('Hat');
    await session.request('buy', 'unsaved');
    const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
    const file = join(scratchFolder(), 'world.tide');
    const [listed, history, verified, replayed, exported] = await Promise.all([
      cli('worlds', 'list'),
      json('worlds', 'history', world.id),
      json('verify'),
      json('replay', world.id),
      cli('worlds', 'export', world.id, file),
    ]);
    expect(listed.stdout).toMatch(new RegExp(`^ID .*\n${world.id} +ledger +live `));
    expect(history).toMatchObject([{ revision: 2, name: 'Hat' }, { revision: 1 }]);
    expect(verified).toMatchObject([{ id: world.id, ok: true, replayed: true }]);
    expect(replayed).toMatchObject({ fromTick: 0, commands: 3 });
    expect(exported.status).toBe(0);

    const written = readFileSync(file);
    expect(await cli('worlds', 'export', world.id, file)).toMatchObject({ status: 1, stdout: '' });
    expect(readFileSync(file)).toEqual(written);
    const imported = await json('worlds', 'import', file);
    const heir = await guest(server.url, 'Heir');
    expect(await (await enter(heir, imported)).request('receipts')).toEqual(['hat', 'unsaved']);
    expect((await heir.getWorld(imported.id)).ownerId).toBe(heir.playerId);
  });

  test("an owner's link works once, and prune takes only idle worlds", async () => {
    const { server, store, cli, owner, world } = await playing();
    const [, invite] = /#\/join\/\w+\/(\S+)\n$/.exec((await cli('worlds', 'link', world.id)).stdout);
    const [heir, late] = [await guest(server.url), await guest(server.url)];
    expect((await enter(heir, world, invite)).character).toBe('p1');
    await expect(late.join(world.id, invite)).rejects.toMatchObject({ code: 'forbidden' });
    expect(await owner.listWorlds()).toEqual([]);

    const [old, recent] = [
      await heir.createWorld({ game: 'ledger' }),
      await heir.createWorld({ game: 'ledger' }),
    ];
    await tamper(store, old.id, ({ revisions }) => {
      revisions[0].info.savedAt -= 31 * 86_400_000;
    });
    const prune = async (...args) =>
      JSON.parse((await cli('worlds', 'prune', '--idle-days', '30', '--json', ...args)).stdout);
    expect(await prune('--dry-run')).toMatchObject([{ id: old.id }]);
    expect(await heir.listWorlds()).toHaveLength(3);
    expect(await prune()).toMatchObject([{ id: old.id }]);
    expect((await store.listWorldIds()).sort()).toEqual([world.id, recent.id].sort());
  });
});
