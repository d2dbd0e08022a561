import { randomInt } from 'node:crypto';
import { type Request, Router } from 'express';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { type ImportedWorld, NOTES_HEADER } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import type { Player } from '../accounts/players.ts';
import {
  changeWorld,
  createWorld,
  describeWorld,
  importWorld,
  listWorlds,
  worldName,
} from '../accounts/worlds.ts';
import { requireGame } from '../host/define-game.ts';
import type { Host } from '../host/host.ts';
import { loadWorld } from '../host/load-world.ts';
import { createState } from '../host/snapshot.ts';
import type { Ops } from '../ops/ops.ts';
import { validate } from '../persistence/validate.ts';
import { asDownload, writeSave } from '../saves/write-save.ts';
import { fileBody, jsonBody } from './body.ts';
import type { Callers } from './callers.ts';
import { worldAccess } from './world-access.ts';

const newWorld = z.strictObject({
  game: z.string(),
  name: worldName.optional(),
  options: z.unknown().optional(),
  scenario: z.string().optional(),
  seed: z.int32().optional(),
});
const changes = z.strictObject({ name: worldName.optional(), parked: z.literal(false).optional() });
const query = z.object({ format: z.string().default('tide'), fileName: z.string().max(255).default('') });

/** Percent-encodes all but what RFC 8187 allows in a header's file name. */
const headerSafe = (text: string) =>
  encodeURIComponent(text).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

function attachment(fileName: string): string {
  return `attachment; filename="${fileName.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${headerSafe(fileName)}`;
}

/** Proxies and clients refuse long headers, so a long list ends with a count of the rest. */
function notesHeader(notes: readonly string[]): string {
  for (let count = notes.length; ; count = Math.floor(count * 0.9)) {
    const rest =
      count < notes.length ? [`And ${notes.length - count} more, which "tidekeep convert" lists.`] : [];
    const header = headerSafe(JSON.stringify([...notes.slice(0, count), ...rest]));
    if (header.length <= limits.notesHeaderBytes) return header;
  }
}

export function worldRoutes(host: Host, callers: Callers, ops: Ops): Router {
  const { store, games } = host;
  const access = worldAccess(host, callers);

  async function requireRoomFor(player: Player, request: Request): Promise<void> {
    await callers.spend('new worlds', request, player);
    callers.requireCreateKey(request);
    await ops.requireRoomInStore();
    if (player.unlimited) return;
    const owned = (await listWorlds(store, player.id)).filter(({ record }) => record.ownerId === player.id);
    if (owned.length >= limits.worldsPerPlayer) {
      throw new TidekeepError('quota', `You have ${limits.worldsPerPlayer} worlds. Delete one first`);
    }
  }

  return Router()
    .get('/', async (request, response) => {
      const player = await callers.requirePlayer(request);
      response.json((await listWorlds(store, player.id)).map(describeWorld));
    })
    .post('/', async (request, response) => {
      const player = await callers.requirePlayer(request);
      const { game: gameId, name, options, scenario, seed } = await jsonBody(request, newWorld);
      if (scenario !== undefined) callers.requireAdmin(request);
      const game = requireGame(games, gameId);
      await requireRoomFor(player, request);
      const state = createState(game, { seed: seed ?? randomInt(2 ** 31), options, scenario });
      response
        .status(201)
        .json(describeWorld(await createWorld(store, game, state, name ?? game.title, player)));
    })
    .post('/import', async (request, response) => {
      const player = await callers.requirePlayer(request);
      await callers.spend('imports, exports and rollbacks', request, player, player.id);
      await requireRoomFor(player, request);
      const { fileName } = validate(query, request.query, 'bad_request', 'query');
      const files = [{ path: fileName, bytes: await fileBody(request) }];
      const { stored, notes } = await importWorld(store, games, files, async () => player);
      response.status(201).json({ ...describeWorld(stored), notes } satisfies ImportedWorld);
    })
    .get('/:id', async (request, response) => {
      response.json(describeWorld((await access(request, 'member')).stored));
    })
    .patch('/:id', async (request, response) => {
      const { id, stored } = await access(request, 'owner');
      const { name, parked } = await jsonBody(request, changes);
      const record = await changeWorld(store, id, (current) => ({
        ...current,
        name: name ?? current.name,
        ...(parked === false && { parked: undefined, loads: undefined }),
      }));
      response.json(describeWorld({ ...stored, record }));
    })
    .delete('/:id', async (request, response) => {
      await store.deleteWorld((await access(request, 'owner')).id);
      response.status(204).end();
    })
    .get('/:id/export', async (request, response) => {
      const { player, stored } = await access(request, 'member');
      const { format } = validate(query, request.query, 'bad_request', 'query');
      await callers.spend('imports, exports and rollbacks', request, player, player.id);
      const { game: gameId, name } = stored.record;
      const game = requireGame(games, gameId);
      const { simulation } = await loadWorld(store, game, stored);
      const written = await writeSave(game, simulation.state, format, name);
      const { fileName, bytes } = asDownload(written, name);
      response.set({
        'Content-Disposition': attachment(fileName),
        [NOTES_HEADER]: notesHeader(written.notes),
      });
      response.type('application/octet-stream').send(Buffer.from(bytes));
    });
}
