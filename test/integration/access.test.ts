import { pack } from 'msgpackr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TidekeepClient } from '../../client/net/index.ts';
import { LiveWorld } from '../../dist/server/define-game/live-world.js';
import { limits } from '../../shared/protocol/limits.ts';
import { closeCodes } from '../../shared/protocol/room.ts';
import { bareSocket, requestFrame } from '../support/frames.ts';
import { useServer } from '../support/in-process.ts';
import { enter, next } from '../support/ledger.ts';
import { ADMIN_TOKEN, guest } from '../support/serve.ts';

const here = useServer({ trustProxy: true });
let addresses = 0;
const freshAddress = () => ({ 'X-Forwarded-For': `192.0.2.${++addresses}` });
const unlimited = async (name) => {
  const { token, playerId } = await guest(here.url, name, { adminToken: ADMIN_TOKEN });
  return Object.assign(await guest(here.url, name), { token, playerId });
};

async function call(method, path, { token, body, headers } = {}) {
  const response = await fetch(here.url + path, {
    method,
    headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
    body: typeof body === 'object' && !(body instanceof Uint8Array) ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  return { status: response.status, text, error: response.ok ? undefined : JSON.parse(text).error };
}

/** A world with an owner, a member, a bystander who is also a member, a removed member and a stranger. */
async function cast() {
  const names = ['owner', 'member', 'bystander', 'removed', 'stranger'];
  const players = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await unlimited(name)])),
  );
  const world = await players.owner.createWorld({ game: 'ledger' });
  for (const name of ['member', 'bystander', 'removed'])
    await players[name].reserveSeat(world.id, world.invite);
  await players.owner.removeMember(world.id, players.removed.playerId);
  return { ...players, world };
}

describe('who may use each route of a world', () => {
  test.each([
    ['GET', '', 'member'],
    ['GET', '/history', 'member'],
    ['GET', '/export', 'member'],
    ['POST', '/join', 'member'],
    ['PATCH', '', 'owner', { name: 'Mine' }],
    ['POST', '/rollback', 'owner', { revision: 1 }],
    ['POST', '/invite', 'owner'],
    ['DELETE', '/members/BYSTANDER', 'owner'],
    ['POST', '/members/BYSTANDER/handover', 'owner'],
    ['DELETE', '/history/1', 'owner'],
    ['DELETE', '', 'owner'],
  ])('%s %s is for its %s', async (method, rest, role, body) => {
    const { world, owner, member, bystander, removed, stranger } = await cast();
    const session = await enter(owner, world);
    await session.save();
    await session.save();
    const path = `/api/worlds/${world.id}${rest.replace('BYSTANDER', bystander.playerId)}`;
    const stored = async () => [
      (await here.store.getWorld(world.id)).record,
      await here.store.listRevisions(world.id),
    ];
    const before = await stored();
    const refused = [
      [401, {}],
      [401, { token: `${owner.playerId}.guess` }],
      [401, { headers: { 'X-Admin-Token': ADMIN_TOKEN } }],
      [403, stranger],
      [403, { token: stranger.token, headers: { 'X-Admin-Token': ADMIN_TOKEN } }],
      [403, { token: removed.token, body: rest === '/join' ? { invite: world.invite } : body }],
      ...(role === 'owner' ? [[403, member]] : []),
    ];
    for (const [status, caller] of refused) {
      expect(await call(method, path, { body, ...caller })).toMatchObject({
        status,
        error: { code: expect.any(String) },
      });
    }
    expect(await stored()).toEqual(before);
    const allowed = role === 'owner' ? [owner] : [member, owner];
    for (const { token } of allowed)
      expect((await call(method, path, { token, body })).error).toBeUndefined();
  });

  test('a player lists only the worlds that they are a member of', async () => {
    const { world, member, removed, stranger } = await cast();
    expect((await member.listWorlds()).map(({ id }) => id)).toEqual([world.id]);
    expect([await removed.listWorlds(), await stranger.listWorlds()]).toEqual([[], []]);
  });

  test('a scenario needs the admin token, and a wrong token is refused', async () => {
    const { token } = await unlimited('Ada');
    const body = { game: 'ledger', scenario: 'quiet' };
    const statusWith = async (headers) =>
      (await call('POST', '/api/worlds', { token, body, headers })).status;
    expect(await statusWith({})).toBe(403);
    expect(await statusWith({ 'X-Admin-Token': 'guess' })).toBe(403);
    expect(await statusWith({ 'X-Admin-Token': ADMIN_TOKEN })).toBe(201);
  });
});

describe('who may use the admin routes', () => {
  test.each(['/metrics', '/api/ops'])('GET %s is for the admin alone', async (path) => {
    const { owner, member, removed, stranger } = await cast();
    const guesses = [{}, { token: 'guess' }, { headers: { 'X-Admin-Token': 'guess' } }];
    for (const caller of [...guesses, stranger, member, removed, owner])
      expect((await call('GET', path, caller)).status).toBe(403);
    for (const admin of [{ token: ADMIN_TOKEN }, { headers: { 'X-Admin-Token': ADMIN_TOKEN } }])
      expect((await call('GET', path, admin)).status).toBe(200);
  });
});

describe('who may send each message of a room', () => {
  test.each([['buy', 'hat'], ['pause'], ['resume'], ['save']])(
    '%s is for every member, and nobody else',
    async (type, input) => {
      const { world, owner, member, bystander, removed, stranger } = await cast();
      const outsiders = [
        ['unauthorized', new TidekeepClient({ url: here.url })],
        ['unauthorized', new TidekeepClient({ url: here.url, adminToken: ADMIN_TOKEN })],
        ['forbidden', new TidekeepClient({ url: here.url, token: stranger.token, adminToken: ADMIN_TOKEN })],
        ['forbidden', stranger],
        ['forbidden', removed],
      ];
      for (const [code, outsider] of outsiders)
        await expect(outsider.join(world.id, world.invite)).rejects.toMatchObject({ code });
      const sessions = [await enter(owner, world), await enter(member, world)];

      // One who is removed while connected, and keeps the socket open by not reading that it is closed.
      const late = bareSocket(here.url, await bystander.reserveSeat(world.id));
      await late.admitted;
      late.answer();
      late.socket.pause();
      await owner.removeMember(world.id, bystander.playerId);
      const spies = ['request', 'save'].map((name) => vi.spyOn(LiveWorld.prototype, name));
      onTestFinished(() => vi.restoreAllMocks());
      late.socket.send(requestFrame(1, type, pack(input)));
      late.socket.resume();
      expect(await late.closed).toBe(closeCodes.removed);
      for (const session of sessions) await session.room.request(type, input);
      expect(spies.flatMap((spy) => spy.mock.calls)).toHaveLength(sessions.length);
    },
  );
});

describe('invites', () => {
  test('a replaced invite lets nobody new in, and members stay', async () => {
    const { world, owner, member, stranger } = await cast();
    const old = (await owner.getWorld(world.id)).invite;
    const { invite } = await owner.replaceInvite(world.id);
    await expect(stranger.join(world.id, old)).rejects.toMatchObject({ code: 'forbidden' });
    expect((await enter(member, world, old)).character).toBe('p2');
    expect((await enter(stranger, world, invite)).character).toBe('p4');
  });

  test("a removed member's socket closes, and they do not come back", async () => {
    const { world, owner, member } = await cast();
    const session = await enter(member, world);
    await owner.removeMember(world.id, member.playerId);
    await expect.poll(() => session.closedBy?.code).toBe('removed');
  });

  test("a handover gives a member's character to a new identity, once", async () => {
    const { world, owner, member, stranger, removed } = await cast();
    const old = await enter(member, world);
    await old.request('hold', 1);
    const { invite } = await owner.handOver(world.id, member.playerId);
    const taken = await enter(stranger, world, invite);
    expect(taken.character).toBe('p2');
    expect(taken.view.players.get('p2').x).toBeGreaterThan(0);
    await expect.poll(() => old.link).toBe('closed');
    await expect(removed.join(world.id, invite)).rejects.toMatchObject({ code: 'forbidden' });
    await expect(member.getWorld(world.id)).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('no token or invite is in a log, an export, a view or the stored player', async () => {
    const { world, owner, member } = await cast();
    const { invite } = await owner.getWorld(world.id);
    const handover = (await owner.handOver(world.id, owner.playerId)).invite;
    const session = await enter(member, world, invite);
    const status = next(session, 'status');
    await enter(owner, world, invite);
    const exported = Buffer.from((await owner.exportWorld(world.id, 'json')).bytes).toString();
    const shown = [
      here.logged,
      exported,
      session.view,
      await status,
      await here.store.getPlayer(owner.playerId),
    ];
    const secrets = [owner.token, member.token].map((token) => token.split('.')[1]);
    for (const secret of [...secrets, invite, handover, ADMIN_TOKEN])
      expect(JSON.stringify(shown)).not.toContain(secret);
    const told = JSON.stringify([await member.getWorld(world.id), await member.history(world.id)]);
    for (const secret of [...secrets, handover, 'Hash']) expect(told).not.toContain(secret);
  });
});

describe('bad requests', () => {
  test.each([
    ['/api/players', '{"name":', 400, /cannot be read/],
    ['/api/players', {}, 400, /name/],
    ['/api/players', { name: '   ' }, 400, /must not be empty/],
    ['/api/players', { name: 'two\nlines' }, 400, /one line/],
    ['/api/players', '{"name":"\\ud800"}', 400, /well-formed/],
    ['/api/players', { name: 'x'.repeat(limits.playerNameLength + 1) }, 400, /at most/],
    ['/api/players', { name: 'x'.repeat(limits.jsonBodyBytes) }, 413, /limit/],
    ['/api/worlds', { game: 'chess' }, 400, /ledger/],
    ['/api/worlds', { game: 'ledger', options: { noets: 1 } }, 400, /noets/],
    ['/api/worlds/import', new Uint8Array(limits.importBytes + 1), 413, /limit/],
    ['/api/worlds/%E0%A4/join', {}, 400, /malformed/],
    ['/api/worlds/no%20such*id/join', {}, 404, /no such world/],
    ['/api/nothing', {}, 404, /no such route/],
  ])('POST %s with bad input #%# names the cause', async (path, body, status, message) => {
    const player = await unlimited('Ada');
    const answer = await call('POST', path, { token: player.token, body });
    expect(answer).toMatchObject({ status, error: { message: expect.stringMatching(message) } });
    expect(await player.listWorlds()).toEqual([]);
  });

  test('a name stays text, in any script, also as the name of a download', async () => {
    const name = '<b>"島"</b>/../👩‍👩‍👧 جزيرة';
    const owner = await unlimited(name);
    const world = await owner.createWorld({ game: 'ledger', name });
    expect((await enter(owner, world)).view.players.get('p1').name).toBe(name);
    const { fileName, bytes } = await owner.exportWorld(world.id);
    expect(fileName).toMatch(/^[^/"<>]*島[^/"<>]*\.tide$/);
    expect((await owner.importWorld(bytes)).name).toBe(name);
  });
});

describe('quotas', () => {
  test('new players are limited for each address behind the proxy, and not for an admin', async () => {
    const headers = freshAddress();
    const create = async (extra) =>
      (await call('POST', '/api/players', { body: { name: 'A' }, headers: extra })).status;
    const statuses = await Promise.all(
      Array.from({ length: limits.newPlayersPerAddressPerHour + 1 }, () => create(headers)),
    );
    expect(statuses.filter((status) => status !== 201)).toEqual([429]);
    expect(await create({ 'X-Forwarded-For': `198.51.100.1, ${headers['X-Forwarded-For']}` })).toBe(429);
    expect(await create(freshAddress())).toBe(201);
    expect(await create({ ...headers, 'X-Admin-Token': ADMIN_TOKEN })).toBe(201);
  });

  test("a player's worlds and an address's sockets are limited", async () => {
    const [owner, friend] = [await guest(here.url), await guest(here.url)];
    const worlds = [];
    while (worlds.length < limits.worldsPerPlayer) worlds.push(await owner.createWorld({ game: 'ledger' }));
    await expect(owner.createWorld({ game: 'ledger' })).rejects.toMatchObject({ code: 'quota' });
    const places = [owner, friend].flatMap((player) => worlds.map((world) => [player, world]));
    const [first] = await Promise.all(
      places.slice(0, limits.socketsPerAddress).map((place) => enter(...place)),
    );
    await expect(enter(...places.at(-1))).rejects.toMatchObject({ code: 'quota' });
    first.leave();
    await expect.poll(() => enter(...places.at(-1)).then(() => true)).toBe(true);
  });

  test('named saves are capped until one is deleted', async () => {
    const owner = await unlimited('Ada');
    const world = await owner.createWorld({ game: 'ledger' });
    const session = await enter(owner, world);
    const [first] = await Promise.all(
      Array.from({ length: limits.namedSavesPerWorld }, (_, n) => session.save(`${n}`)),
    );
    await expect(session.save('One more')).rejects.toMatchObject({ code: 'quota' });
    await session.save();
    await owner.deleteRevision(world.id, first.revision);
    await session.save('One more');
  });
});
