import { Router } from 'express';
import { z } from 'zod';
import type { OpenWorldInfo, QuickSeat } from '../../shared/protocol/http.ts';
import { limits } from '../../shared/protocol/limits.ts';
import { isDeserted, isJoinable, presentMembers, seatTags } from '../accounts/open-worlds.ts';
import { may, requireWatcher } from '../accounts/permissions.ts';
import type { Game } from '../define-game/define-game.ts';
import type { Host } from '../define-game/host.ts';
import { requireOpenGame } from '../define-game/quick-play.ts';
import type { Ops } from '../ops/ops.ts';
import { skippingDamage } from '../storage/damage.ts';
import { requireWorld } from '../storage/history.ts';
import type { StoredWorld } from '../storage/store.ts';
import { validate } from '../storage/validate.ts';
import { jsonBody } from './body.ts';
import { type Callers, spenderOf } from './callers.ts';
import { concernGame } from './errors.ts';
import { LONGEST_ID, sessionId } from './member-routes.ts';

const quickPlay = z.strictObject({ game: z.string(), options: z.unknown().optional(), session: sessionId });
const watching = z.strictObject({
  key: z.string().max(LONGEST_ID).optional(),
  tick: z.undefined('a past tick is watched through the route /replay').optional(),
});
const listing = z.strictObject({
  game: z.string(),
  joinable: z.stringbool().optional(),
  after: z.string().default(''),
});

const isOffered = (stored: StoredWorld, game: Game, now: number) =>
  isJoinable(stored.record, now) && !isDeserted(stored, game, now);

function describeOpenWorld(stored: StoredWorld, game: Game, now: number): OpenWorldInfo {
  const { record, head } = stored;
  const { id, name, createdAt, open } = record;
  const members = presentMembers(record, now);
  const watchable = may(game, record, undefined, 'watch');
  return {
    id,
    game: game.id,
    name,
    createdAt,
    options: JSON.parse(open?.options ?? '{}'),
    players: members.length,
    maxPlayers: open?.seats ?? game.maxPlayers,
    joinable: isOffered(stored, game, now),
    watchable,
    ...(watchable && { names: members.map((member) => member.name), summary: head.summary }),
  };
}

/** The routes for those who are not members of a world: quick play, the list of open worlds, and watching. */
export function openRoutes(host: Host, callers: Callers, ops: Ops): Router {
  const { store, games } = host;
  // Quick play logs the damaged worlds that it meets.
  const readable = skippingDamage(store, () => {});

  return Router()
    .post('/quick-play', async (request, response) => {
      const player = await callers.requirePlayer(request);
      const asked = { ...(await jsonBody(request, quickPlay)), player };
      concernGame(request, asked.game);
      let worldId = await host.quickPlay.find(asked);
      if (!worldId) {
        await callers.spend('new worlds', request, player);
        callers.requireCreateKey(request);
        await ops.requireRoomInStore();
        worldId = await host.quickPlay.findOrMake(asked);
      }
      const ticket = { ...spenderOf(request, player), playerId: player.id, quickPlay: true };
      const seat = await host.seat(await requireWorld(store, worldId), ticket);
      response.json({ ...seat, worldId } satisfies QuickSeat);
    })
    .get('/open-worlds', async (request, response) => {
      await callers.spend('lists of open worlds', request, await callers.visitor(request));
      const { game: gameId, joinable, after } = validate(listing, request.query, 'bad_request', 'query');
      const game = requireOpenGame(games, gameId);
      const tag = (joinable ? seatTags.joinable : seatTags.game)(game.id);
      const ids = (await store.listWorldIds({ tag }, { partial: true })).filter((id) => id > after).sort();
      const now = Date.now();
      const listed: OpenWorldInfo[] = [];
      while (ids.length > 0 && listed.length < limits.openWorldsPerList) {
        const batch = ids.splice(0, limits.openWorldsPerList - listed.length);
        for (const stored of await Promise.all(batch.map((id) => readable.getWorld(id))))
          if (stored && (!joinable || isOffered(stored, game, now)))
            listed.push(describeOpenWorld(stored, game, now));
      }
      response.json(listed);
    })
    .post('/worlds/:id/watch', async (request, response) => {
      const player = await callers.visitor(request);
      const watcher = { playerId: player?.id, watchKey: (await jsonBody(request, watching)).key };
      const stored = await requireWorld(store, request.params.id);
      requireWatcher(host.findGame(stored.record), stored.record, watcher);
      concernGame(request, stored.record.game);
      response.json(await host.seat(stored, { ...spenderOf(request, player), ...watcher, watching: true }));
    });
}
