import { type Request, Router } from 'express';
import { z } from 'zod';
import { hasCode, TidekeepError } from '../../shared/protocol/errors.ts';
import type { JoinOptions } from '../../shared/protocol/http.ts';
import { needsRoster, withRoster } from '../accounts/characters.ts';
import {
  admit,
  comesUninvited,
  describeInvitation,
  enterSession,
  handoverInvite,
  isHandover,
  isNewcomer,
  memberOf,
  offerPlace,
  removeMember,
  requireMember,
  requireOwner,
  standingHandover,
} from '../accounts/members.ts';
import { closeToVisitors, holdSeat, withBanned, withoutLapsedHolds } from '../accounts/open-worlds.ts';
import { hasWatchLinks, may, requirePermission, reservesCharacters } from '../accounts/permissions.ts';
import type { Host } from '../define-game/host.ts';
import { loadWorld } from '../define-game/load-world.ts';
import { poolOptions, requireOpenGame } from '../define-game/quick-play.ts';
import type { Spender } from '../define-game/quotas.ts';
import { characterIds } from '../define-game/snapshot.ts';
import { requireWorld } from '../storage/history.ts';
import { newSecret } from '../storage/ids.ts';
import type { StoredWorld, WorldRecord } from '../storage/store.ts';
import { jsonBody } from './body.ts';
import { bearerToken, type Callers, spenderOf } from './callers.ts';
import { worldAccess } from './world-access.ts';

export const LONGEST_ID = 64;

const invited = z.object({
  invite: z
    .string()
    .nullish()
    .transform((text) => text ?? undefined),
});
export const sessionId = z.string().min(1).max(LONGEST_ID).optional();
const joining = invited.extend({
  character: z.string().max(LONGEST_ID).optional(),
  session: sessionId,
  rejoin: z.boolean().optional(),
});
const handingOver = z.object({ reuse: z.boolean().optional() });

const asItIs = (record: WorldRecord) => record;

export function memberRoutes(host: Host, callers: Callers): Router {
  const access = worldAccess(host, callers);

  /** What brings a record up to date on who has been in its world. That takes a load, so it is seldom done. */
  async function readRoster(stored: StoredWorld, spender: Spender) {
    const game = host.findGame(stored.record);
    if (!game || !needsRoster(stored.record, characterIds(game))) return asItIs;
    await host.quotas.spendWork(spender, stored.head);
    try {
      const { characters } = (await loadWorld(host.store, game, stored)).simulation.state;
      return (record: WorldRecord) => withRoster(record, characters);
    } catch (error) {
      if (hasCode(error, 'store_unavailable')) throw error;
      // Members can be managed in a world that does not load. A join will go on to say why it does not.
      return asItIs;
    }
  }

  /** The same, for a caller who is about to be given a character. */
  async function readRosterFor(stored: StoredWorld, spender: Spender, playerId?: string, invite?: string) {
    if (stored.record.open || !isNewcomer(stored.record, playerId, invite, characterIds(host.gameOf(stored))))
      return asItIs;
    // The rules of a parked world may hang whoever loads it.
    if (!stored.owner) host.requirePlayable(stored);
    return readRoster(stored, spender);
  }

  async function setOpen(request: Request<{ id: string }>, isOpen: boolean) {
    const { id, stored, change, describe, spender } = await access(request, 'owner');
    let edit = closeToVisitors;
    if (isOpen) {
      const game = requireOpenGame(host.games, host.requirePlayable(stored).id);
      const open = { options: poolOptions(game), seats: game.maxPlayers };
      // Otherwise a visitor could be given the character of a friend who has left.
      const update = await readRoster(stored, spender);
      edit = (current) => ({ ...update(current), open });
    }
    const record = await change(edit);
    await host.membersChanged(id);
    return describe(record);
  }

  async function setWatchLink(request: Request<{ id: string }>, isOn: boolean) {
    const { id, game, change, describe } = await access(request, 'owner');
    if (isOn && !hasWatchLinks(game))
      throw new TidekeepError('forbidden', 'This game says who may watch, so it has no watch links');
    const record = await change(({ watchKey = newSecret(), ...rest }) =>
      isOn ? { ...rest, watchKey } : rest,
    );
    if (!isOn) await host.membersChanged(id);
    return describe(record);
  }

  return Router()
    .put('/:id/open', async (request, response) => void response.json(await setOpen(request, true)))
    .delete('/:id/open', async (request, response) => void response.json(await setOpen(request, false)))
    .put(
      '/:id/watch-link',
      async (request, response) => void response.json(await setWatchLink(request, true)),
    )
    .delete(
      '/:id/watch-link',
      async (request, response) => void response.json(await setWatchLink(request, false)),
    )
    .post('/:id/invitation', async (request, response) => {
      const player = bearerToken(request) ? await callers.requirePlayer(request) : undefined;
      const { invite } = await jsonBody(request, invited);
      const stored = await requireWorld(host.store, request.params.id);
      const update = await readRosterFor(stored, spenderOf(request, player), player?.id, invite);
      const ids = characterIds(host.gameOf(stored));
      response.json(describeInvitation(update(stored.record), player?.id, invite, ids));
    })
    .post('/:id/join', async (request, response) => {
      const { id, player, stored, change, spender } = await access(request, 'anyone');
      const asked = await jsonBody(request, joining);
      // Nobody asked for an automatic rejoin, so it must not make a member again of someone who has left.
      const options: JoinOptions = asked.rejoin ? {} : asked;
      const update = await readRosterFor(stored, spender, player.id, options.invite);
      const ids = characterIds(host.gameOf(stored));
      const withPlayer = (record: WorldRecord) => {
        if (record.open && asked.rejoin) requireMember(record, player);
        const isStranger =
          comesUninvited(record, options.invite) && !asked.rejoin && !isHandover(record, options.invite);
        const now = Date.now();
        let seated = record;
        if (isStranger) seated = holdSeat(record, player, ids, now);
        // A visitor who never came must not keep a friend out.
        else if (record.ownerId && !memberOf(record, player.id)) seated = withoutLapsedHolds(record, now);
        return enterSession(admit(update(seated), player, options, ids), player, asked);
      };
      // Tried first on the copy in hand: a stranger learns nothing more, and a rejoin writes nothing.
      const changed = withPlayer(stored.record) !== stored.record;
      if (!stored.owner) host.requirePlayable(stored);
      if (comesUninvited(stored.record, options.invite) && !memberOf(stored.record, player.id))
        await host.quickPlay.requireRoomFor(player);
      if (changed) {
        const staying = new Set((await change(withPlayer)).members.map(({ playerId }) => playerId));
        if (stored.record.members.some(({ playerId }) => !staying.has(playerId)))
          await host.membersChanged(id);
      }
      response.json(await host.seat(stored, { ...spender, playerId: player.id }));
    })
    .post('/:id/invite', async (request, response) => {
      const { change, describe } = await access(request, 'owner');
      const record = await change((current) => ({ ...current, invite: newSecret() }));
      response.json(describe(record));
    })
    .delete('/:id/members/:playerId', async (request, response) => {
      const { id, player, stored, game, change, spender } = await access(request, 'member');
      const { playerId } = request.params;
      const isUnrecorded = !stored.record.vacated && stored.record.parked === undefined;
      const update = isUnrecorded ? await readRoster(stored, spender) : asItIs;
      await change((current) => {
        const reserved = reservesCharacters(game, current);
        if (playerId === player.id) return removeMember(update(current), playerId, { reserved });
        requirePermission(game, current, player.id, 'remove');
        const removed = removeMember(update(current), playerId, { reserved });
        const knowsInvite = !memberOf(current, playerId)?.visitor || may(game, current, playerId, 'invite');
        // One who is put out would otherwise walk back in: as a stranger, if the world is ever open, or with the invite.
        return { ...withBanned(removed, [playerId]), ...(knowsInvite && { invite: newSecret() }) };
      });
      await host.membersChanged(id);
      response.status(204).end();
    })
    .post('/:id/members/:playerId/handover', async (request, response) => {
      const { player, game, change } = await access(request, 'member');
      const { reuse } = await jsonBody(request, handingOver);
      const { playerId } = request.params;
      const token = bearerToken(request) as string;
      const salt = newSecret();
      const record = await change((current) => {
        // The owner's place carries the world with it, so it is the owner's alone to give, whatever the game says.
        if (playerId === current.ownerId) requireOwner(current, player);
        else requirePermission(game, current, player.id, 'handover');
        return reuse && standingHandover(current, playerId, token)
          ? current
          : offerPlace(current, playerId, handoverInvite(token, salt), salt);
      });
      response.json({ invite: standingHandover(record, playerId, token) });
    });
}
