import { randomInt } from 'node:crypto';
import { type Request, Router } from 'express';
import type { Logger } from 'pino';
import { z } from 'zod';
import { TidekeepError } from '../../shared/protocol/errors.ts';
import { IDEMPOTENCY_HEADER, type ImportedWorld } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { isSameName } from '../accounts/characters.ts';
import { memberOf } from '../accounts/members.ts';
import type { Player } from '../accounts/players.ts';
import {
  createWorld,
  describeWorldTo,
  draftWorld,
  listWorlds,
  unusedName,
  worldName,
} from '../accounts/worlds.ts';
import { refuseOperatorParked } from '../core/parking.ts';
import { requireGame } from '../define-game/define-game.ts';
import type { Host } from '../define-game/host.ts';
import { loadWorld } from '../define-game/load-world.ts';
import { createState } from '../define-game/snapshot.ts';
import { chosenMoment } from '../define-game/watching/moment.ts';
import type { Replays } from '../define-game/watching/replays.ts';
import type { Ops } from '../ops/ops.ts';
import { namedSavesOf } from '../saves/named-saves.ts';
import { asDownload, writeSave } from '../saves/write-save.ts';
import { skippingDamage } from '../storage/damage.ts';
import { hashSecret, newId } from '../storage/ids.ts';
import type { StoredWorld, WorldRecord } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { CountByKey } from '../workers/shared-limits.ts';
import { fileBody, jsonBody } from './body.ts';
import { type Callers, spenderOf } from './callers.ts';
import { downloadHeaders } from './download-headers.ts';
import { concernGame } from './errors.ts';
import type { Uploads } from './uploads.ts';
import { worldAccess } from './world-access.ts';

const newWorld = z.strictObject({
  game: z.string(),
  name: worldName.optional(),
  options: z.unknown().optional(),
  scenario: z.string().optional(),
  seed: z.int32().optional(),
});
const changes = z.strictObject({ name: worldName.optional(), parked: z.literal(false).optional() });
const query = z.object({
  format: z.string().default('tide'),
  fileName: z.string().max(limits.uploadNameLength).default(''),
});

/** The gate runs `make` if there is room for the player's new world, counting those that are still being made. */
function newWorldGate(worldsOf: (player: Player) => Promise<StoredWorld[]>, callers: Callers, ops: Ops) {
  const making = new CountByKey('worlds-being-made');

  return async <Made>(player: Player, request: Request, make: () => Promise<Made>): Promise<Made> => {
    await callers.spend('new worlds', request, player);
    callers.requireCreateKey(request);
    await ops.requireRoomInStore();
    if (player.unlimited) return make();
    const ahead = making.of(player.id);
    const done = making.take(player.id);
    try {
      const owned = (await worldsOf(player)).filter(({ record }) => record.ownerId === player.id);
      if (owned.length + ahead < limits.worldsPerPlayer) return await make();
      throw new TidekeepError('quota', `You have ${limits.worldsPerPlayer} worlds. Delete one first`);
    } finally {
      done();
    }
  };
}

/** The same key from the same player gives the same id, so an import that is sent again finds its own world. */
function importedWorldId(player: Player, key: string | undefined): string {
  const random = newId();
  if (!key) return random;
  return Buffer.from(hashSecret(`${player.id} ${key}`), 'base64url')
    .toString('hex')
    .slice(0, random.length);
}

/** For a program that does not ask its player which character to take. */
function choiceNotes(record: WorldRecord, player: Player): string[] {
  const member = record.members.find(({ playerId }) => playerId === player.id);
  const taken = record.imported?.find(({ id }) => id === member?.character);
  if (!member?.undecided || !taken || isSameName(taken.name, player.name)) return [];
  return [`You play as ${taken.name}, unless you choose another character when you first join.`];
}

export function worldRoutes(
  host: Host,
  callers: Callers,
  ops: Ops,
  uploads: Uploads,
  replays: Replays,
  log: Logger,
): Router {
  const { store, games } = host;
  const access = worldAccess(host, callers);
  // One damaged world must not keep its players from their others.
  const readable = skippingDamage(store, (err) =>
    log.error({ err }, 'a damaged world was left out of a list'),
  );
  const worldsOf = (player: Player) => listWorlds(readable, player.id);
  const describeTo = ({ id }: Player, stored: StoredWorld) =>
    describeWorldTo(id, stored, host.findGame(stored.record));
  const withRoomFor = newWorldGate(worldsOf, callers, ops);

  return Router()
    .get('/', async (request, response) => {
      const player = await callers.requirePlayer(request);
      response.json((await worldsOf(player)).map((stored) => describeTo(player, stored)));
    })
    .post('/', async (request, response) => {
      const player = await callers.requirePlayer(request);
      const { game: gameId, name, options, scenario, seed } = await jsonBody(request, newWorld);
      if (scenario !== undefined) callers.requireAdmin(request);
      const game = requireGame(games, gameId);
      if (seed !== undefined) callers.requireAllowed(request, game, 'seed');
      concernGame(request, gameId);
      const stored = await withRoomFor(player, request, async () => {
        const state = createState(game, { seed: seed ?? randomInt(2 ** 31), options, scenario });
        return createWorld(store, await draftWorld(game, state, name ?? game.title), player);
      });
      response.status(201).json(describeTo(player, stored));
    })
    .post('/import', async (request, response) => {
      const player = await callers.requirePlayer(request);
      const { fileName } = validate(query, request.query, 'bad_request', 'query');
      const spender = spenderOf(request, player);
      const gameIds = uploads.requireImportable(callers.isAdmin(request));
      const id = importedWorldId(player, request.get(IDEMPOTENCY_HEADER));
      const make = async (): Promise<ImportedWorld> => {
        await host.quotas.spendWork(spender);
        const receive = async () => ({ path: fileName, bytes: await fileBody(request) });
        const { world, named, notes } = await uploads.open(spender, gameIds, receive);
        const name = named ? world.name : unusedName(world.name, await worldsOf(player));
        const stored = await createWorld(store, { ...world, name }, player, id);
        return { ...describeTo(player, stored), notes: [...notes, ...choiceNotes(stored.record, player)] };
      };
      // An import that has made its world already needs no room for another.
      const imported = await ((await store.getWorld(id)) ? make() : withRoomFor(player, request, make));
      response.status(201).json(imported);
    })
    .get('/:id', async (request, response) => {
      response.json((await access(request, 'member')).describe());
    })
    .patch('/:id', async (request, response) => {
      const { change, describe } = await access(request, 'owner');
      const { name, parked } = await jsonBody(request, changes);
      const record = await change((current) => {
        if (parked === false) refuseOperatorParked(current);
        return {
          ...current,
          name: name ?? current.name,
          ...(parked === false && { parked: undefined, loads: undefined }),
        };
      });
      response.json(describe(record));
    })
    .delete('/:id', async (request, response) => {
      const { id, stored } = await access(request, 'delete');
      refuseOperatorParked(stored.record);
      await store.deleteWorld(id);
      void host.recordChanged(stored);
      response.status(204).end();
    })
    .post('/:id/copy', async (request, response) => {
      const moment = await jsonBody(request, chosenMoment);
      // The owner of a copy can play any character, and draw the cards to come. So it is an export and an import.
      const { player, stored, caller, spender } = await access(request, 'export');
      const game = host.gameOf(stored);
      callers.requireAllowed(request, game, 'export');
      callers.requireAllowed(request, game, 'import');
      const copy = await withRoomFor(player, request, async () => {
        const { state } = (await replays.reach(stored, moment, caller, spender)).cursor.simulation;
        if (state.seating?.ended)
          throw new TidekeepError('closed', 'The world had ended by then. Choose an earlier moment');
        const own = (await worldsOf(player)).concat(stored);
        const draft = await draftWorld(game, state, unusedName(stored.record.name, own));
        return createWorld(
          store,
          { ...draft, founder: memberOf(stored.record, player.id)?.character },
          player,
        );
      });
      response.status(201).json(describeTo(player, copy));
    })
    .get('/:id/export', async (request, response) => {
      const { stored, spender } = await access(request, 'export');
      const { format } = validate(query, request.query, 'bad_request', 'query');
      const { id, name } = stored.record;
      const game = host.gameOf(stored);
      callers.requireAllowed(request, game, 'export');
      await host.quotas.spendWork(spender, stored.head);
      const { simulation } = await loadWorld(store, game, stored);
      const written = await writeSave(game, simulation.state, format, name, await namedSavesOf(store, id));
      const { fileName, bytes } = asDownload(written, name);
      response.set(downloadHeaders(fileName, written.notes));
      response.type('application/octet-stream').send(Buffer.from(bytes));
    });
}
